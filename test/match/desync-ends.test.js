import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import {
  createMatch,
  defineGame,
  defineInput,
  explainDesyncs,
  openReplay,
  recordReplay,
  spectate,
  verifyReplay,
} from '../../src/index.js';
import { createNetwork } from '../../src/testing.js';

const input = defineInput({ a: 'button' });
const DESYNC = { reason: 'desync', winners: [], majority: false };

/** Each variant has a state of its own from frame 50, and ends as `end` says. */
function variant({ x = 0, end = 300, winner = 0, holdAt, rules } = {}) {
  return defineGame({
    version: '1',
    input,
    rules,
    init: ({ settings }) => ({ x: 0, mended: settings === 'mended' }),
    step(state, _, frame) {
      if (frame.number === 50 && !state.mended) state.x = x;
      if (frame.number === holdAt) frame.hold();
      if (frame.number === (state.mended ? 100 : end)) frame.end([state.mended ? 0 : winner]);
    },
  });
}

function play(variants, { listeners = [], options, seed = 1, loss = 0.05 } = {}) {
  const network = createNetwork({ seed, conditions: { delay: 40, jitter: 10, loss } });
  const peers = variants.map((_, i) => `${i}`);
  const games = variants.map(variant);
  const ends = peers.map(() => []);
  const matches = games.map((game, i) => {
    const match = createMatch({ game, peers, transport: network.transport(peers[i]), ...options });
    if (listeners.includes(i)) match.on('desync', () => {});
    match.on('ended', (result) => ends[i].push(result));
    network.drive(match, () => ({ a: match.tick % 7 === i }));
    return match;
  });
  return { network, peers, games, matches, ends };
}

beforeEach(() => void vi.spyOn(console, 'error').mockImplementation(() => {}));
afterEach(() => void vi.restoreAllMocks());

describe('a desync that the game does not listen for', () => {
  test.each([
    ['in play', {}, {}],
    ['though the rules refuse every command', { rules: { allow: () => false } }, {}],
    ['in a hold', { holdAt: 51 }, {}],
    ['though only one side listens', {}, { listeners: [1] }],
  ])('ends the match on both sides %s, and the console says where', (_, both, setup) => {
    const { network, ends } = play([both, { ...both, x: 1 }], setup);
    network.run(2000);
    expect(ends).toMatchObject([[DESYNC], [DESYNC]]);
    network.run(10_000);
    expect(ends.flat()).toHaveLength(2);
    expect(console.error.mock.calls).toEqual(
      Array(setup.listeners ? 1 : 2).fill([expect.stringMatching(/desync at tick 60 .*syncTest.*explainDesyncs/)]),
    );
  });

  test('ends a paused match', () => {
    const { network, matches, ends } = play([{}, { x: 1 }], { options: { checksumInterval: 120 } });
    network.run(1500);
    matches[0].pause();
    network.run(300);
    expect(matches[1].status).toBe('paused');
    network.run(1500);
    expect(ends).toMatchObject([[DESYNC], [DESYNC]]);
  });

  test('ends the match when a resync is allowed and nobody asks for one', () => {
    const { network, ends } = play([{}, { x: 1 }], { options: { allowResync: true } });
    network.run(4000);
    expect(ends).toMatchObject([[DESYNC], [DESYNC]]);
  });

  test('may be mended by a resync from a report', () => {
    const { network, matches, ends } = play([{}, { x: 1 }], { options: { allowResync: true } });
    for (const match of matches) explainDesyncs(match, () => match.resync('1'));
    network.run(8000);
    expect(ends).toMatchObject(Array(2).fill([{ winners: [0], majority: true }]));
  });

  test('is explained before the end, at which a game may close its match', () => {
    const { network, matches, ends } = play([{}, { x: 1 }]);
    const reports = [];
    for (const match of matches) {
      explainDesyncs(match, ({ message }) => reports.push(message));
      match.on('ended', () => match.close());
    }
    network.run(2500);
    expect(reports.sort()).toEqual(['tick 50: x 0 here, 1 on player 1', 'tick 50: x 1 here, 0 on player 0']);
    expect(ends).toMatchObject([[DESYNC], [DESYNC]]);
  });

  test('leaves a rematch possible, which does not swallow a report that had no answer', () => {
    const { network, matches, ends } = play([{}, { x: 1 }]);
    const reports = [];
    explainDesyncs(matches[0], (report) => reports.push(report));
    network.run(3000);
    for (const match of matches) expect(match.rematch({ settings: 'mended' })).toBe(true);
    network.run(3000);
    expect(ends).toMatchObject(Array(2).fill([DESYNC, { winners: [0], majority: true }]));
    expect(reports).toMatchObject([{ tick: 60, differences: [] }]);
  });

  test.each([
    ['in play', { x: 1 }],
    ['at the end', { winner: 1 }],
  ])('%s is the end that recordings and spectators have', (_, other) => {
    const { network, peers, games, matches } = play([{}, other], { options: { spectators: true } });
    const recordings = matches.map((match) => recordReplay(match));
    const watchers = games.map((game, i) => spectate({ game, peers, transport: network.transport(`watcher ${i}`) }));
    for (const watcher of watchers) network.drive(watcher);
    network.run(12_000);
    for (const [i, game] of games.entries()) {
      expect(verifyReplay(game, recordings[i].bytes())).toMatchObject({ ok: true, result: matches[i].result });
      const replay = openReplay(game, recordings[i].bytes());
      replay.seek(replay.length);
      network.drive(replay);
      network.run(100);
      expect(replay.result).toMatchObject(DESYNC);
      expect(watchers[i].result).toMatchObject(DESYNC);
    }
  });
});

