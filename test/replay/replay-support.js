import { readFileSync } from 'node:fs';
import * as hitconfirm from '../../src/index.js';
import { fileHeader, framed, ReplayReader } from '../../src/replay/replay-file.js';
import { createNetwork, randomInput } from '../../src/testing.js';
import { fixtureGame } from '../fixtures/replay-game.js';

export const game = fixtureGame(hitconfirm);
export const readFixture = () => new Uint8Array(readFileSync(new URL('../fixtures/replay-v1.hcr', import.meta.url)));
export const recordsOf = (bytes) => [...new ReplayReader().read(bytes)];
export const fileOf = (records) => Buffer.concat([fileHeader(), ...records.map(framed)]);

/** A recorded online match. `game` may be a function of the peer's number. */
export function recorded({ peers = 2, frames = 700, record, ...options } = {}) {
  const network = createNetwork({ seed: 3, conditions: { delay: 50, jitter: 10, loss: 0.03 } });
  const ids = Array.from({ length: peers }, (_, i) => `${i}`);
  const matches = ids.map((id, i) => {
    const played = typeof options.game === 'function' ? options.game(i) : (options.game ?? game);
    const match = hitconfirm.createMatch({
      allowResync: true,
      peers: ids,
      transport: network.transport(id),
      seed: 12,
      settings: { frames },
      localPlayers: [{ name: ['Ana', 'Bo', 'Cy'][i], data: { pick: i } }],
      ...options,
      game: played,
    });
    network.drive(match, randomInput(played.input, i + 1));
    return match;
  });
  return { network, matches, recordings: matches.map((match, i) => hitconfirm.recordReplay(match, i ? {} : record)) };
}

export const verified = (bytes, played = game) => hitconfirm.verifyReplay(played, bytes);
