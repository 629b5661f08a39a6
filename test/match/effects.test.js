import { expect, test } from 'vitest';
import { EffectTracker } from '../../src/rollback/effects.js';
import { table } from '../support/table.js';

/** Player 0 lands a hit on frame 60. Player 1, 100 ms away, moves on frame 59, which `hitFrame` turns into its fate. */
function fight(hitFrame, handler) {
  const game = {
    step(state, [, defender], frame) {
      state.moved ||= defender.left;
      if (frame.number === (state.moved ? hitFrame : 60))
        frame.emit('hit', { key: 1, data: state.moved ? 'real' : 'guessed' });
    },
  };
  const source = (i) => () => ({ left: i === 1 && seats[1].match.tick >= 59 });
  const { seats, run } = table({ conditions: { delay: 100 }, game, source, options: { inputDelay: 0 } });
  const log = [];
  const note = (stage) => (effect, handle) => {
    log.push([stage, effect.frame, effect.data, ...(stage === 'play' ? [effect.late] : [handle])]);
    return 'sound';
  };
  seats[0].match.onEffect('hit', Object.fromEntries(handler.map((stage) => [stage, note(stage)])));
  run(2500);
  expect(seats[0].match.stats.total.rollbacks).toBe(1);
  return log;
}
const ALL = ['play', 'confirm', 'cancel'];

test.each([59, 60, 61, 62])('a hit that a rollback moves to frame %i plays once and is confirmed', (frame) => {
  expect(fight(frame, ALL)).toEqual([
    ['play', 60, 'guessed', 0],
    ['confirm', frame, 'real', 'sound'],
  ]);
});

test('a hit that never happens is cancelled', () => {
  expect(fight(-1, ALL)).toEqual([
    ['play', 60, 'guessed', 0],
    ['cancel', 60, 'guessed', 'sound'],
  ]);
});

test('a hit that moves further is another one, and is told how late it starts', () => {
  const log = fight(63, ALL);
  expect(log.map(([stage, frame]) => `${stage} ${frame}`)).toEqual(['play 60', 'cancel 60', 'play 63', 'confirm 63']);
  expect(log[2][3]).toBeGreaterThanOrEqual(1);
});

test('confirm alone hears only what really happened', () => {
  expect(fight(-1, ['confirm'])).toEqual([]);
  expect(fight(63, ['confirm'])).toEqual([['confirm', 63, 'real', undefined]]);
});

test('a run of hits that shifts by a frame plays no extra sound, and keys keep effects apart', () => {
  const tracker = new EffectTracker();
  const log = [];
  const report = (stage, { key, frame }) => log.push(`${stage} ${key}${frame}`);
  for (const frame of [10, 11, 12]) tracker.emit('hit', 'a', undefined, frame, frame);
  tracker.settle(14, 0, report);
  log.length = 0;
  tracker.rewind(9);
  for (const frame of [11, 12, 13]) tracker.emit('hit', 'a', undefined, frame, frame);
  tracker.emit('hit', 'b', undefined, 13, 13);
  tracker.settle(20, 20, report);
  expect(log).toEqual(['confirm a11', 'confirm a12', 'confirm a13', 'play b13', 'confirm b13']);
});
