import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Microseconds per call of each contender: the median of rounds that take turns, so that all meet the same noise. */
export function race(contenders, { calls, rounds = 21, warmUpRounds = 5, clock = process.hrtime.bigint }) {
  const times = contenders.map(() => []);
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const [i, call] of contenders.entries()) {
      const start = clock();
      for (let left = calls; left > 0; left--) call();
      if (round >= 0) times[i].push(Number(clock() - start) / 1000 / calls);
    }
  }
  return times.map(median);
}

/** A clock for `race` that other processes do not disturb. */
export function cpuTime() {
  const { user, system } = process.cpuUsage();
  return 1000 * (user + system);
}

export function liveBytes() {
  collect();
  collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Bytes allocated per call. The median leaves out the batches in which a collection ran. */
export function garbage(call, calls = 200) {
  const batches = Array.from({ length: 51 }, () => {
    const before = process.memoryUsage().heapUsed;
    for (let left = calls; left > 0; left--) call();
    return (process.memoryUsage().heapUsed - before) / calls;
  });
  return median(batches.filter((bytes) => bytes >= 0));
}

/** Prints a figure with its target, and returns a list of the miss if it is one. */
export function judge(what, value, { atMost = Number.POSITIVE_INFINITY, atLeast = Number.NEGATIVE_INFINITY }, detail) {
  const target = Number.isFinite(atMost) ? `at most ${atMost}` : `at least ${atLeast}`;
  const line = `${what}: ${value.toFixed(2)} (${target})`;
  console.log(`${line}\n    ${detail}`);
  return value <= atMost && value >= atLeast ? [] : [line];
}
