import { afterEach, expect, test, vi } from 'vitest';
import { Allowance, PlayClock } from '../../signaling/ranked/play-clock.js';
import { InputQueue } from '../../src/rollback/input-queue.js';
import { playSchedule } from './schedules.js';

const COUNT = Number(process.env.SCHEDULES ?? 400);
const FIRST = Number(process.env.SEED ?? 1);

afterEach(() => vi.restoreAllMocks());

test(`in ${COUNT} schedules the honest player loses only by the inputs, and the other never escapes`, () => {
  const seen = {};
  const count = (what) => Object.assign(seen, { [what]: (seen[what] ?? 0) + 1 });
  const failures = [];
  for (let seed = FIRST; seed < FIRST + COUNT && failures.length < 20; seed++) {
    // Writing and checking each message takes half of the time.
    const { report, faults } = playSchedule(seed, { encodes: seed % 8 === 0 });
    if (faults.length) failures.push(`${seed}: ${faults.join('; ')}`);
    count(report?.reason);
    for (const kind of new Set(report?.incidents.map(({ kind }) => kind))) count(kind);
  }
  if (process.env.SCHEDULES) console.log(seen);
  expect(failures).toEqual([]);
  const wanted = [
    'ko',
    'forfeit',
    'silent',
    'slow',
    'quit',
    'ended',
    'bad-input',
    'too-early',
    'contradiction',
    'desync',
  ];
  expect(Object.keys(seen)).toEqual(expect.arrayContaining(wanted));
}, 3_600_000);

test.each([
  [
    'charging the one who waits',
    () => vi.spyOn(PlayClock.prototype, 'isIdle').mockReturnValue(true),
    /charged|escaped/,
  ],
  ['charging nobody', () => vi.spyOn(Allowance.prototype, 'charge').mockReturnValue(), /no report/],
  [
    'believing the opponent over the log',
    () => vi.spyOn(InputQueue.prototype, 'truncate').mockReturnValue(),
    /desynced|otherwise/,
  ],
])('the oracle catches the fault of %s', (_, plant, message) => {
  plant();
  let faults = [];
  for (let seed = 1; seed <= COUNT && !faults.length; seed++) ({ faults } = playSchedule(seed, { encodes: false }));
  expect(faults.join()).toMatch(message);
});
