import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { Acceptor } from '../../signaling/net/acceptor.js';
import { Budgets } from '../../signaling/net/budgets.js';
import { Connection } from '../../signaling/net/connection.js';
import { DEFAULT_LIMITS } from '../../signaling/net/limits.js';
import { connect, enter, serve } from './clients.js';

const properties = { text: 'x'.repeat(2000) };

/** Sends a message many times, and compares what the readers get in a second with the sender's default budget. */
async function expectWithinBudget(sender, message, readers, oneAnswerBytes) {
  let received = 0;
  for (const { socket } of readers) socket.on('message', ({ length }) => (received += length));
  const start = performance.now();
  for (let count = 0; count < 400; count++) sender.send(message);
  await expect.poll(() => received, { timeout: 10_000 }).toBeGreaterThan(100_000);
  await sleep(1000);
  const seconds = 4 + (performance.now() - start) / 1000;
  expect(received).toBeLessThan(seconds * DEFAULT_LIMITS.bytesPerSecond + oneAnswerBytes);
  expect(sender.socket.readyState).toBe(WebSocket.OPEN);
}

describe('under the default limits, one budget in bytes holds', () => {
  it('signals', async () => {
    const server = await serve();
    const [ann, bob] = [await enter(server), await enter(server)];
    await expectWithinBudget(ann, { type: 'signal', to: bob.id, data: new Uint8Array(16_000) }, [bob], 16_000);
  });

  it('lists of rooms', async () => {
    const server = await serve();
    for (let at = 0; at < 50; at++) await enter(server, { code: `${at}`, public: true, roomProperties: properties });
    const browser = await connect(server);
    await expectWithinBudget(browser, { type: 'list', ref: 1, limit: 50 }, [browser], 110_000);
  });

  it('changes that go to a whole room', async () => {
    const server = await serve();
    const members = [await enter(server, { size: 8, properties })];
    while (members.length < 8) members.push(await enter(server));
    await expectWithinBudget(members[0], { type: 'set-member', ref: 1, ready: true }, members, 20_000);
  });

  it('ICE servers', async () => {
    const server = { urls: 'turn:127.0.0.1', username: 'u'.repeat(500), credential: 'c'.repeat(500) };
    const client = await connect(await serve({ iceServers: () => Array(16).fill(server) }));
    await expectWithinBudget(client, { type: 'ice' }, [client], 17_000);
  });
});

it('a crowded address gets its rate and no more, and a modest member there never waits', () => {
  const budgets = new Budgets({ member: 640_000, address: 2_000_000, burstSeconds: 1 });
  const share = Object.assign(budgets.shareOf('home'), { members: 21 });
  const flooders = Array.from({ length: 20 }, () => ({ own: budgets.fresh('member'), readAt: 0 }));
  const modest = budgets.fresh('member');
  let carried = 0;
  for (let now = 0; now < 60_000; now += 10) {
    for (const flooder of flooders.filter(({ readAt }) => readAt <= now)) {
      flooder.readAt = now + budgets.spend(now, 16_000, flooder.own, share);
      carried += 16_000;
    }
    expect(budgets.spend(now, 200, modest, share)).toBe(0);
  }
  expect(carried / 60).toBeGreaterThan(1_800_000);
  expect(carried / 60).toBeLessThan(2_200_000);
  expect(share.bytes.borrow(60_000, 0)).toBeLessThanOrEqual(2000);
});

it('connecting anew is no way out of debt', async () => {
  const server = await serve({ limits: { bytesPerSecond: 10_000, bytesPerAddress: 10_000 } });
  const start = performance.now();
  const [ann, bob] = [await enter(server), await enter(server)];
  for (let count = 0; count < 2; count++) ann.send({ type: 'signal', to: bob.id, data: new Uint8Array(15_000) });
  await bob.next('signal');
  await bob.next('signal');
  await enter(server, { code: 'other' });
  expect(performance.now() - start).toBeGreaterThan(1500);
});

it.each([
  ['connections', 'server-full'],
  ['connectionsPerAddress', 'too-many-connections'],
])('a seat has one socket past the limit %s', async (limit, code) => {
  const bytes = { member: 1000, address: 1000, burstSeconds: 1 };
  const rules = { Client: Connection, maxMessageBytes: 100, loginMs: 10_000, bytes };
  const endpoint = {
    opened: (client) => client.send('in'),
    refused: () => 1013,
    gone() {},
    reservedSeat: async ({ url }) => (url === '/secret' ? 'seat' : undefined),
  };
  const acceptor = new Acceptor('', { ...DEFAULT_LIMITS, [limit]: 1 }, rules, endpoint);
  const http = createServer().on('upgrade', (...upgrade) => acceptor.upgrade(...upgrade, 'home'));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => Promise.all([http.close(), acceptor.close()]));
  function dial(path) {
    const socket = new WebSocket(`ws://127.0.0.1:${http.address().port}${path}`);
    onTestFinished(() => socket.terminate());
    return { admitted: once(socket, 'message'), closed: once(socket, 'close').then(([, reason]) => `${reason}`) };
  }
  await dial('/').admitted;
  expect(await dial('/guess').closed).toBe(code);
  const seated = dial('/secret');
  await seated.admitted;
  await Promise.all([dial('/secret').admitted, seated.closed]);
  await expect.poll(() => acceptor.open.size).toBe(2);
});

it('a client that has said "pong" must answer by itself, and any other may leave that to its WebSocket', async () => {
  const server = await serve({ limits: { heartbeatMs: 300 } });
  const [frozen, plain] = [await enter(server), await enter(server)];
  frozen.send({ type: 'pong' });
  expect((await plain.next('member')).member).toMatchObject({ id: frozen.id, away: true });
  expect((await plain.ask({ type: 'ping' })).type).toBe('pong');
});
