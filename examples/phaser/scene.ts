import type { Match } from 'hitconfirm';
import Phaser from 'phaser';
import { type Pad, RUNNER_SIZE, type Tag } from './game.js';

const CHASER_COLOUR: number = 0xff4040;
const RUNNER_COLOUR: number = 0x40c0ff;

/** Phaser keeps its loop and its keyboard. The scene updates the match, and copies the state to its game objects. */
export class TagScene extends Phaser.Scene {
  match: Match<Pad, Tag> | undefined;
  private cursors: Phaser.Types.Input.Keyboard.CursorKeys | undefined;
  private boxes: Phaser.GameObjects.Rectangle[] = [];

  create(): void {
    this.cursors = this.input.keyboard?.createCursorKeys();
    this.boxes = [0, 1].map(() => this.add.rectangle(-RUNNER_SIZE, 0, RUNNER_SIZE, RUNNER_SIZE).setOrigin(0));
  }

  override update(): void {
    if (!this.match || this.match.closed) return;
    // Not the time that Phaser passes: the match needs the clock that stamps its packets.
    this.match.update(performance.now(), this.readPad);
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
}
