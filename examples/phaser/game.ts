import { defineGame, defineInput, type InputData } from 'hitconfirm';

export const WIDTH: number = 480;
export const HEIGHT: number = 240;
export const RUNNER_SIZE: number = 24;
const SPEED: number = 3;
const HEAD_START_FRAMES: number = 90;

const input = defineInput({ left: 'button', right: 'button', up: 'button', down: 'button' });
export type Pad = InputData<typeof input>;

export interface Tag {
  runners: { x: number; y: number }[];
  chaser: number;
  /** Frames until the chaser may tag again. */
  headStart: number;
}

const within = (position: number, limit: number): number => Math.max(0, Math.min(limit - RUNNER_SIZE, position));

/** The rules know nothing of Phaser: its physics, tweens and timers cannot be rolled back. */
export const game = defineGame({
  version: 'phaser-tag-1',
  players: 2,
  input,
  init: (): Tag => ({ runners: [100, 360].map((x) => ({ x, y: 108 })), chaser: 0, headStart: 0 }),
  step(state: Tag, inputs: readonly Pad[]): void {
    state.runners.forEach((runner, player) => {
      const pad = inputs[player];
      runner.x = within(runner.x + SPEED * (+pad.right - +pad.left), WIDTH);
      runner.y = within(runner.y + SPEED * (+pad.down - +pad.up), HEIGHT);
    });
    const [one, other] = state.runners;
    if (state.headStart > 0) state.headStart--;
    else if (Math.abs(one.x - other.x) < RUNNER_SIZE && Math.abs(one.y - other.y) < RUNNER_SIZE) {
      state.chaser = 1 - state.chaser;
      state.headStart = HEAD_START_FRAMES;
    }
  },
});
