import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { spectate } from '../../src/index.js';
import { realRooms, watchedSockets } from '../lobby/real-rooms.js';
import { startRedis } from '../signaling/redis.js';
import { hasProgram } from '../support/programs.js';
import { blockable } from '../transport/blockable.js';
import { drive, expectToPlayOn, game, playAll } from '../transport/matches.js';
import { eventually, record } from '../transport/recorder.js';

const routesOf = (rooms) =>
  rooms.flatMap((room) => room.peers.filter((id) => id !== room.id).map((id) => room.transport.route(id)));
const expectRoute = (rooms, route) => eventually(() => expect(new Set(routesOf(rooms))).toEqual(new Set([route])));
const relaySockets = (WebSocket) => WebSocket.made.filter(({ url }) => url.includes('relay'));

/** `enter` takes a seat in one room of a server with a relay. Its WebRTC is `rtc`, which starts out blocked. */
async function blockedRooms({ rtc = blockable(), ...options } = {}) {
  const lab = await realRooms({ relay: true, ...options });
  const enter = (more, transport) =>
    lab.join({ transport: lab.via({ wrtc: rtc, ...transport }), game, code: 'dojo', create: true, ...more });
  return { ...lab, rtc, enter };
}

/** Sends numbered messages both ways. `check` stops, and expects every reliable one once and in order. */
function chatter(rooms) {
  const heard = rooms.map(({ transport }) => record(transport));
  let sent = 0;
  const timer = setInterval(() => {
    const bytes = new Uint8Array(sent % 10 ? 8 : 5000);
    new DataView(bytes.buffer).setUint32(0, sent++);
    for (const [at, { transport }] of rooms.entries()) {
      for (const reliable of [true, false]) transport.send(rooms[1 - at].id, bytes, reliable);
    }
  }, 5);
  onTestFinished(() => clearInterval(timer));
  const numbers = ({ messages }, kind) =>
    messages.filter(({ reliable }) => reliable === kind).map(({ bytes }) => new DataView(bytes.buffer).getUint32(0));
  const check = async () => {
    await sleep(300);
    clearInterval(timer);
    for (const end of heard) {
      await eventually(() => expect(numbers(end, true).at(-1)).toBe(sent - 1));
      // It is sent after the last reliable message, so it may still be on its way.
      await eventually(() => expect(numbers(end, false)).toContain(sent - 1));
      expect(numbers(end, true)).toEqual([...Array(sent).keys()]);
      expect(new Set(numbers(end, false)).size).toBe(numbers(end, false).length);
    }
    return heard.map((end) => ({ events: end.events, datagramsLost: sent - numbers(end, false).length }));
  };
  return { check };
}

describe('a link', () => {
  it('with a direct route never touches the relay', async () => {
    const WebSocket = watchedSockets();
    const { enter } = await blockedRooms({ rtc: blockable(false) });
    const rooms = [await enter({}, { WebSocket }), await enter({}, { WebSocket })];
    await expectRoute(rooms, 'direct');
    await sleep(2500);
    expect([routesOf(rooms), relaySockets(WebSocket)]).toEqual([['direct', 'direct'], []]);
  });

  it('moves from the relay to a route that opens, with nothing lost, doubled or reordered', async () => {
    const { enter, rtc } = await blockedRooms();
    const rooms = [await enter(), await enter()];
    await expectRoute(rooms, 'relay');
    const { check } = chatter(rooms);
    rtc.unblock();
    await expectRoute(rooms, 'direct');
    expect(await check()).toEqual(Array(2).fill({ events: [], datagramsLost: 0 }));
  });

  it.each([
    ['both directions fall silent', ([a, b]) => [a.block(), b.block()]],
    ['one direction falls silent', ([a]) => a.block()],
    ['it is closed', ([a]) => [a.block(), a.connections[0].close()]],
  ])('moves to the relay when %s, with no reliable message lost', async (_, mishap) => {
    const { enter } = await blockedRooms();
    const rtcs = [blockable(false), blockable(false)];
    const rooms = [await enter({}, { wrtc: rtcs[0] }), await enter({}, { wrtc: rtcs[1] })];
    await expectRoute(rooms, 'direct');
    const { check } = chatter(rooms);
    await sleep(100);
    mishap(rtcs);
    await expectRoute(rooms, 'relay');
    await check();
    expect(routesOf(rooms)).toEqual(['relay', 'relay']);
  });

  it('goes back to a connection that recovers, though what it held arrives late', async () => {
    const { enter, rtc } = await blockedRooms({ rtc: blockable(false) });
    const rooms = [await enter(), await enter()];
    await expectRoute(rooms, 'direct');
    const { check } = chatter(rooms);
    const channels = [...rtc.channels];
    const recover = rtc.block();
    const held = [];
    for (const channel of channels) {
      Object.defineProperty(channel, 'send', { value: (data) => held.push([channel, data]), configurable: true });
    }
    await expectRoute(rooms, 'relay');
    recover();
    for (const [channel, data] of held) channel.send(data);
    await expectRoute(rooms, 'direct');
    await check();
  });

  it.each([
    ['is cut', (socket) => socket.terminate()],
    ['dies in silence', (socket) => Object.assign(socket, { muted: true })],
  ])('loses no reliable message when its socket to the relay %s', async (_, mishap) => {
    const WebSocket = watchedSockets();
    const { enter } = await blockedRooms();
    const rooms = [await enter({}, { WebSocket }), await enter()];
    await expectRoute(rooms, 'relay');
    const { check } = chatter(rooms);
    await sleep(100);
    mishap(relaySockets(WebSocket)[0]);
    await eventually(() => expect(relaySockets(WebSocket)).toHaveLength(2));
    await check();
  });

  it('on the relay delivers a large transfer and its goodbye before it leaves', async () => {
    const { enter, server } = await blockedRooms();
    const [host, guest] = [await enter(), await enter()];
    await expectRoute([host, guest], 'relay');
    const heard = record(guest.transport);
    for (let at = 0; at < 50; at++) host.transport.send(guest.id, new Uint8Array(16_384).fill(at), true);
    expect(host.transport.buffered(guest.id)).toBeGreaterThan(700_000);
    await host.leave();
    expect(heard.messages.map(({ bytes }) => bytes.at(-1))).toEqual([...Array(50).keys()]);
    expect(heard.events).toEqual([`gone ${host.id}`]);
    await guest.leave();
    await eventually(async () => expect(await server.metrics()).toContain('hitconfirm_relay_connections 0'));
  });
});

