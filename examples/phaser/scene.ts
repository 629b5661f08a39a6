import type { InputSource, MatchOf } from 'hitconfirm';
import Phaser from 'phaser';
import { type game, type Pad, RUNNER_SIZE } from './game.js';

const CHASER_COLOUR: number = 0xff4040;
const RUNNER_COLOUR: number = 0x40c0ff;

/** Phaser keeps its loop and its keyboard. The scene updates the match, and copies the state to its game objects. */
export class TagScene extends Phaser.Scene {
  match: MatchOf<typeof game> | undefined;
  private cursors: Phaser.Types.Input.Keyboard.CursorKeys | undefined;
  private boxes: Phaser.GameObjects.Rectangle[] = [];

  create(): void {
    this.cursors = this.input.keyboard?.createCursorKeys();
    this.boxes = [0, 1].map(() => this.add.rectangle(-RUNNER_SIZE, 0, RUNNER_SIZE, RUNNER_SIZE).setOrigin(0));
    // Hints a key to the opponent at once, ahead of the next update.
    const hint = (): void => void this.match?.poll(performance.now(), this.pad);
    this.input.keyboard?.on('keydown', hint).on('keyup', hint);
  }

  override update(): void {
    if (!this.match || this.match.closed) return;
    // Not the time that Phaser passes: the match needs the clock that stamps its packets.
    this.match.update(performance.now(), this.pad);
    const { state } = this.match;
    state?.runners.forEach(({ x, y }, player) => {
      this.boxes[player].setPosition(x, y).setFillStyle(player === state.chaser ? CHASER_COLOUR : RUNNER_COLOUR);
    });
  }

  private readonly readPad = (): Partial<Pad> => {
    if (!this.cursors) return {};
    const { left, right, up, down } = this.cursors;
    return { left: left.isDown, right: right.isDown, up: up.isDown, down: down.isDown };
  };

  /** Reading Phaser's keys uses nothing up, so the same function serves to peek. */
  private readonly pad: InputSource<Pad> = Object.assign(() => this.readPad(), { peek: this.readPad });
}
