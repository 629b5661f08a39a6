import { expect, test } from 'vitest';
import { PathChooser } from '../../src/transport/path-chooser.js';

/** The beats of a new link at which it pings the relay. `isSearching(beat)` stands for ICE. */
function relayPings(isSearching) {
  const pings = [];
  let beat = 0;
  const paths = new PathChooser({ socket: { offered: true }, send: () => pings.push(beat) }, { callToRelay() {} });
  while (++beat <= 7) {
    paths.passTime(1, { isSearching: isSearching(beat) });
    paths.ping(true, beat % 4 === 0);
  }
  return pings;
}

test.each([
  ['finds no route', () => true, [2, 3, 4, 5, 6, 7]],
  ['finds a route at once, and is slow to use it', (beat) => beat < 2, [6, 7]],
  ['finds a route late', (beat) => beat < 3, [2, 6, 7]],
  ['begins late, on a slow page', (beat) => beat === 4, [6, 7]],
])('a new link tries the relay in good time when ICE %s', (_, isSearching, beats) => {
  expect(relayPings(isSearching)).toEqual(beats);
});
