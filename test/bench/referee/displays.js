// What players see in visible tabs, where the display drives the ticks and the two displays are out of phase.
import { runMatch } from './match.js';
import { complaints, mean } from './verdict.js';

const pairs = [
  [60, 60],
  [60, 144],
  [144, 144],
];
const seeds = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
const MOST_UNEVEN_PCT = 1;
const MOST_GAP = 1.5;

// The baseline was paced by exact timers, which is its best case.
export async function checkDisplays(contender, profiles, baseline, mostRatio) {
  const misses = [];
  for (const refresh of pairs) {
    const label = `${refresh.join(' and ')} Hz`,
      ours = [],
      theirs = [],
      uneven = [];
    for (const delay of [0, 2])
      for (const [name, profile] of Object.entries(profiles)) {
        const runs = [];
        for (const seed of seeds)
          runs.push(await runMatch({ ...contender, profile: { ...profile, refresh }, seed, delay, seconds: 60 }));
        const worst = mean(runs.map((run) => Math.max(...run.peers.map((peer) => peer.resimPerS))));
        const gap = mean(runs.map(({ peers: [a, b] }) => Math.abs(a.resimPerS - b.resimPerS)));
        const { worstResim } = baseline[`${name}/${delay}`];
        if (!(gap <= MOST_GAP)) misses.push(`${label}, ${name}/${delay}: the players are ${gap.toFixed(2)} apart`);
        ours.push(worst);
        theirs.push(worstResim);
        // On a 60 Hz display each frame should show exactly one new tick.
        if (refresh[0] === 60)
          uneven.push(...runs.map(({ peers: [peer] }) => (100 * (peer.stalled + peer.skipped)) / peer.shown));
        console.log(
          label.padEnd(15),
          `${name}/${delay}`.padEnd(10),
          `worstResim ${worst.toFixed(2)} (${worstResim})  resimGap ${gap.toFixed(2)}`,
        );
        misses.push(
          ...new Set(runs.flatMap((run) => complaints(run)).map((text) => `${label}, ${name}/${delay}: ${text}`)),
        );
      }
    const ratio = mean(ours) / mean(theirs),
      judder = uneven.length ? mean(uneven) : 0;
    console.log(
      `${label}: ${ratio.toFixed(3)} of the baseline${uneven.length ? `, ${judder.toFixed(2)}% uneven frames` : ''}`,
    );
    if (!(ratio <= mostRatio)) misses.push(`${label}: resimulation ratio ${ratio.toFixed(3)} over ${mostRatio}`);
    if (!(judder <= MOST_UNEVEN_PCT)) misses.push(`${label}: ${judder.toFixed(2)}% uneven frames`);
  }
  return misses;
}
