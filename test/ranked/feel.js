// How a ranked match feels beside a casual one with the same hands, on the same direct link.
import { createMatch } from '../../src/index.js';
import { seededRandom } from '../../src/testing/random.js';
import { createNetwork, randomInput } from '../../src/testing.js';
import { drive, gameOf, input, table } from './table.js';

const DIRECT = { delay: 40, jitter: 2, loss: 0.01 };
const FAR = { delay: 100, jitter: 2, loss: 0.01 };

function feelOf(matches) {
  const sum = (key) => matches.reduce((total, { stats }) => total + stats.total[key], 0);
  return {
    resimulated: sum('resimulatedTicks') / sum('ticks'),
    stalled: sum('stalledMs') / ((sum('ticks') * 1000) / 60),
  };
}

/** 80 ms between the players, 200 ms from each to the server, and 1% loss everywhere. */
export function compareFeel({ seeds, seconds, hz, toServer = [FAR, FAR] }) {
  const game = gameOf(60 * seconds);
  const [ranked, casual] = [[], []];
  for (let seed = 1; seed <= seeds; seed++) {
    const hands = (player) => randomInput(input, 2 * seed + player);
    const at = table({ game, seed, direct: DIRECT, toServer, encodes: false });
    const pages = [0, 1].map((player) => at.open(player, { hands: hands(player), hz }));
    at.finish(2000 * seconds);
    ranked.push(...pages.map(({ match }) => match));
    const random = seededRandom(seed, 'phase');
    const network = createNetwork({ seed, conditions: DIRECT });
    for (const player of [0, 1]) {
      casual.push(createMatch({ game, hints: false, peers: ['0', '1'], transport: network.transport(`${player}`) }));
      drive(network, casual.at(-1), { hands: hands(player), hz, phase: 17 * random() });
    }
    network.run(1000 * seconds + 2000);
  }
  return { ranked: feelOf(ranked), casual: feelOf(casual) };
}
