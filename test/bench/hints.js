// What hints save in Chromium: two visible pages, real key events and real data channels. Hints are switched on and off
// within one match, so that both meet the same load and the same offset between the two pages' frames.
import { settledCounts, startDuel, tapKeys } from '../e2e/hints-duel.js';
import { judge } from './measure.js';
import { rng } from './referee/rng.js';

const ROUND_TRIP_MS = 80;
const INPUT_DELAYS = [0, 2];
/** Neither comes first more often. */
const TURNS = [true, false, false, true, true, false, false, true, true, false, false, true];
const CHANGES_A_TURN = 22;

/** Returns both pages' counts added up, with hints and without. Both get the same keys at the same intervals. */
async function takeTurns(pages) {
  const [on, off] = [0, 1].map(() => ({ sums: {}, hands: [rng(1), rng(2)] }));
  let before = await settledCounts(pages);
  for (const hinting of TURNS) {
    const { sums, hands } = hinting ? on : off;
    await Promise.all(
      pages.map((page) => page.evaluate((hinting) => void Object.assign(window, { hinting }), hinting)),
    );
    await Promise.all(pages.map((page, side) => tapKeys(page, CHANGES_A_TURN, hands[side])));
    const after = await settledCounts(pages);
    after.forEach((counts, side) => {
      for (const key in counts) sums[key] = (sums[key] ?? 0) + counts[key] - before[side][key];
    });
    before = after;
  }
  return [on.sums, off.sums];
}

const depthOf = ({ resimulatedTicks, rollbacks }) => resimulatedTicks / rollbacks;

function rowOf(counts) {
  const perSecond = (count) => +((60 * count) / counts.ticks).toFixed(1);
  return {
    'mean depth': +depthOf(counts).toFixed(2),
    rollbacks: counts.rollbacks,
    resimulated: counts.resimulatedTicks,
    'hints sent': counts.hintsSent,
    received: counts.hintsReceived,
    false: counts.falseHints,
    'ticks saved': counts.ticksSavedByHints,
    stalls: counts.stalls,
    'packets/s': perSecond(counts.packetsSent),
    'frames/s': perSecond(counts.framesDrawn),
  };
}

export default async function run() {
  const { pages, stop } = await startDuel({ delay: ROUND_TRIP_MS / 2 });
  const misses = [];
  try {
    for (const inputDelay of INPUT_DELAYS) {
      await Promise.all(pages.map((page) => page.evaluate((ticks) => match.setInputDelay(ticks), inputDelay)));
      const [on, off] = await takeTurns(pages);
      const [{ rtt }] = await settledCounts(pages);
      const changes = TURNS.length * CHANGES_A_TURN;
      console.log(`\nInput delay ${inputDelay}, round trip ${rtt.toFixed(0)} ms, ${changes} key changes in each row`);
      console.table({ 'hints on': rowOf(on), 'hints off': rowOf(off) });
      const what = `resimulated ticks at input delay ${inputDelay}, hints on over off`;
      const detail = `mean rollback depth, on over off: ${(depthOf(on) / depthOf(off)).toFixed(2)}`;
      misses.push(...judge(what, on.resimulatedTicks / off.resimulatedTicks, { atMost: 1 }, detail));
      if (on.falseHints) misses.push(`${on.falseHints} hints were false`);
      if (off.hintsSent) misses.push(`${off.hintsSent} hints were sent while they were off`);
    }
    const sides = await settledCounts(pages);
    if (sides.some(({ hidden }) => hidden)) misses.push('a page was hidden');
    if (sides.some(({ desyncs }) => desyncs)) misses.push('a desync');
    return [...misses, ...pages.flatMap((page) => page.errors)];
  } finally {
    await stop();
  }
}
