import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import wrtc from '@roamhq/wrtc';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { decode, encode } from '../../src/bytes/msgpack.js';
import { createRoom, joinRoom } from '../../src/index.js';
import { peerJs } from '../../src/peerjs.js';
import { realRooms, watchedSockets } from '../lobby/real-rooms.js';
import { hasProgram } from '../support/programs.js';
import { expectToPlayOn, playAll } from '../transport/matches.js';
import { eventually, record, watched } from '../transport/recorder.js';
import { startPeerServer, startTurn } from '../transport/servers.js';

const require = createRequire(import.meta.url);

/** WebRTC whose constructor throws for a configuration that `isRefused`. */
function refusing(isRefused) {
  class RTCPeerConnection extends wrtc.RTCPeerConnection {
    constructor(config) {
      if (isRefused(JSON.stringify(config))) throw new DOMException('Not in this browser', 'SyntaxError');
      super(config);
    }
  }
  return { ...wrtc, RTCPeerConnection };
}

/** Two members, of whom the first makes the offers. Each argument holds options for `simplePeer`. */
async function meet(serverOptions, first, second) {
  const { create, join, via } = await realRooms(serverOptions);
  const host = await create({ transport: via(first) });
  return [host, await join({ code: host.code, transport: via(second) })];
}

const routeOf = ([one, other]) => one.transport.route(other.id);

async function expectMatchOver(route, rooms) {
  await expectToPlayOn(await playAll(rooms));
  await eventually(() => expect(routeOf(rooms)).toBe(route));
}

it("links directly under webrtc-adapter's shim for Safari", async () => {
  const safari = { ...wrtc };
  require('webrtc-adapter/dist/safari/safari_shim.js').shimRTCIceServerUrls(safari);
  await expectMatchOver('direct', await meet({ relay: true }, { wrtc: safari }, { wrtc: safari }));
});

describe.each([
  ['missing', { wrtc: undefined }],
  ['missing, with relayOnly', { wrtc: undefined, relayOnly: true }],
  ['blocked', { wrtc: refusing(() => true) }],
])('where WebRTC is %s', (_, options) => {
  it.each([0, 1])('member %i plays over the relay, and its opponent stops trying WebRTC', async (at) => {
    const rtc = watched(wrtc);
    const ends = [{ wrtc: rtc }, { wrtc: rtc }].with(at, options);
    await expectMatchOver('relay', await meet({ relay: true }, ...ends));
    expect(rtc.connections.filter(({ signalingState }) => signalingState !== 'closed')).toEqual([]);
  });

  it('a server without the relay gives an error that names it', async () => {
    await expect(meet({}, options)).rejects.toMatchObject({
      code: 'unsupported',
      message: expect.stringContaining('--relay'),
    });
  });
});

describe('an ICE URL that the browser refuses', () => {
  const url = 'turn:127.0.0.1:3478?transport=tcp';
  const turn = { urls: [url], secret: 's' };
  const [noQuery, noTurn] = ['?', 'turn:'].map((part) => refusing((config) => config.includes(part)));

  it("is left out if it is the server's", async () => {
    await expectMatchOver('direct', await meet({ turn }, { wrtc: noTurn }, { wrtc: noQuery }));
  });

  it("loses its query if it is the game's", async () => {
    const iceServers = [{ urls: url, username: 'u', credential: 'c' }];
    await expectMatchOver('direct', await meet({}, { wrtc: noQuery, iceServers }));
  });

  it('is named when there is no route without it', async () => {
    const rooms = await meet({ turn }, { wrtc: noTurn, relayOnly: true });
    const [outcome] = await Promise.allSettled(rooms.map((room) => playAll([room])));
    expect(outcome.reason.message).toContain(`This browser refused ${url} (SyntaxError: Not in this browser)`);
  });
});