describe('the relay serves', () => {
  it('a duel, through a restart of the server, and says so everywhere', async () => {
    const { enter, server, startAgain } = await blockedRooms();
    const rooms = [await enter(), await enter()];
    const stages = [];
    const options = { disconnectTimeout: 20_000, onProgress: (stage) => stages.push(stage) };
    const matches = await Promise.all(rooms.map(async (room) => drive(await room.play(game, options))));
    await expectToPlayOn(matches);
    expect(stages.filter((stage) => stage === 'relayed')).toHaveLength(2);
    for (const { stats } of matches) expect(stats.peers).toMatchObject([{ route: 'relay', relayed: true }]);
    await server.close();
    await startAgain();
    await expectToPlayOn(matches);
  });

  it('a mesh in which only one player needs it, and a spectator', async () => {
    const { enter } = await blockedRooms();
    const [size, open] = [{ size: 3, spectators: 1 }, { wrtc: blockable(false) }];
    const rooms = [await enter(size, open), await enter(size, open), await enter(size)];
    const matches = await playAll(rooms);
    await expectToPlayOn(matches);
    expect(routesOf(rooms)).toEqual(['direct', 'relay', 'direct', 'relay', 'relay', 'relay']);
    const watching = drive(spectate({ game, room: await enter({ role: 'spectator' }) }));
    const { tick } = matches[0];
    await eventually(() => expect(watching.tick).toBeGreaterThan(tick + 30));
  });

  it('a player who reloads and rejoins', async () => {
    const WebSocket = watchedSockets();
    const { enter } = await blockedRooms();
    const rooms = [await enter(), await enter({}, { WebSocket })];
    const options = { rejoinTimeout: 30_000 };
    const [stays, unloaded] = await Promise.all(rooms.map(async (room) => drive(await room.play(game, options))));
    await expectToPlayOn([stays, unloaded]);
    WebSocket.prototype.send = () => {};
    for (const socket of WebSocket.made) socket.muted = true;
    const again = await enter({ token: rooms[1].token });
    const returned = drive(await again.play(game, { ...options, rejoin: unloaded.token }));
    await eventually(() => expect(returned.status).toBe('running'));
    await expectToPlayOn([stays, returned]);
  });

  it('quick match', async () => {
    const { quick, via, rtc } = await blockedRooms();
    const offers = [];
    const search = () => quick({ transport: via({ wrtc: rtc }), game, accept: (offer) => offers.push(offer) > 0 });
    await expectToPlayOn(await playAll(await Promise.all([search(), search()])));
    expect(offers.flatMap(({ opponents }) => opponents)).toMatchObject(
      Array(2).fill({ route: 'relay', relayed: true }),
    );
  });

  it('relayOnly with no TURN server, and shows the other side no address', async () => {
    const { enter, rtc } = await blockedRooms({ rtc: blockable(false) });
    const hidden = blockable(false);
    const rooms = [await enter({}, { wrtc: hidden, relayOnly: true }), await enter()];
    await expectToPlayOn(await playAll(rooms));
    expect(routesOf(rooms)).toEqual(['relay', 'relay']);
    expect([hidden.channels, rtc.connections.filter(({ remoteDescription }) => remoteDescription)]).toEqual([[], []]);
  });

  it.runIf(hasProgram('redis', 'a match through two relays'))('players on different processes', async () => {
    const { url: redis } = await startRedis();
    const [one, two] = [await blockedRooms({ redis }), await blockedRooms({ redis })];
    const rooms = [await one.enter(), await two.enter()];
    await expectToPlayOn(await playAll(rooms));
    expect(routesOf(rooms)).toEqual(['relay', 'relay']);
  });
});
