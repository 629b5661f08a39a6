import { fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRoom, recordReplay, verifyReplay } from 'hitconfirm';
import { playRanked } from 'hitconfirm/ranked';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { encode } from '../../src/bytes/msgpack.js';
import { defineInput } from '../../src/index.js';
import { codecOf } from '../../src/input/schema.js';
import { decodeRecord, encodeRecord, packTicks, unpackTicks } from '../../src/record/records.js';
import { eventually } from '../transport/recorder.js';
import { game, race } from './ranked-game.js';
import { duel, ENDLESS, REJOIN_MS, rankedServer, SHORT, TICK_RATE } from './ranked-players.js';

// Most of each test is waiting.
vi.setConfig({ maxConcurrency: 12 });

let server;
beforeAll(async () => {
  server = await rankedServer();
});
afterAll(async () => {
  await server.close();
  const ids = server.reports.map(({ id }) => id);
  expect(ids).toEqual([...new Set(ids)]);
});

const codec = codecOf(defineInput({ run: 'button' }));
const WON = { winners: [0], reason: 'goal', frame: 1 };
const deaf = (transport) => ({ ...transport, send: () => {} });
const untilEnded = ({ match }) => eventually(() => expect(match.status).toBe('ended'));

function withholdPackets(page) {
  page.rtc.block();
  page.blocks = (url) => url.includes('relay');
  page.sends = (message) => (message.type === 'packet' ? undefined : message);
}

/** Changes a player's input in the records, after the first second. */
const withInput = (player, run) => (record) => {
  if (record.type !== 'ticks' || record.tick < TICK_RATE) return record;
  const rows = unpackTicks(codec, record, 2);
  rows[player()] = rows[player()].map(() => codec.pack({ run }, 0));
  return { ...record, inputs: packTicks(codec, rows) };
};

