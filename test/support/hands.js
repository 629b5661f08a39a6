// Input sources that give hints.
import { seededRandom } from '../../src/testing/random.js';
import { randomInput } from '../../src/testing.js';
import { input } from './watched-game.js';

/** Gives what `source` gives, and knows it one sample ahead. `lie(next)` may return something else to hint. */
export function hinting(source, lie) {
  const ahead = [];
  const next = (player) => {
    ahead[player] ??= source(player);
    return ahead[player];
  };
  const sample = (player) => {
    const values = next(player);
    ahead[player] = undefined;
    return values;
  };
  return Object.assign(sample, { peek: (player) => lie?.(next(player)) ?? next(player) });
}

/** For a table's `source`. By peer, `chances` has the chance that a hint is made up, or undefined for no hints. */
export function randomHands(seed, chances = []) {
  return (peer) => {
    const source = randomInput(input, seed * 8 + peer);
    if (chances[peer] === undefined) return source;
    const random = seededRandom(seed, `lies ${peer}`);
    const madeUp = () => ({ left: random() < 0.5, right: random() < 0.5, punch: random() < 0.5 });
    return hinting(source, () => (random() < chances[peer] ? madeUp() : undefined));
  };
}
