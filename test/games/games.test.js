import { beforeAll, describe, expect, test } from 'vitest';
import { resimulate } from '../../signaling/ranked/resimulate.js';
import { createNetwork, randomInput } from '../../src/testing.js';
import { jobOf } from '../ranked/jobs.js';
import { warnings } from '../support/console.js';
import { bundle, GAMES } from './bundle.js';

const pen = new Proxy({ canvas: {} }, { get: (own, key) => own[key] ?? (() => pen) });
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
    const job = jobOf(game, 300);
    const { replay, ticks } = resimulate(game, job);
    const page = openPage();
    expect([ticks > 250, page.verifyReplay(page.game, replay).ok]).toEqual([true, true]);
  });

  test('is played to its end by pages that draw, with a late spectator and a reload', () => {
    const said = warnings();
    const network = createNetwork({ conditions: { delay: 60, loss: 0.03 } });
    const errors = [];
    const open = (id, more) => {
      const { game, draw, createMatch, spectate, recordReplay } = openPage();
      const options = { game, peers, transport: network.transport(id) };
      const match = more
        ? createMatch({ ...options, seed: 1, spectators: true, rejoinTimeout: 20_000, ...more })
        : spectate(options);
      match.on('updated', () => match.state && draw(match.state, pen));
      match.on('error', ({ message }) => errors.push(message));
      network.drive(match, more && randomInput(game.input, +id + 1));
      return { match, recording: recordReplay(match) };
    };
    const [first, second] = peers.map((id) => open(id, {}));
    network.run(8000);
    const spectator = open('s');
    network.run(2000);
    network.disconnect('1');
    const returned = open('1', { rejoin: second.match.token });
    for (let second = 0; second < 200 && !spectator.match.result; second++) network.run(1000);

    expect(errors).toEqual([]);
    expect(first.match.stats.total.rollbacks).toBeGreaterThan(100);
    expect(first.match.frame).toBeGreaterThan(1200);
    const { game, verifyReplay } = openPage();
    for (const { match, recording } of [first, returned, spectator]) {
      expect([match.result?.winners.length, match.stats.total.desyncs]).toEqual([1, 0]);
      expect(match.result).toEqual(first.match.result);
      expect(verifyReplay(game, recording.bytes())).toMatchObject({ ok: true });
    }
    expect(said.filter((line) => !/(#boat\W+[xy]|shake) was changed from outside/.test(line))).toEqual([]);
  });
});
