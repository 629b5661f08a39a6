import type { InputSource, MatchOf } from 'hitconfirm';
import Phaser from 'phaser';
import { type game, type Pad, RUNNER_SIZE } from './game.js';

const CHASER_COLOUR: number = 0xff4040;
const RUNNER_COLOUR: number = 0x40c0ff;

/** Phaser keeps its loop. The scene copies the state of the match to its game objects. */
export class TagScene extends Phaser.Scene {
  match: MatchOf<typeof game> | undefined;
  private readonly pad: InputSource<Pad>;
  private boxes: Phaser.GameObjects.Rectangle[] = [];

  constructor(pad: InputSource<Pad>) {
    super('tag');
    this.pad = pad;
  }

  create(): void {
    this.boxes = [0, 1].map(() => this.add.rectangle(-RUNNER_SIZE, 0, RUNNER_SIZE, RUNNER_SIZE).setOrigin(0));
  }

  override update(): void {
    if (!this.match || this.match.closed) return;
    // Phaser's frame comes before that of `playOnline`, and would draw the tick before. Phaser's own time will not do.
    this.match.update(performance.now(), this.pad);
    const { state } = this.match;
    state?.runners.forEach(({ x, y }, player) => {
      this.boxes[player].setPosition(x, y).setFillStyle(player === state.chaser ? CHASER_COLOUR : RUNNER_COLOUR);
    });
  }
}