describe.each([
  ['no listener', []],
  ['listeners', [0, 1, 2, 3, 4]],
])('with %s', (_, listeners) => {
  test.each([
    ['different winners', { winner: 1 }, 30],
    ['different winners and no checksums', { winner: 1 }, 0],
    ['different last ticks', { end: 200 }, 30],
    ['different last ticks and no checksums', { end: 299 }, 0],
    ['the same winner from different states', { x: 1 }, 30],
  ])('%s give nobody a win', (_, other, checksumInterval) => {
    const { network, ends } = play([{}, other], { listeners, options: { checksumInterval } });
    network.run(6000);
    expect(ends).toMatchObject([[DESYNC], [DESYNC]]);
  });

  test.each([
    ['state', { x: 1 }, {}],
    ['state, and may rejoin', { x: 1 }, { rejoinTimeout: 10_000 }],
    ['winner', { winner: 1 }, {}],
    ['earlier end', { end: 100 }, { checksumInterval: 0 }],
    ['later end', { end: 400 }, {}],
  ])('a majority keeps its result against one with another %s', (_, odd, options) => {
    for (let seed = 1; seed <= 6; seed++) {
      const variants = Array.from({ length: 3 + (seed % 2) }, (_, i) => (i === seed % 3 ? odd : {}));
      const { network, ends } = play(variants, { listeners, options, seed });
      network.run(7000);
      const won = { reason: 'finished', winners: [0], majority: true };
      expect(ends).toMatchObject(variants.map((one) => [one === odd ? DESYNC : won]));
    }
  });

  test.each([[[0, 1, 2]], [[0, 0, 1, 1]], [[0, 0, 1, 1, 2]]])('the states %j have no majority', (states) => {
    for (let seed = 1; seed <= 4; seed++) {
      const { network, ends } = play(
        states.map((x) => ({ x })),
        { listeners, seed },
      );
      network.run(7000);
      expect(ends).toMatchObject(states.map(() => [DESYNC]));
    }
  });

  test.each([0, 1, 2])("a spectator gets the majority's result, though peer %i is the odd one out", (odd) => {
    const variants = [0, 1, 2].map((i) => ({ x: i === odd ? 1 : 0 }));
    const { network, peers } = play(variants, { listeners, options: { spectators: true } });
    const watcher = spectate({ game: variant(), peers, transport: network.transport('watcher') });
    network.drive(watcher);
    watcher.on('error', () => {});
    network.run(15_000);
    expect(watcher.result).toMatchObject({ reason: 'finished', winners: [0] });
  });

  test('one of a majority still wins when the other quits', () => {
    const { network, matches } = play([{}, {}, { x: 1 }], { listeners });
    network.run(3000);
    matches[2].close();
    matches[1].close();
    network.run(1000);
    expect(matches[0].result).toMatchObject({ reason: 'forfeit', winners: [0] });
  });
});

describe('with listeners, play goes on', () => {
  test.each([
    ['a forfeit', ({ matches }) => matches[1].forfeit(), DESYNC],
    ['a quit', ({ matches }) => matches[1].close(), DESYNC],
    ['a lost connection', ({ network }) => Object.assign(network, { conditions: { loss: 1 } }), DESYNC],
    ['match.end()', ({ matches }) => matches[1].end(), { reason: 'ended', winners: [], endedBy: 1 }],
  ])('and %s gives nobody a win', (_, act, result) => {
    const table = play([{}, { x: 1 }], { listeners: [0, 1] });
    table.network.run(4000);
    expect(table.matches.map(({ status }) => status)).toEqual(['running', 'running']);
    act(table);
    table.network.run(8000);
    expect(table.matches.map((match) => match.result)).toMatchObject([result, { winners: [] }]);
    expect(console.error).not.toHaveBeenCalled();
  });

  test.each([0, 1])('and peer %i hands over no win by closing its match on the event', (closer) => {
    const { network, matches } = play([{}, { x: 1 }], { listeners: [0, 1], loss: 0 });
    matches[closer].setInputDelay(8);
    matches[closer].on('desync', () => matches[closer].close());
    network.run(3000);
    expect(matches[1 - closer].result).toMatchObject(DESYNC);
  });
});