describe('with peerJs', () => {
  function inBrowser(rtc) {
    for (const [name, value] of Object.entries({ ...rtc, WebSocket }))
      if (/^(RTC|Web)/.test(name)) vi.stubGlobal(name, value);
    onTestFinished(() => vi.unstubAllGlobals());
  }

  it('blocked WebRTC gives an error that names the relay', async () => {
    inBrowser(refusing(() => true));
    await expect(createRoom({ transport: peerJs({ url: 'http://127.0.0.1:1' }) })).rejects.toMatchObject({
      code: 'unsupported',
      message: expect.stringContaining("the server's relay"),
    });
  });

  it('a shimmed Safari that refuses the query of a TURN URL links directly', async () => {
    const safari = refusing((config) => config?.includes('?'));
    require('webrtc-adapter/dist/safari/safari_shim.js').shimRTCIceServerUrls(safari);
    inBrowser(safari);
    const iceServers = [{ urls: 'turn:127.0.0.1:3478?transport=tcp', username: 'u', credential: 'c' }];
    const transport = peerJs({ url: (await startPeerServer()).url, iceServers });
    const rooms = [await createRoom({ transport, code: 'dojo' }), await joinRoom({ transport, code: 'dojo' })];
    for (const room of rooms) onTestFinished(room.leave);
    await expectMatchOver('direct', rooms);
  });
});

/** A player and a spectator who have talked. The spectator's page is told that it is a player, so it holds nothing back. */
async function watchedPlayer(serverOptions, spectatorOffers) {
  const { create, join, via } = await realRooms(serverOptions);
  const signals = [];
  class Lying extends watchedSockets() {
    emit(name, data, ...rest) {
      if (name !== 'message' || this.url.includes('relay')) return super.emit(name, data, ...rest);
      const message = decode(new Uint8Array(data));
      if (message.type === 'signal') signals.push(decode(message.data));
      for (const member of message.members ?? []) member.role = 'player';
      return super.emit(name, encode(message).slice().buffer, ...rest);
    }
  }
  const ways = [{}, { role: 'spectator', transport: via({ WebSocket: Lying }) }];
  if (spectatorOffers) ways.reverse();
  const host = await create({ spectators: 1, ...ways[0] });
  const rooms = [host, await join({ code: host.code, ...ways[1] })];
  const [player, spectator] = spectatorOffers ? rooms.toReversed() : rooms;
  await eventually(() => expect(host.members).toHaveLength(2));
  const heard = new Promise((resolve) => player.channel('chat', Boolean).onMessage(resolve));
  spectator.channel('chat', Boolean).send('hello');
  await heard;
  return { player, spectator, rooms, shown: () => new Set(JSON.stringify(signals).match(/ typ \w+/g)), signals };
}

it.each([false, true])('with the relay, a spectator is shown no candidate (it offers: %s)', async (offers) => {
  const { player, spectator, rooms, shown } = await watchedPlayer({ relay: true }, offers);
  await sleep(1500);
  expect([routeOf(rooms), shown()]).toEqual(['relay', new Set()]);
  await spectator.updateSelf({ role: 'player' });
  await eventually(() => expect(routeOf([player, spectator])).toBe('direct'));
});

it('with neither the relay nor TURN, a spectator links directly', async () => {
  expect((await watchedPlayer({}, false)).shown()).toContain(' typ host');
});

describe.runIf(hasProgram('turnserver', 'with coturn'))('with coturn', () => {
  const turnOf = ({ secret, iceServers }, more) => ({ turn: { urls: [iceServers[0].urls], secret, ...more } });

  it.each([false, true])("a spectator is shown only the TURN server's address (it offers: %s)", async (offers) => {
    const { player, spectator, shown, signals } = await watchedPlayer(turnOf(await startTurn()), offers);
    expect(shown()).toEqual(new Set([' typ relay']));
    expect(new Set(JSON.stringify(signals).match(/raddr \S+/g))).toEqual(new Set(['raddr 0.0.0.0']));
    await spectator.updateSelf({ role: 'player' });
    await eventually(() => expect(routeOf([player, spectator])).toBe('direct'));
  });

  it.each([0, 1])('renewed credentials reach the open link of member %i, and the match notices nothing', async (at) => {
    const rtc = watched(wrtc);
    const ends = [{}, {}].with(at, { wrtc: rtc, relayOnly: true });
    const rooms = await meet(turnOf(await startTurn(), { ttlSeconds: 6 }), ...ends);
    const matches = await playAll(rooms);
    const heard = rooms.map(({ transport }) => record(transport));
    const expiries = () =>
      rtc.connections
        .filter(({ signalingState }) => signalingState !== 'closed')
        .map(({ given }) => Number.parseInt(given.iceServers[0].username, 10) * 1000);
    const [first] = expiries();
    await vi.waitUntil(() => Date.now() > first + 1000, 30_000);
    await eventually(() => expect(expiries().map((expiry) => expiry > Date.now())).toEqual([true]));
    await expectToPlayOn(matches);
    expect([routeOf(rooms), ...heard.map(({ events }) => events)]).toEqual(['turn', [], []]);
  });
});