describe.concurrent('ranked play', () => {
  describe('between honest players', () => {
    test('is decided, on the terms of the server, and a rematch is not ranked', async (context) => {
      const { ada, eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.options = { seed: 1, settings: { goal: 0 }, tickRate: 60, allowResync: true };
      await start();
      const recording = recordReplay(ada.match);
      const { replay, state, users } = await expectOutcome('decided');
      await Promise.all([ada, eve].map(untilEnded));
      expect(state).toEqual(ada.match.state);
      expect(verifyReplay(game, replay)).toEqual(verifyReplay(game, recording.bytes()));
      expect([ada.match.users, ada.match.result.winners]).toEqual([users, [ada.player]]);
      expect(ada.lastWords).toEqual([]);
      for (const { match } of [ada, eve]) match.rematch();
      await eventually(() => expect(ada.match.status).toBe('running'));
      expect(ada.match.state.seed).not.toBe(state.seed);
    });

    test('is decided when both leave as soon as it ends', async (context) => {
      const { ada, eve, start, expectOutcome } = duel(server, context, SHORT);
      await start();
      for (const { match, room } of [ada, eve]) match.on('ended', room.leave);
      await expectOutcome('decided');
    });

    test('goes on over the relay when the link dies', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      for (const { rtc } of [ada, eve]) rtc.block();
      await eventually(() => expect(ada.room.transport.route(eve.room.id)).toBe('relay'));
      // The referee's socket is only a bridge.
      await eventually(async () => {
        ada.sent.length = 0;
        await ada.untilTick(ada.match.confirmedTick + TICK_RATE);
        expect(ada.sent.map(({ type }) => type)).not.toContain('packet');
      });
      eve.match.forfeit();
      await expectOutcome('decided');
    });

    test('goes on over the ranked socket when the relay is blocked too', async (context) => {
      const { eve, begin, expectOutcome } = duel(server, context, { goal: 14 * TICK_RATE });
      await begin();
      eve.rtc.block();
      eve.blocks = (url) => url.includes('relay');
      await expectOutcome('decided');
    });

    test('survives the loss of every socket, again and again', async (context) => {
      const { ada, begin, expectOutcome } = duel(server, context, { goal: 5 * TICK_RATE });
      await begin();
      for (let times = 0; times < 3; times++) {
        ada.blocks = (url) => url.includes('ranked');
        await ada.untilTick(ada.match.confirmedTick + 10);
        ada.unplug()();
        await ada.untilTick(ada.match.confirmedTick + 10);
      }
      await expectOutcome('decided');
    });

    test.for(['ada', 'eve'])('goes on after %s reloads', async (who, context) => {
      const pages = duel(server, context, { goal: 4 * TICK_RATE });
      await pages.begin();
      const back = await pages[who].reload();
      await back.play();
      await pages.expectOutcome('decided', [pages[who === 'ada' ? 'eve' : 'ada'], back]);
    });

    test('takes a large state to a page that has reloaded, over the ranked socket alone', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context, { goal: 4 * TICK_RATE, ballast: 100_000 });
      await begin();
      ada.rtc.block();
      ada.blocks = (url) => url.includes('relay');
      const back = await eve.reload();
      await back.play();
      await expectOutcome('decided', [ada, back]);
    });

    test('goes on in a second tab, and the first says nothing', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context, { goal: 4 * TICK_RATE });
      await begin();
      const second = await ada.openAgain();
      expect(await ada.match.verdict).toMatchObject({ outcome: 'void', reason: 'replaced' });
      await second.play();
      await expectOutcome('decided', [second, eve]);
      expect(ada.lastWords).toEqual([]);
    });

    test('tells the verdict to a page that comes back too late', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      const back = await eve.reload();
      await ada.match.verdict;
      await back.play();
      await expectOutcome('abandoned', [ada, back]);
      for (const { match } of [ada, back]) expect(match.result.winners).toEqual([ada.player]);
    });

    test('is void after a reload at character select', async (context) => {
      const { ada, eve, start, expectOutcome } = duel(server, context);
      ada.options = eve.options = { ready: false };
      await start();
      await eventually(() => expect(ada.match.waitingFor).toHaveLength(2));
      const back = await eve.reload();
      await back.play();
      await expectOutcome('void', [ada, back]);
    });

    test('waits at character select for longer than a player may be silent', async (context) => {
      const { ada, eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.options = { ready: false };
      await start();
      await sleep(REJOIN_MS + 1000);
      expect(() => eve.match.ready([{}, {}])).toThrow(/local players/);
      eve.match.ready([{ name: 'Eve' }]);
      await expectOutcome('decided');
      expect(ada.match.players[eve.player].name).toBe('Eve');
    });

    test('is void when both go', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      for (const { match } of [ada, eve]) match.close();
      await expectOutcome('void');
    });

    test('is void, and ends the match, when the other gives up before the start', async (context) => {
      const { ada, eve, meet, expectOutcome } = duel(server, context);
      await meet();
      const controller = new AbortController();
      eve.options = { signal: controller.signal };
      const waiting = eve.play();
      await eventually(() => expect(eve.sent).not.toEqual([]));
      controller.abort();
      await expect(waiting).rejects.toMatchObject({ code: 'aborted' });
      await ada.play();
      await expectOutcome('void', [ada]);
      await untilEnded(ada);
    });
  });

  describe('with a player who quits while behind', () => {
    test.for([
      ['match.close', 'abandoned', ({ match }) => match.close()],
      ['room.leave', 'abandoned', ({ room }) => room.leave()],
      ['match.end', 'abandoned', ({ match }) => match.end()],
      ['match.forfeit', 'decided', ({ match }) => match.forfeit()],
      ['no more updates', 'abandoned', (eve) => eve.stop()],
      ['an endless pause', 'abandoned', ({ match }) => match.pause()],
      ['an input source that throws', 'abandoned', (eve) => Object.assign(eve, { input: undefined })],
    ])('by %s: %s', async ([, outcome, quit], context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      quit(eve);
      const { state } = await expectOutcome(outcome);
      expect(state.x[ada.player]).toBeGreaterThan(TICK_RATE / 2);
      await untilEnded(ada);
    });

    test('by never being ready after a hold', async (context) => {
      const { ada, begin, expectOutcome } = duel(server, context, { ...ENDLESS, holdAt: 10 });
      await begin();
      ada.match.ready();
      await expectOutcome('abandoned');
    });

    test('by a dead network', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      const plugIn = eve.unplug();
      await ada.match.verdict;
      plugIn();
      await expectOutcome('abandoned');
    });

    test('by closing the match while its own cable is pulled', async (context) => {
      const { eve, begin, expectOutcome } = duel(server, context);
      await begin();
      const plugIn = eve.unplug();
      await eventually(() => expect(eve.match.stats.peers[0].status).toBe('interrupted'));
      await sleep(250);
      eve.match.close();
      plugIn();
      await expectOutcome('abandoned');
    });

    test('by reloading, and not taking its match back', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      const back = await eve.reload();
      await expect(playRanked(back.room, game)).rejects.toThrow(/rejoin/);
      await expectOutcome('abandoned', [ada]);
    });

    test('by reloading, and closing at once', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      const back = await eve.reload();
      (await back.play()).close();
      await expectOutcome('abandoned', [ada, back]);
    });

    test('by killing its process', async (context) => {
      const { ada, eve, mode, expectOutcome } = duel(server, context);
      const child = fork(new URL('ranked-process.js', import.meta.url), [server.url, eve.user, mode]);
      context.onTestFinished(() => child.kill('SIGKILL'));
      await ada.search(mode);
      await ada.play();
      await ada.untilTick(2 * TICK_RATE);
      child.kill('SIGKILL');
      await expectOutcome('abandoned', [ada]);
    });
  });

  describe('with a changed client that', () => {
    test('claims the win of a match that it has lost', async (context) => {
      const { eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.rewrites((record) =>
        record.result ? { ...record, result: { ...record.result, winners: [eve.player] } } : record,
      );
      await start();
      await expectOutcome('decided');
    });

    test.for([
      [
        'claims a win in the middle of the match',
        (eve) => (record) => {
          const result = { winners: [eve.player], reason: 'goal', frame: record.tick, majority: true };
          return record.tick > TICK_RATE ? { type: 'end', tick: record.tick, result, digest: 1 } : record;
        },
      ],
      ['rewrites its own input', (eve) => withInput(() => eve.player, true)],
      ["rewrites the other's input", (eve) => withInput(() => 1 - eve.player, false)],
      [
        'reports another seed',
        () => (record) => (record.setup ? { ...record, setup: { ...record.setup, seed: 7 } } : record),
      ],
    ])('%s', async ([, change], context) => {
      const { eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.rewrites(change(eve));
      await start();
      await expectOutcome('disputed');
    });

    test('plays by other rules', async (context) => {
      const { eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.game = race((player) => (player === eve.player ? 2 : 1));
      eve.input = () => ({ run: true });
      await start();
      await expectOutcome('disputed');
    });

    test('plays with another seed', async (context) => {
      const { eve, start, expectOutcome } = duel(server, context);
      eve.receives = (message) =>
        message.options ? { ...message, options: { ...message.options, seed: 7 } } : message;
      await start();
      await expectOutcome('void');
    });

    test('replays a match that it has won', async (context) => {
      const old = duel(server, context, SHORT);
      await old.start();
      await old.expectOutcome('decided');
      const records = old.ada.sent.flatMap((message) => message.records ?? []).map(decodeRecord);
      const { eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.rewrites((record) => records.shift() ?? record);
      await start();
      await expectOutcome('disputed');
    });

    test('streams nothing', async (context) => {
      const { eve, start, expectOutcome } = duel(server, context);
      eve.sends = (message) => (message.type === 'records' ? undefined : message);
      await start();
      await expectOutcome('abandoned');
    });

    test('drops its packets in wrap', async (context) => {
      const { eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.options = { wrap: deaf };
      await start();
      await expectOutcome('decided');
    });

    test('withholds its packets on every way, and stays', async (context) => {
      const { eve, begin, expectOutcome } = duel(server, context);
      await begin();
      withholdPackets(eve);
      await expectOutcome('disputed');
    });

    test('says goodbye to the other player only', async (context) => {
      const { eve, begin, expectOutcome } = duel(server, context);
      await begin();
      eve.match.phase.session.leave('goodbye');
      await expectOutcome('disputed');
    });

    test('kicks or bans the other player', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context, SHORT);
      await begin();
      if (ada.room.owner === ada.room.id) await ada.room.update({ owner: eve.room.id });
      await expect(eve.room.kick(ada.room.id)).rejects.toMatchObject({ code: 'not-owner' });
      await expect(eve.room.ban(ada.room.id)).rejects.toMatchObject({ code: 'not-owner' });
      await expectOutcome('decided');
    });

    test('hands a forged state to a page that has reloaded', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context, { goal: 1000 });
      await begin();
      const { simulation } = eve.match.played;
      simulation.serializeConfirmed = () => {
        const { store, state } = simulation;
        const before = state.x.splice(eve.player, 1, 1000);
        const forged = store.save();
        state.x.splice(eve.player, 1, ...before);
        return store.serialize(forged);
      };
      const back = await ada.reload();
      await back.play();
      await expectOutcome('disputed', [back, eve]);
      expect([back.match.state.x[eve.player], eve.errors]).toEqual([1000, []]);
    });

    test.for([
      [
        'a match that is over',
        (key) => ({ ...key, flow: { ...key.flow, result: { ...WON, reason: 'x'.repeat(99) } } }),
      ],
      ['a tick far ahead', (key) => ({ ...key, tick: 1e6 })],
    ])('hands %s to a page that has reloaded', async ([, forge], context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      const { bulk } = eve.match.context;
      const send = bulk.send.bind(bulk);
      bulk.send = (to, { key, ...message }) =>
        send(to, { ...message, key: key && encodeRecord(forge(decodeRecord(key))) });
      const back = await ada.reload();
      await back.play();
      await expectOutcome('disputed', [back, eve]);
    });
  });

  describe("with a changed client that makes the other's game", () => {
    const closeOn = (event) => (ada) => ada.match.on(event, () => ada.match.close());
    const falseChecksum = ({ match }) => {
      const { checksums } = match.played.packet;
      const record = checksums.record.bind(checksums);
      checksums.record = (tick, checksum) => record(tick, checksum ^ 1);
      checksums.apply = () => {};
    };
    test.for([
      ['close on a false checksum', closeOn('desync'), falseChecksum],
      ['stop its loop on a false checksum', (ada) => ada.match.on('desync', () => ada.stop()), falseChecksum],
      ['close on an interruption', closeOn('interrupted'), withholdPackets],
      ['close on playerAway', closeOn('playerAway'), ({ match }) => match.phase.session.leave('withdraw')],
      ['close on peerLeft', closeOn('peerLeft'), ({ match }) => match.phase.session.leave('goodbye')],
      [
        'close on misbehaved',
        closeOn('misbehaved'),
        ({ room }, ada) => room.transport.send(ada.room.id, new Uint8Array(16_001), true),
      ],
      [
        'leave when the room empties',
        ({ room }) => room.on('left', room.leave),
        ({ sockets }) => sockets[0].send(encode({ type: 'leave' })),
      ],
      [
        'throw in a listener, which ends its loop',
        (ada) =>
          ada.match
            .channel('taunt', () => true)
            .onMessage(() => {
              ada.stop();
              throw new Error('No such taunt');
            }),
        ({ match }) => match.channel('taunt', () => true).send(99),
      ],
    ])('%s', async ([, react, provoke], context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      react(ada);
      provoke(eve, ada);
      await expectOutcome('disputed');
      expect([ada.match.closed || ada.stopped, ada.lastWords]).toEqual([true, ['dispute']]);
    });

    test('a false checksum and a claim to have stopped do not end the match', async (context) => {
      const { ada, eve, begin } = duel(server, context);
      await begin();
      falseChecksum(eve);
      eve.match.phase.session.dispute.stop(eve.match.played);
      await expect.poll(() => ada.match.stats.total.desyncs, { timeout: 10_000 }).toBe(1);
      const { tick } = ada.match;
      await expect.poll(() => ada.match.tick, { timeout: 10_000 }).toBeGreaterThan(tick + 30);
      expect(ada.match.result).toBeUndefined();
    });

    test('throw in step', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      ada.game = race((player) => {
        if (player === eve.player) throw new Error('No such move');
        return 1;
      });
      await begin();
      eve.input = () => ({ run: true });
      await expectOutcome('disputed');
      expect([ada.match.closed, ada.lastWords]).toEqual([true, ['dispute']]);
    });
  });

  test('playRanked says what is wrong with a call', async (context) => {
    const { ada, eve, meet, expectOutcome } = duel(server, context, SHORT);
    const fails = (code, ...given) => expect(playRanked(...given)).rejects.toMatchObject({ code });
    const own = await createRoom({ transport: ada.transport, game });
    context.onTestFinished(own.leave);
    await fails('not-ranked', own, game);
    await fails('invalid-option', Promise.resolve(own), game);
    await meet();
    await fails('invalid-option', ada.room, game, { localPlayers: [{}, {}] });
    await fails('invalid-option', ada.room, game, { inputDely: 1 });
    await fails('invalid-option', ada.room, game, { rejoin: '["secret"]' });
    await fails('aborted', ada.room, game, { signal: AbortSignal.abort() });
    const first = ada.play();
    await fails('room-busy', ada.room, game);
    await Promise.all([first, eve.play()]);
    await expectOutcome('decided');
    await fails('room-busy', ada.room, game);
  });

  test('playRanked stops waiting when the room is left', async (context) => {
    const { ada, meet } = duel(server, context);
    await meet();
    const waiting = ada.play();
    void ada.room.leave();
    await expect(waiting).rejects.toMatchObject({ code: 'room-left' });
  });
});

test.for(['pagehide', 'beforeunload'])(
  '%s is no last word, unless the other holds the match up',
  async (event, context) => {
    const { ada, eve, begin, expectOutcome } = duel(server, context);
    const listeners = new Map();
    vi.stubGlobal('addEventListener', (name, listener) =>
      listeners.set(name, [...(listeners.get(name) ?? []), listener]),
    );
    context.onTestFinished(() => void vi.unstubAllGlobals());
    await begin();
    const hide = () => {
      for (const listener of listeners.get(event)) listener();
    };
    const before = ada.sent.length;
    hide();
    expect(ada.sent.slice(before).map(({ type }) => type)).toEqual(['records']);
    withholdPackets(eve);
    await new Promise((resolve) => ada.match.on('interrupted', resolve));
    hide();
    ada.stop();
    await expectOutcome('disputed');
    expect(ada.lastWords).toEqual(['dispute']);
  },
);
