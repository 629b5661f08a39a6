import { setTimeout as sleep } from 'node:timers/promises';
import wrtc from '@roamhq/wrtc';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { startSignalingServer } from '../../signaling/index.js';
import { createRoom, joinRoom, listRooms, quickMatch, spectate } from '../../src/index.js';
import { peerJs } from '../../src/peerjs.js';
import { playRanked } from '../../src/ranked.js';
import { simplePeer } from '../../src/simple-peer.js';
import { hasProgram } from '../support/programs.js';
import { drive, expectToPlayOn, game, playAll } from '../transport/matches.js';
import { silence } from '../transport/meshes.js';
import { eventually, record, watched } from '../transport/recorder.js';
import { startPeerServer, startTurn } from '../transport/servers.js';

let rtc;
let sockets;

/** As in a browser, an error that nobody listens for is not thrown. */
class BrowserSocket extends WebSocket {
  constructor(url) {
    super(url);
    sockets.push(this);
    this.on('error', () => {});
  }
}

beforeEach(() => {
  rtc = watched(wrtc);
  sockets = [];
  for (const name of ['RTCPeerConnection', 'RTCSessionDescription', 'RTCIceCandidate']) vi.stubGlobal(name, rtc[name]);
  vi.stubGlobal('WebSocket', BrowserSocket);
});

async function startOwnServer() {
  const server = await startSignalingServer({ port: 0 });
  onTestFinished(() => server.close());
  return server;
}

async function roomsOn(connector, startServer, options) {
  const server = await startServer();
  const transport = connector({ url: server.url, ...options });
  const tidy = (enter) => async (more) => {
    const room = await enter({ transport, ...more });
    onTestFinished(() => room.leave());
    return room;
  };
  const [create, join] = [tidy(createRoom), tidy(joinRoom)];
  const pair = async () => {
    const host = await create();
    return [host, await join({ code: host.code })];
  };
  return { server, transport, create, join, pair };
}

/** Slowly, since each try holds a PeerJS room's id for a moment, while its next host wants it. */
const patiently = async (attempt) => {
  await sleep(300);
  return vi.waitFor(attempt, { timeout: 30_000, interval: 700 });
};

const closeConnections = () => {
  for (const connection of [...rtc.connections]) connection.close();
};

