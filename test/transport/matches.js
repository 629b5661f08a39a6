import { expect, onTestFinished } from 'vitest';
import { defineGame, defineInput } from '../../src/index.js';
import { eventually } from './recorder.js';

export const game = defineGame({
  version: 'walk-1',
  input: defineInput({ right: 'button' }),
  init: ({ players }) => ({ x: players.map(() => 0) }),
  step(state, inputs) {
    for (const [player, pad] of inputs.entries()) state.x[player] += Number(pad.right);
  },
});

/** Drives a match in real time, with an input that keeps changing, until the test ends. */
export function drive(match) {
  const timer = setInterval(() => match.update(performance.now(), () => ({ right: match.tick % 6 < 3 })), 4);
  onTestFinished(() => clearInterval(timer));
  return match;
}

export const playAll = (rooms) =>
  Promise.all(rooms.map(async (room) => drive(await room.play(game, { inputDelay: 0, checksumInterval: 1 }))));

export async function expectToPlayOn(matches) {
  const goal = Math.max(...matches.map((match) => match.tick)) + 30;
  // Ticks go on while a match waits for a player, and frames do not.
  const frames = Math.max(...matches.map((match) => match.frame)) + 30;
  await eventually(() => {
    expect(Math.min(...matches.map((match) => match.confirmedTick))).toBeGreaterThan(goal);
    expect(Math.min(...matches.map((match) => match.frame))).toBeGreaterThan(frames);
  });
  for (const { state, stats, status } of matches) {
    expect([status, stats.total.desyncs]).toEqual(['running', 0]);
    expect(stats.peers.map((peer) => peer.status)).not.toContain('gone');
    expect(Math.min(...state.x)).toBeGreaterThan(frames / 3);
  }
}
