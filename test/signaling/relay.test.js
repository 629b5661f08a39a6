import { on, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { readRelayLogin } from '../../signaling/relay/relay.js';
import { encode } from '../../src/bytes/msgpack.js';
import { DATAGRAM, MAX_FRAME_BYTES, readFrame, relayUrl, writeFrame } from '../../src/wire/relay.js';
import { hasProgram } from '../support/programs.js';
import { enter, serve } from './clients.js';
import { startRedis } from './redis.js';

const ORDERED = 1;
const FUZZ = { seed: 12, numRuns: Number(process.env.FUZZ_RUNS ?? 200) };
const soon = (read) => expect.poll(read, { timeout: 10_000 });
const seatOf = ({ room, token }) => ({ game: 'brawl', gameVersion: '1', code: room.code, token });

async function open(server) {
  const socket = new WebSocket(relayUrl(server.url));
  const inbox = on(socket, 'message');
  const closed = new Promise((resolve) => socket.on('close', (status, reason) => resolve(`${status} ${reason}`)));
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  return { socket, closed, inbox };
}

/** The member's connection to the relay. `next` gives the sender and the text of the next frame. */
async function attach(server, member) {
  const { socket, closed, inbox } = await open(server);
  socket.send(encode(seatOf(member)));
  expect((await inbox.next()).value[0]).toHaveLength(0);
  const send = (to, payload, kind = ORDERED) =>
    socket.send(writeFrame({ member: to.id, kind, payload: Buffer.from(payload) }));
  const next = async () => {
    const { member: from, payload } = readFrame((await inbox.next()).value[0]);
    return [from, payload.toString()];
  };
  return { id: member.id, member, socket, closed, send, next };
}

async function refusal(server, first) {
  const { socket, closed } = await open(server);
  socket.send(first);
  return closed;
}

const join = async (server, fields) => attach(server, await enter(server, fields));
const metric = async (server, name) =>
  Number(new RegExp(`^hitconfirm_relay_${name} (\\d+)`, 'm').exec(await server.metrics())[1]);

/** Sends until something arrives, since frames are dropped while Redis is away. */
async function expectToReach(from, to) {
  const timer = setInterval(() => from.send(to, 'hello'), 20);
  expect(await to.next().finally(() => clearInterval(timer))).toEqual([from.id, 'hello']);
  from.send(to, 'last');
  while ((await to.next())[1] !== 'last');
}

function relayContract(start) {
  it('carries frames in order between members of one room, under the true name of their sender', async () => {
    const [one, two] = await start();
    const [ann, bob, eve] = [await join(one), await join(two), await join(one, { code: 'elsewhere' })];
    await expectToReach(ann, bob);
    eve.send(bob, 'from another room');
    eve.send(eve, 'echo');
    expect(await eve.next()).toEqual([eve.id, 'echo']);
    for (let at = 0; at < 100; at++) ann.send(bob, `${at}`);
    for (let at = 0; at < 100; at++) expect(await bob.next()).toEqual([ann.id, `${at}`]);
  });

  it("closes a member's older socket, and delivers to the newer", async () => {
    const [one, two] = await start();
    const [ann, bob] = [await join(one), await join(one)];
    await expectToReach(ann, bob);
    const again = await attach(two, bob.member);
    await bob.closed;
    await expectToReach(ann, again);
  });

  it('lets go of a member who has been kicked, and does not take it back', async () => {
    const [one, two] = await start();
    const [ann, bob] = [await join(one), await join(two)];
    await ann.member.ask({ type: 'kick', id: bob.id });
    expect(await refusal(two, encode(seatOf(bob.member)))).toBe('1008 seat-lost');
    expect(await bob.closed).toBe('1008 seat-lost');
    expect(ann.socket.readyState).toBe(WebSocket.OPEN);
  });
}

describe('the parsers', () => {
  it('read back any frame, and take any bytes', () => {
    const frames = fc.record({
      member: fc.stringMatching(/^[0-9a-z]{9}$/),
      kind: fc.nat(255),
      payload: fc.uint8Array(),
    });
    fc.assert(
      fc.property(frames, (frame) => void expect(readFrame(writeFrame(frame))).toEqual(frame)),
      FUZZ,
    );
    const takes = (bytes) => {
      expect(readFrame(bytes) === undefined).toBe(bytes.length < 10);
      expect(readRelayLogin(bytes)).toBeUndefined();
    };
    fc.assert(fc.property(fc.uint8Array({ maxLength: 40 }), takes), FUZZ);
  });

  it('give a whole seat or none, however one is damaged', () => {
    const good = encode({ game: 'brawl', gameVersion: '1', code: 'dojo', token: 'secret' });
    const survives = (at, byte) => {
      const seat = readRelayLogin(good.with(at, byte));
      if (seat) expect(Object.values(seat).map((value) => typeof value)).toEqual(Array(4).fill('string'));
    };
    fc.assert(fc.property(fc.nat(good.length - 1), fc.nat(255), survives), FUZZ);
  });
});

describe('in one process', () => {
  relayContract(async () => Array(2).fill(await serve({ relay: true })));

  it('is off unless asked for, and clients are told which', async () => {
    for (const relay of [undefined, true]) {
      const server = await serve({ relay });
      const socket = new WebSocket(server.url);
      socket.on('open', () => socket.send(encode({ type: 'hello', version: 1, game: '', gameVersion: '' })));
      expect((await once(socket, 'message'))[0].includes(Buffer.from('relay\xc3', 'latin1'))).toBe(Boolean(relay));
      expect((await server.metrics()).includes('hitconfirm_relay')).toBe(Boolean(relay));
    }
    await expect(serve({ relay: 'yes' })).rejects.toThrow('relay must be true or false');
  });

  it('gives one answer to a wrong room, game or token', async () => {
    const server = await serve({ relay: true });
    const seat = seatOf(await enter(server));
    for (const wrong of [{ code: 'other' }, { gameVersion: '2' }, { token: 'guess' }]) {
      expect(await refusal(server, encode({ ...seat, ...wrong }))).toBe('1008 seat-lost');
    }
  });

  it('refuses text, nonsense, frames that are too short or too long, and silence', async () => {
    const server = await serve({ relay: true });
    const silent = await open(server);
    expect(await refusal(server, 'hello')).toBe('1008 malformed');
    expect(await refusal(server, encode({ code: 7 }))).toBe('1008 malformed');
    const member = await enter(server);
    for (const [length, answer] of [
      [9, '1008 malformed'],
      [MAX_FRAME_BYTES + 1, '1009 '],
    ]) {
      const { socket, closed } = await attach(server, member);
      socket.send(new Uint8Array(length));
      expect(await closed).toBe(answer);
    }
    expect(await silent.closed).toBe('1008 timeout');
  });

  it('goes on serving others whatever a member sends', async () => {
    const server = await serve({ relay: true });
    const [ann, bob, eve] = [await join(server), await join(server), await join(server, { code: 'elsewhere' })];
    const noise = fc.sample(fc.uint8Array({ minLength: 10, maxLength: 300 }), FUZZ);
    for (const bytes of noise) eve.socket.send(bytes);
    await soon(() => metric(server, 'dropped_total')).toBe(noise.length);
    await expectToReach(ann, bob);
    expect(server.logged.filter(({ level }) => level !== 'info')).toEqual([]);
  });

  it('holds a limited number of members', async () => {
    const server = await serve({ relay: true, limits: { relayConnections: 1 } });
    const [ann, bob] = [await join(server), await enter(server)];
    expect(await refusal(server, encode(seatOf(bob)))).toBe('1013 server-full');
    (await attach(server, ann.member)).socket.close();
    await soon(() => metric(server, 'connections')).toBe(0);
    await attach(server, bob);
  });

  it.each(['relayBytesPerSecond', 'relayBytesPerAddress'])('slows a sender to %s, and loses nothing', async (limit) => {
    const server = await serve({ relay: true, limits: { [limit]: 200_000 } });
    const [ann, bob] = [await join(server), await join(server)];
    const start = performance.now();
    for (let at = 0; at < 40; at++) ann.send(bob, `${at}`.padEnd(15_000));
    for (let at = 0; at < 40; at++) expect(Number((await bob.next())[1])).toBe(at);
    // 200 kB go at once, and two reads of up to 64 kB are paid for afterwards. The rest take their time.
    expect(performance.now() - start).toBeGreaterThan((600 - 200 - 2 * 65.6) * 5);
    expect(await metric(server, 'throttled_total')).toBeGreaterThan(0);
  });

  it('does not charge an address for a socket that has shown no seat', async () => {
    const server = await serve({ relay: true, limits: { relayBytesPerSecond: 2 ** 30, relayBytesPerAddress: 10_000 } });
    const [ann, bob, stranger] = [await join(server), await join(server), await open(server)];
    for (let count = 0; count < 10_000; count++) stranger.socket.ping(Buffer.alloc(125));
    await stranger.closed;
    await expectToReach(ann, bob);
    expect(await metric(server, 'throttled_total')).toBe(0);
  });

  it('drops what a stalled reader cannot take, datagrams first, and holds up nobody else', async () => {
    const limits = { relayBytesPerSecond: 2 ** 30, relayBytesPerAddress: 2 ** 30 };
    const server = await serve({ relay: true, limits });
    const room = { size: 3 };
    const [ann, bob, cat] = [await join(server, room), await join(server, room), await join(server, room)];
    const dropsAfter = async (count, kind) => {
      const before = await metric(server, 'dropped_total');
      for (let at = 0; at < count; at++) ann.send(bob, 'x'.repeat(16_000), kind);
      await expectToReach(ann, cat);
      return (await metric(server, 'dropped_total')) - before;
    };
    bob.socket.pause();
    // The system's buffers take some megabytes, and grow for a moment.
    for (let round = 0; round < 100 && (await dropsAfter(100, DATAGRAM)) < 100; round++) await sleep(20);
    expect(await dropsAfter(10, DATAGRAM)).toBe(10);
    expect(await dropsAfter(10, ORDERED)).toBe(0);
    expect(await dropsAfter(100, ORDERED)).toBeGreaterThan(80);
  });
});

describe.runIf(hasProgram('redis', 'the relay through Redis'))('through Redis', () => {
  const startTwo = async (redis) => Promise.all([0, 1].map(() => serve({ relay: true, redis: redis.url })));
  relayContract(async () => startTwo(await startRedis()));

  it('carries on after Redis has been away', async () => {
    const redis = await startRedis();
    const servers = await startTwo(redis);
    const [ann, bob] = [await join(servers[0]), await join(servers[1])];
    redis.child.kill('SIGSTOP');
    await soon(() => servers.map(({ healthy }) => healthy)).toEqual([false, false]);
    redis.child.kill('SIGCONT');
    await expectToReach(ann, bob);
  });
});
