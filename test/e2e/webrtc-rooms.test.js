import { execFile } from 'node:child_process';
import { getEventListeners, once } from 'node:events';
import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import wrtc from '@roamhq/wrtc';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { decode, encode } from '../../src/bytes/msgpack.js';
import { realRooms, watchedSockets } from '../lobby/real-rooms.js';
import { bundleForNode } from '../signaling/bundle-for-node.js';
import { eventually, record } from '../transport/recorder.js';

const failure = (code, text) => ({ name: 'HitconfirmError', code, message: expect.stringContaining(text) });

async function otherServer(onConnection) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', onConnection);
  onTestFinished(() => server.close());
  await once(server, 'listening');
  return { url: `ws://127.0.0.1:${server.address().port}`, clients: server.clients };
}

async function linkedRooms({ create, join }, guestOptions) {
  const host = await create();
  const hostHeard = record(host.transport);
  const guest = await join({ code: host.code.toLowerCase().replace('-', ' '), ...guestOptions });
  const guestHeard = record(guest.transport);
  await eventually(() => expect([hostHeard.events.length, guestHeard.events.length]).toEqual([1, 1]));
  return { host, guest, hostHeard, guestHeard };
}

describe('a room', () => {
  it('links eight peers who all run the same line, each to each', async () => {
    const { join } = await realRooms();
    const members = await Promise.all(
      Array.from({ length: 8 }, async () => {
        const room = await join({ code: 'dojo', create: true, size: 8 });
        return { room, ...record(room.transport) };
      }),
    );
    await eventually(() => expect(members.map(({ events }) => events.length)).toEqual(Array(8).fill(7)));
    const ids = members.map(({ room }) => room.id).sort();
    for (const { room } of members) {
      expect(room).toMatchObject({ code: 'dojo', size: 8, peers: ids });
      for (const id of ids) room.transport.send(id, encode([room.id, id]), true);
    }
    for (const { room, messages } of members) {
      await eventually(() => expect(messages).toHaveLength(7));
      for (const { from, bytes } of messages) expect(decode(bytes)).toEqual([from, room.id]);
    }
  });

  it('delivers a last message on leaving, and frees the seat', async () => {
    const rooms = await realRooms();
    const { host, guest, hostHeard } = await linkedRooms(rooms);
    guest.transport.send(host.id, Uint8Array.of(42), true);
    await guest.leave();
    expect(hostHeard.messages).toMatchObject([{ bytes: Uint8Array.of(42) }]);
    expect(hostHeard.events).toEqual([`added ${guest.id}`, `gone ${guest.id}`]);
    await eventually(() => expect(host.peers).toEqual([host.id]));
    const next = await rooms.join({ code: host.code });
    await eventually(() => expect(hostHeard.events.at(-1)).toBe(`added ${next.id}`));
  });

  it.each(['the server stops', 'one member loses the server'])('keeps its links when %s', async (what) => {
    const rooms = await realRooms();
    const Sockets = watchedSockets();
    const { host, guest, hostHeard } = await linkedRooms(rooms, { transport: rooms.via({ WebSocket: Sockets }) });
    const closed = once(Sockets.made[0], 'close');
    if (what === 'the server stops') await rooms.server.close();
    else Sockets.made[0].terminate();
    await closed;
    for (let count = 1; count <= 20; count++) {
      guest.transport.send(host.id, Uint8Array.of(count), true);
      await eventually(() => expect(hostHeard.messages).toHaveLength(count));
    }
    expect(hostHeard.events).toEqual([`added ${guest.id}`]);
    await eventually(() => expect([host.peers, guest.peers]).toEqual(Array(2).fill([host.id, guest.id])));
  });

  it('leaves nothing behind that keeps a process alive', async () => {
    const script = await bundleForNode('test/lobby/join-and-leave.js');
    onTestFinished(() => rm(dirname(script), { recursive: true }));
    const { stdout } = await promisify(execFile)(process.execPath, [script], { timeout: 60_000 });
    expect(JSON.parse(stdout)).toEqual([]);
  });
});