describe.each([
  ['simplePeer', simplePeer, startOwnServer],
  ['peerJs', peerJs, startPeerServer],
])('%s', (name, connector, startServer) => {
  const rooms = (options) => roomsOn(connector, startServer, options);

  it('carries a channel from the first moment and through new connections, beside a match of two among three', async () => {
    const { create, join } = await rooms();
    const host = await create({ size: 4 });
    const chat = (room) => room.channel('chat', Number.isInteger);
    const [guest, last] = [await join({ code: host.code }), await join({ code: host.code })];
    const numbers = Array.from({ length: 90 }, (_, number) => number);
    for (const number of numbers.slice(0, 30)) chat(last).send(number);
    const heard = [host, guest].map((room) => {
      const list = [];
      chat(room).onMessage((number) => list.push(number));
      return list;
    });
    await eventually(() => expect(heard.flat()).toHaveLength(60));
    for (const number of numbers.slice(30, 60)) chat(last).send(number);
    closeConnections();
    for (const number of numbers.slice(60)) chat(last).send(number);
    await eventually(() => expect(heard).toEqual([numbers, numbers]));
    const peers = [guest.id, last.id];
    const matches = await Promise.all([guest, last].map((room) => room.play(game, { peers })));
    await expectToPlayOn([...matches, spectate({ game, room: host, peers })].map(drive));
  });

  it('finds a room by its code however it is typed, and refuses clearly', async () => {
    const { create, join } = await rooms();
    const host = await create();
    expect(host.code).toMatch(/^\w{5}-\w{5}$/);
    await expect(join({ code: 'nowhere' })).rejects.toMatchObject({ code: 'room-not-found' });
    await expect(create({ code: host.code })).rejects.toMatchObject({ code: 'room-exists' });
    const guest = await join({ code: host.code.toLowerCase().replace('-', ' '), size: 5 });
    expect([guest.code, guest.size, [...guest.peers].sort()]).toEqual([host.code, 2, [host.id, guest.id].sort()]);
    await expect(join({ code: host.code })).rejects.toMatchObject({ code: 'room-full' });
  });

  it('keeps games apart under one code', async () => {
    const { create, join } = await rooms();
    await create({ code: 'dojo', game });
    const code = name === 'peerJs' ? 'room-not-found' : 'game-version';
    await expect(join({ code: 'dojo' })).rejects.toMatchObject({ code });
    expect((await join({ code: 'dojo', game })).peers).toHaveLength(2);
  });

  it('says when the server is not there', async () => {
    const { server, create } = await rooms();
    await server.close();
    await expect(create()).rejects.toMatchObject({ code: 'signaling-unreachable' });
  });

  it('never retransmits datagrams, and delivers reliable messages in order before it leaves', async () => {
    const [host, guest] = await (await rooms()).pair();
    for (const match of await playAll([host, guest])) match.close();
    const heard = record(guest.transport);
    const inputs = rtc.channels.filter(({ label, readyState }) => label === 'inputs' && readyState === 'open');
    expect(inputs.map(({ ordered, maxRetransmits }) => [ordered, maxRetransmits])).toEqual(Array(2).fill([false, 0]));
    const onInputs = [];
    for (const channel of inputs) channel.addEventListener('message', ({ data }) => onInputs.push(data.byteLength));
    host.transport.send(guest.id, new Uint8Array(999), false);
    await eventually(() => expect(onInputs).toContain(999));
    for (let at = 0; at < 50; at++) host.transport.send(guest.id, new Uint8Array(16_000).fill(at), true);
    await host.leave();
    const long = heard.messages.filter(({ bytes }) => bytes.length === 16_000);
    expect(long.map(({ from, bytes }) => [from, bytes[0]])).toEqual(
      Array.from({ length: 50 }, (_, at) => [host.id, at]),
    );
    await eventually(() => expect(heard.events.at(-1)).toBe(`gone ${host.id}`));
    for (const { given } of rtc.connections.slice(-2)) expect(given.iceServers).toEqual([]);
  });

  it('refuses a message over 16 KiB at once, and goes on to deliver one of just that size', async () => {
    const [host, guest] = await (await rooms()).pair();
    const heard = record(guest.transport);
    const tooLong = expect.objectContaining({ code: 'invalid-option', message: expect.stringContaining('not 16385') });
    for (const reliable of [true, false]) {
      expect(() => host.transport.send(guest.id, new Uint8Array(16_385), reliable)).toThrow(tooLong);
    }
    guest.transport.send(host.id, new Uint8Array(16_384), true);
    const atHost = record(host.transport);
    await eventually(() => expect(atHost.messages.map(({ bytes }) => bytes.length)).toEqual([16_384]));
    expect(heard.messages).toEqual([]);
  });

  it('seats eight of nine who come at once, and they play', async () => {
    const { join } = await rooms();
    const tries = await Promise.allSettled(Array.from({ length: 9 }, () => join({ code: 'x', create: true, size: 8 })));
    expect(tries.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['room-full']);
    await expectToPlayOn(await playAll(tries.flatMap(({ value }) => value ?? [])));
  });

  it('outlives its creator, whose seat the next guest takes', async () => {
    const { pair, join } = await rooms();
    const [host, guest] = await pair();
    const matches = await playAll([host, guest]);
    await expectToPlayOn(matches);
    await host.leave();
    await eventually(() => expect([matches[1].result?.reason, guest.peers]).toEqual(['forfeit', [guest.id]]));
    const next = await patiently(() => join({ code: host.code }));
    await expectToPlayOn(await playAll([guest, next]));
  });

  it('keeps a match going when its connection is closed, when its route dies, and when the server stops', async () => {
    const { server, pair } = await rooms();
    const matches = await playAll(await pair());
    for (const mishap of [() => {}, closeConnections, () => silence(rtc), () => server.close()]) {
      await mishap();
      await expectToPlayOn(matches);
    }
  });

  it.runIf(hasProgram('turnserver', `${name} relay-only`))('plays relay-only through coturn', async () => {
    const { iceServers } = await startTurn();
    const [host, guest] = await (await rooms({ iceServers, relayOnly: true })).pair();
    await expectToPlayOn(await playAll([host, guest]));
    await eventually(() => expect(host.transport.relayed(guest.id)).toBe(true));
  });
});

