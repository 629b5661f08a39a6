import { beforeAll, describe, expect, test } from 'vitest';
import { resimulate } from '../../signaling/ranked/resimulate.js';
import { createNetwork, randomInput } from '../../src/testing.js';
import { warnings } from '../support/console.js';
import { bundle, GAMES } from './bundle.js';

const peers = ['0', '1'];

describe.each(Object.keys(GAMES))('the offline game of %s, with no edit', (name) => {
  let openPage;
  beforeAll(async () => {
    const exports = `export * from 'hitconfirm'; export * from 'hitconfirm/testing'; export { game, draw };`;
    openPage = new Function(`${await bundle(GAMES[name] + exports)}; return bundled;`);
  });

  test('passes syncTest', () => {
    const { syncTest, game } = openPage();
    warnings();
    expect(() => syncTest(game)).not.toThrow();
  });

  test('is judged by the ranked server, which has another copy of the library', () => {
    const { game } = openPage();
    const network = createNetwork({ conditions: { delay: 60 } });
    const recordings = peers.map((id) => {
      const page = openPage();
      const match = page.createMatch({ game: page.game, peers, seed: 1, transport: network.transport(id) });
      network.drive(match, randomInput(page.game.input, +id + 1));
      return page.recordReplay(match);
    });
    network.run(6000);
    const job = { replay: recordings[0].bytes(), stallTicks: 600 };
    const progress = new Int32Array(1);
    expect([resimulate(game, job, progress).differs, progress[0] > 250]).toEqual([false, true]);
  });
});
