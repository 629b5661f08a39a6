import { fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { createMatch, createRoom, recordReplay, verifyReplay } from 'hitconfirm';
import { showOverlay } from 'hitconfirm/devtools';
import { playRanked } from 'hitconfirm/ranked';
import { createNetwork } from 'hitconfirm/testing';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { defineInput } from '../../src/index.js';
import { codecOf } from '../../src/input/schema.js';
import { InputLog } from '../../src/record/input-log.js';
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
const deaf = (transport) => ({ ...transport, send: () => {} });
const untilEnded = ({ match }) => eventually(() => expect(match.status).toBe('ended'));

/** All that the second peer of a casual match sends while it pauses, drops the first, and hands it the state. */
function casualPackets(ids) {
  const network = createNetwork();
  const packets = [];
  const spy = (transport) => ({
    ...transport,
    id: transport.id,
    listen: (listener) => transport.listen(listener),
    send(to, bytes, reliable) {
      if (transport.id === ids[1]) packets.push([bytes.slice(), reliable]);
      transport.send(to, bytes, reliable);
    },
  });
  const options = { game, peers: ids, settings: ENDLESS, tickRate: TICK_RATE, rejoinTimeout: 20_000 };
  const open = (id, more) => createMatch({ ...options, transport: spy(network.transport(id)), ...more });
  const run = (ms, ...matches) => {
    for (const end = network.now + ms; network.now < end; network.run(50))
      for (const match of matches) match.update(network.now, () => ({ run: true }));
  };
  const [first, second] = ids.map((id) => open(id));
  run(1000, first, second);
  second.pause();
  run(500, first, second);
  run(6000, second);
  const back = open(ids[0], { rejoin: first.token });
  run(2000, back, second);
  expect(back.status).toBe('paused');
  return packets;
}

describe.concurrent('ranked play', () => {
  describe('between honest players', () => {
    test('is decided, on the terms of the server, and has no rematch', async (context) => {
      const { ada, eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.options = { seed: 1, settings: { goal: 0 }, tickRate: 60 };
      await start();
      const recording = recordReplay(ada.match);
      const { replay, state, users } = await expectOutcome('decided');
      await Promise.all([ada, eve].map(untilEnded));
      expect(state).toEqual(ada.match.state);
      expect(verifyReplay(game, replay)).toEqual(verifyReplay(game, recording.bytes()));
      expect([ada.match.users, ada.match.result.winners]).toEqual([users, [ada.player]]);
      expect(ada.match.rematch()).toBe(false);
    });

    test('has channels', async (context) => {
      const { ada, eve, start } = duel(server, context);
      await start();
      const heard = [];
      ada.match.channel('taunt', () => true).onMessage((data) => heard.push(data));
      eve.match.channel('taunt', () => true).send(7);
      await eventually(() => expect(heard).toEqual([7]));
    });

    test('is decided when both leave as soon as it ends', async (context) => {
      const { ada, eve, start, expectOutcome } = duel(server, context, SHORT);
      await start();
      for (const { match, room } of [ada, eve]) match.on('ended', room.leave);
      await expectOutcome('decided');
    });

    test('goes on when the link dies and the relay is blocked too', async (context) => {
      const { eve, begin, expectOutcome } = duel(server, context, SHORT);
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
        await sleep(200);
        ada.unplug()();
        await ada.untilTick(ada.match.confirmedTick + 10);
      }
      await expectOutcome('decided');
    });

    test.for(['ada', 'ada and eve'])('goes on after a reload of %s', async (who, context) => {
      const pages = duel(server, context, { goal: 4 * TICK_RATE });
      await pages.begin();
      const reload = async (name) => {
        pages[name] = await pages[name].reload();
        await pages[name].play();
      };
      await Promise.all(who.split(' and ').map(reload));
      await pages.expectOutcome('decided', [pages.ada, pages.eve]);
    });

    test('goes on after a reload, however large the state is', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context, { goal: 4 * TICK_RATE, ballast: 100_000 });
      await begin();
      const back = await eve.reload();
      await back.play();
      await expectOutcome('decided', [ada, back]);
    });

    test('goes on in a second tab', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context, { goal: 4 * TICK_RATE });
      await begin();
      const second = await ada.openAgain();
      await second.play();
      expect(await ada.match.verdict).toMatchObject({ outcome: 'void', reason: 'replaced' });
      await expectOutcome('decided', [second, eve]);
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

    test('goes on after a reload at character select', async (context) => {
      const { ada, eve, start, expectOutcome } = duel(server, context, SHORT);
      ada.options = eve.options = { ready: false };
      await start();
      await eventually(() => expect(ada.match.waitingFor).toHaveLength(2));
      const back = await eve.reload();
      await back.play();
      for (const { match } of [ada, back]) match.ready();
      await expectOutcome('decided', [ada, back]);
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
      for (const page of [ada, eve]) page.stop();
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
    ])('by %s: %s', async ([, outcome, quit], context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      quit(eve);
      const { state } = await expectOutcome(outcome);
      expect(state.x[ada.player]).toBeGreaterThan(TICK_RATE / 2);
      await untilEnded(ada);
    });

    test('by a dead network', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      const plugIn = eve.unplug();
      await ada.match.verdict;
      plugIn();
      await expectOutcome('abandoned');
    });

    test('by reloading, and not taking its match back', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context);
      await begin();
      await eve.reload();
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
    test('plays by other rules, and so claims a win', async (context) => {
      const { eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.game = race((player) => (player === eve.player ? 2 : 1));
      eve.input = () => ({ run: eve.match.tick > 5 });
      await start();
      const { incidents } = await expectOutcome('decided');
      expect(incidents).toContainEqual(expect.objectContaining({ kind: 'desync', user: eve.user }));
    });

    test('takes back in the log what it has sent directly', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context, SHORT);
      await begin();
      const running = new InputLog(codec);
      while (running.end < 1000) running.add(codec.pack({ run: true }, 0));
      eve.sends = (message) => ({ ...message, inputs: running.read(0, message.inputs?.length ?? 0) });
      const { incidents, state } = await expectOutcome('decided');
      await untilEnded(ada);
      expect([ada.match.state, state.x[eve.player] > 0]).toEqual([state, true]);
      expect(incidents).toContainEqual(expect.objectContaining({ kind: 'contradiction', user: eve.user }));
      expect(incidents.filter(({ user }) => user === ada.user)).toEqual([]);
    });

    test('plays without logging, to see how it goes', async (context) => {
      const { ada, eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.sends = (message) => (message.type === 'inputs' ? undefined : message);
      await start();
      await expectOutcome('abandoned');
      expect(ada.match.tick).toBeLessThanOrEqual(TICK_RATE);
    });

    test.for(['plays', 'pauses'])('%s in slow motion', async (what, context) => {
      const { eve, begin, expectOutcome } = duel(server, context);
      await begin();
      if (what === 'pauses') eve.match.pause();
      // It lets out one tick for every five of its messages.
      const held = new InputLog(codec);
      let [first, count] = [undefined, 0];
      eve.sends = (message) => {
        if (message.type !== 'inputs') return message;
        first ??= message.from;
        held.write((message.from - first) * codec.size, message.inputs);
        return { ...message, from: first, inputs: held.read(0, Math.floor(count++ / 5) * codec.size) };
      };
      await expectOutcome('abandoned');
    });

    test.for([
      ['pauses for ever', SHORT, ({ eve }) => eve.match.pause()],
      ['is never ready after a hold', { ...SHORT, holdAt: 10 }, ({ ada }) => ada.match.ready()],
    ])('%s', async ([, settings, stall], context) => {
      const pages = duel(server, context, settings);
      await pages.begin();
      stall(pages);
      await pages.expectOutcome('decided');
    });

    test('drops its packets in wrap', async (context) => {
      const { eve, start, expectOutcome } = duel(server, context, SHORT);
      eve.options = { wrap: deaf };
      await start();
      await expectOutcome('decided');
    });

    test("sends a casual match's pauses, drops and states, also while the other reloads", async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context, { goal: 4 * TICK_RATE });
      await begin();
      const packets = casualPackets([ada.room.id, eve.room.id]);
      const forge = () => {
        for (const [bytes, reliable] of packets.splice(0, 5)) {
          eve.room.transport.send(ada.room.id, bytes, reliable);
          packets.push([bytes, reliable]);
        }
      };
      const timer = setInterval(forge, 20);
      context.onTestFinished(() => clearInterval(timer));
      await eventually(() => expect(ada.match.stats.peers[0].total.packetsRejected).toBeGreaterThan(0));
      const back = await ada.reload();
      const events = [];
      await back.play();
      for (const name of ['paused', 'desync', 'playerAway', 'peerLeft']) back.match.on(name, () => events.push(name));
      const { state, incidents } = await expectOutcome('decided', [back, eve]);
      await untilEnded(back);
      expect([back.match.state, events]).toEqual([state, []]);
      expect(incidents.filter(({ kind }) => kind === 'desync')).toEqual([]);
    });

    test('kicks or bans the other player', async (context) => {
      const { ada, eve, begin, expectOutcome } = duel(server, context, SHORT);
      await begin();
      if (ada.room.owner === ada.room.id) await ada.room.update({ owner: eve.room.id });
      await expect(eve.room.kick(ada.room.id)).rejects.toMatchObject({ code: 'not-owner' });
      await expect(eve.room.ban(ada.room.id)).rejects.toMatchObject({ code: 'not-owner' });
      await expectOutcome('decided');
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

test('the overlay follows a ranked match from character select to its end', async (context) => {
  const { ada, eve, start, expectOutcome } = duel(server, context, SHORT);
  eve.options = { ready: false };
  await start();
  // Stands for any element, and notes what is written into one.
  const written = [];
  const anything = new Proxy(() => {}, {
    get: (_, name) => (name === Symbol.toPrimitive ? () => 1 : anything),
    set: (_, __, value) => written.push(value) > 0,
    apply: () => anything,
  });
  vi.stubGlobal('document', anything);
  const hide = showOverlay(ada.match);
  context.onTestFinished(() => {
    hide();
    vi.unstubAllGlobals();
  });
  eve.match.ready();
  await expectOutcome('decided');
  const texts = () => written.filter((value) => typeof value === 'string').join('\n');
  await eventually(() => expect(texts()).toMatch(/running · tick.*ended · tick/s));
  expect([ada.errors, /NaN|undefined/.exec(texts())]).toEqual([[], null]);
});

test('a page that unloads sends the server its input, and does not quit', async (context) => {
  const { ada, begin } = duel(server, context);
  const page = new EventTarget();
  for (const name of ['addEventListener', 'removeEventListener']) vi.stubGlobal(name, page[name].bind(page));
  context.onTestFinished(() => void vi.unstubAllGlobals());
  await begin();
  const before = ada.sent.length;
  page.dispatchEvent(new Event('pagehide'));
  expect(ada.sent.slice(before).map(({ type }) => type)).toEqual(['inputs']);
});
