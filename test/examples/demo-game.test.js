import { expect, test } from 'vitest';
import { game, INTRO_FRAMES, lineUp, MAX_HEALTH, PIXEL, PUNCH, STAGE_WIDTH } from '../../examples/demo/game.js';
import { createLocalMatch } from '../../src/index.js';

/** Plays offline with a function from the frame to each player's input, until the match ends or time is up. */
function fight(frames, ...scripts) {
  const match = createLocalMatch({ game, inputDelay: 0, localPlayers: scripts.map(() => ({})) });
  const effects = [];
  for (const kind of ['hit', 'ko']) match.onEffect(kind, { confirm: () => effects.push(kind) });
  const input = (player) => scripts[player](match.frame);
  for (let now = 0; match.frame < frames && match.status !== 'ended'; now += 1000 / 60) match.update(now, input);
  return { ...match.state, result: match.result, effects };
}

const idle = () => ({});
const attack = (direction) => (frame) => ({ [direction]: true, punch: frame % 30 === 0 });

test('nobody moves before the call to fight', () => {
  expect(fight(INTRO_FRAMES - 2, attack('right'), attack('left')).fighters).toEqual(lineUp(2).fighters);
});

test('a jump rises, and walking stops at the wall', () => {
  const { fighters } = fight(INTRO_FRAMES + 15, () => ({ jump: true }), idle);
  expect(fighters[0].y).toBeGreaterThan(100 * PIXEL);
  expect(fight(600, () => ({ left: true }), idle).fighters[0].x).toBe(84 * PIXEL);
});

test('each punch hits once, and a knockout ends the match', () => {
  const { result, effects, fighters } = fight(5000, attack('right'), idle);
  expect(result).toMatchObject({ winners: [0], reason: 'finished' });
  expect(effects).toEqual([...Array(Math.ceil(MAX_HEALTH / PUNCH.damage)).fill('hit'), 'ko']);
  expect(fighters.map(({ health }) => health)).toEqual([MAX_HEALTH, 0]);
});

test('mirrored play gives a mirrored state and a draw', () => {
  const { result, fighters } = fight(5000, attack('right'), attack('left'));
  expect(result.winners).toEqual([]);
  expect(fighters[0].x + fighters[1].x).toBe(STAGE_WIDTH);
});

test('the state holds whole numbers only', () => {
  const restless = (frame) => ({ left: frame % 70 < 30, jump: frame % 90 === 0, punch: frame % 7 === 0 });
  const { fighters, effects } = fight(500, attack('right'), restless, restless, attack('left'));
  expect(effects).toContain('hit');
  expect(fighters.flatMap(Object.values).filter((value) => typeof value === 'number' && value % 1)).toEqual([]);
});