describe('entering fails clearly for', () => {
  it('a full room, a wrong code and a taken code', async () => {
    const { create, join } = await realRooms();
    await create({ code: 'dojo' });
    await join({ code: 'dojo' });
    await expect(join({ code: 'dojo' })).rejects.toMatchObject({ code: 'room-full' });
    await expect(join({ code: 'dojp' })).rejects.toMatchObject(failure('room-not-found', 'dojp'));
    await expect(create({ code: 'dojo' })).rejects.toMatchObject(failure('room-exists', '"dojo"'));
  });

  it('an unreachable server, without showing a secret in its address', async () => {
    const { server, create, via } = await realRooms();
    await server.close();
    const error = await create({ transport: via({ url: `${server.url}/?key=secret` }) }).catch((thrown) => thrown);
    expect(error).toMatchObject(failure('signaling-unreachable', `ws://127.0.0.1:${server.port}`));
    expect(error.message).not.toContain('secret');
  });

  it('another signaling version', async () => {
    const { create, via } = await realRooms();
    class Newer extends WebSocket {
      send(bytes) {
        super.send(encode({ ...decode(bytes), version: 2 }));
      }
    }
    await expect(create({ transport: via({ WebSocket: Newer }) })).rejects.toMatchObject(
      failure('signaling-version', 'the server speaks 1 and the client 2'),
    );
  });

  it.each([
    ['malformed', (socket) => socket.send('hello')],
    ['signaling-lost', (socket) => socket.close()],
    ['timeout', () => {}],
  ])('a server of another kind: %s', async (code, behave) => {
    const { create, via } = await realRooms();
    const { url, clients } = await otherServer(behave);
    const entering = create({ transport: via({ url }), timeout: code === 'timeout' ? 200 : undefined });
    await expect(entering).rejects.toMatchObject(failure(code, 'signaling server'));
    await eventually(() => expect(clients.size).toBe(0));
  });

  it('an abort, before or during the wait, but not after it', async () => {
    const { create, via } = await realRooms();
    const Sockets = watchedSockets();
    const transport = via({ WebSocket: Sockets });
    const controller = new AbortController();
    const { signal } = controller;
    await create({ transport, signal });
    expect(getEventListeners(signal, 'abort')).toEqual([]);
    const during = create({ transport, signal });
    controller.abort('cancelled');
    await expect(during).rejects.toMatchObject({ code: 'aborted', cause: 'cancelled' });
    await expect(create({ transport, signal })).rejects.toMatchObject({ code: 'aborted' });
    await eventually(() => expect(Sockets.made.map((made) => made.readyState)).toEqual([1, 3]));
  });

  it('bad options', async () => {
    const { create, join, via } = await realRooms();
    vi.stubGlobal('WebSocket', undefined);
    onTestFinished(vi.unstubAllGlobals);
    const cases = [
      [{ size: 9 }, 'invalid-option', 'size'],
      [{ sise: 2 }, 'invalid-option', '"sise"'],
      [{ game: 'brawl' }, 'invalid-option', 'game'],
      [{ role: 'referee' }, 'invalid-option', 'role'],
      [{ password: '' }, 'invalid-option', 'password'],
      [{ properties: { pick: [1] } }, 'invalid-option', 'properties.pick'],
      [{ properties: { essay: 'a'.repeat(3000) } }, 'properties-too-large', '2048'],
      [{ transport: via({ relayOnly: true }) }, 'no-relay', 'TURN'],
      [{ timeout: -1 }, 'invalid-option', 'timeout'],
      [{ transport: wrtc }, 'invalid-option', 'simplePeer({ url })'],
      [{ transport: via({ url: 'localhost:8080' }) }, 'invalid-option', 'url'],
      [{ transport: via({ url: undefined }) }, 'invalid-option', 'url'],
      [{ transport: via({ iceServers: [{ urls: 'nonsense' }] }) }, 'invalid-option', 'iceServers'],
      [{ transport: via({ wrtc: undefined }) }, 'unsupported', '@roamhq/wrtc'],
      [{ transport: via({ WebSocket: undefined }) }, 'unsupported', '"ws"'],
      [{ code: ' - ' }, 'invalid-code', '" - "'],
    ];
    for (const [options, code, text] of cases) await expect(create(options)).rejects.toMatchObject(failure(code, text));
    await expect(join({})).rejects.toMatchObject(failure('invalid-code', 'undefined'));
  });
});