describe('peerJs alone', () => {
  const rooms = (options) => roomsOn(peerJs, startPeerServer, options);

  it.each([
    [{ url: undefined }, 'url'],
    [{ url: 'ftp://127.0.0.1' }, 'url'],
    [{ host: '127.0.0.1' }, 'host'],
    [{ relayOnly: true }, 'TURN'],
    [{ iceServers: [{ urls: 'nonsense' }] }, 'iceServers'],
  ])('refuses %j', async (options, word) => {
    const { create } = await rooms(options);
    await expect(create()).rejects.toMatchObject({ code: 'invalid-option', message: expect.stringContaining(word) });
  });

  it('has no ranked matches', async () => {
    const room = await (await rooms()).create();
    await expect(playRanked(room, game)).rejects.toMatchObject({ code: 'unsupported' });
  });

  it('names a wrong key', async () => {
    await expect((await rooms({ key: 'wrong' })).create()).rejects.toThrow(/key/i);
  });

  it('names TURN when there is no route to the room', async () => {
    const { pair } = await rooms();
    rtc.RTCPeerConnection.prototype.addIceCandidate = async () => {};
    await expect(pair()).rejects.toMatchObject({ code: 'connection-failed', message: expect.stringContaining('TURN') });
  });

  it("seats a guest though the keeper's first answer is lost, as Chromium now and then loses it", async () => {
    const { pair } = await rooms();
    const { send } = wrtc.RTCDataChannel.prototype;
    let answers = 0;
    const spy = vi.spyOn(wrtc.RTCDataChannel.prototype, 'send').mockImplementation(function (data) {
      if (!this.label.startsWith('dc_') || answers++) send.call(this, data);
    });
    onTestFinished(() => spy.mockRestore());
    await expectToPlayOn(await playAll(await pair()));
    expect(answers).toBeGreaterThan(1);
  });

  it('keeps a match going when a change of network silences the sockets and the route', async () => {
    const { server, pair } = await rooms();
    const matches = await playAll(await pair());
    await expectToPlayOn(matches);
    server.muteClients();
    silence(rtc);
    await expectToPlayOn(matches);
  });

  it('says what needs a hitconfirm server', async () => {
    const { transport, create } = await rooms();
    const refusal = { code: 'unsupported', message: expect.stringContaining('server') };
    await expect(listRooms({ transport, game })).rejects.toMatchObject(refusal);
    await expect(quickMatch({ transport, game })).rejects.toMatchObject(refusal);
    await expect(create({ password: 'secret' })).rejects.toMatchObject(refusal);
  });

  it('frees the seat and the room id of a creator who vanishes', async () => {
    const { pair, join } = await rooms();
    const [host, guest] = await pair();
    await eventually(() => expect(host.transport.relayed(guest.id)).toBe(false));
    // The host's two sockets were the first to open. It can open no more.
    vi.stubGlobal(
      'WebSocket',
      class extends BrowserSocket {
        constructor(url) {
          super(sockets.slice(0, 2).some((old) => old.url === url) ? url.replace('key=peerjs', 'key=none') : url);
        }
      },
    );
    for (const socket of sockets.slice(0, 2)) socket.terminate();
    closeConnections();
    await eventually(() => expect(guest.peers).toEqual([guest.id]));
    await expectToPlayOn(await playAll([guest, await patiently(() => join({ code: host.code }))]));
  });

  it('keeps a match going when the sockets and the connection are cut together', async () => {
    const { server, pair } = await rooms();
    const matches = await playAll(await pair());
    await expectToPlayOn(matches);
    server.dropClients();
    closeConnections();
    await expectToPlayOn(matches);
  });
});
