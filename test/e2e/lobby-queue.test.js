// The winner-stays queue through outages, as the guide has it and as the demo has it.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import * as demo from '../../examples/demo/lobby-queue.js';
import { startSignalingServer } from '../../signaling/index.js';
import { defineGame, joinRoom, spectate } from '../../src/index.js';
import { simplePeer } from '../../src/simple-peer.js';
import { runExample } from '../docs/example.js';
import { freePort } from '../support/ports.js';
import { game as anySize } from '../transport/matches.js';

const game = defineGame({ ...anySize, players: 2 });
const eventually = (assertion) => vi.waitFor(assertion, { timeout: 25_000, interval: 20 });

const demoQueue = {
  queueOf: demo.queueOf,
  winnerStays(room, _, show, options) {
    async function takeTurn({ peers }, signal) {
      if (peers.length < 2) return;
      const isPlayer = peers.includes(room.id);
      const match = isPlayer
        ? await room.play(game, { ...options, peers, signal }).catch(() => {})
        : spectate({ game, room, peers });
      if (!match) return;
      signal.addEventListener('abort', () => match.close());
      show(match);
      const { majority, winners } = await new Promise((resolve) => match.on('ended', resolve));
      return majority ? match.players[winners[0]]?.peer : undefined;
    }
    demo.followQueue(room, { takeTurn, spent() {}, fail() {} }, new AbortController().signal);
  },
};

/** One member's network, which carries its links too, since they are relayed. A cut tells neither end. */
function network() {
  const sockets = [];
  let isCut = false;
  class Socket extends WebSocket {
    constructor(url) {
      super(url);
      sockets.push(this);
      if (isCut) queueMicrotask(() => this.terminate());
    }
    send(bytes) {
      if (!isCut) super.send(bytes);
    }
    close() {
      if (!isCut) super.close();
    }
    emit(name, ...rest) {
      return isCut && name === 'message' ? false : super.emit(name, ...rest);
    }
  }
  const cut = () => {
    isCut = true;
  };
  const mend = () => {
    isCut = false;
    for (const socket of sockets.splice(0)) socket.terminate();
  };
  return { Socket, cut, mend };
}

describe.concurrent.each([
  ['the guide', () => runExample('docs/online/lobbies.md', { globals: { console: { warn() {} } } })],
  ['the demo', () => demoQueue],
])("%s's queue", (_, load) => {
  async function lobby({ onTestFinished }, { limits, options, atOnce } = {}) {
    const { winnerStays, queueOf } = await load();
    const settings = { port: await freePort(), relay: true, limits };
    let server = await startSignalingServer(settings);
    const members = [];
    for (let count = 0; count < 4; count++) {
      const { Socket, ...line } = network();
      const transport = simplePeer({ url: server.url, WebSocket: Socket, relayOnly: true });
      const room = await joinRoom({ transport, game, code: 'arcade', create: true, size: 8 });
      members.push({ room, ...line });
    }
    const timer = setInterval(() => {
      for (const { match } of members) match?.update(performance.now(), () => ({}));
    }, 15);
    onTestFinished(async () => {
      clearInterval(timer);
      await Promise.all(members.map(({ room }) => room.leave()));
      await server.close();
    });
    const idsOf = (list) => list.map(({ room }) => room.id);
    /** They see this queue, and the match of its first two. */
    const expectQueue = (queue, viewers = queue) =>
      eventually(() => {
        for (const { room, match } of viewers) {
          expect(queueOf(room).map(({ id }) => id)).toEqual(idsOf(queue));
          expect(match?.status).toBe('running');
          expect(match.players.map(({ peer }) => peer)).toEqual(idsOf(queue.slice(0, 2)).sort());
        }
      });
    for (const [at, member] of members.entries()) {
      const show = (match) => Object.assign(member, { match });
      winnerStays(member.room, game, show, { disconnectTimeout: 2000, ...options });
      if (!atOnce) await eventually(() => expect(queueOf(members.at(at - 3).room)).toHaveLength(at + 1));
    }
    if (!atOnce) await expectQueue(members);
    const restart = async () => {
      await server.close();
      server = await startSignalingServer(settings);
    };
    return { members, expectQueue, restart, queueOf };
  }

  test.for([
    ['is held', 1, { resumeMs: 600_000 }],
    ['was freed', 2, { heartbeatMs: 1000, resumeMs: 500 }],
  ])(
    'goes on without a champion who is cut off, and who returns at the back when its seat %s',
    async ([, ids, limits], context) => {
      const { members, expectQueue } = await lobby(context, { limits });
      const [a, b, c, d] = members;
      const formerId = a.room.id;
      a.cut();
      await expectQueue([b, c, d]);
      if (ids === 2) await eventually(() => expect(b.room.members).toHaveLength(3));
      const fight = b.match;
      a.mend();
      await expectQueue([b, c, d, a]);
      expect(new Set([formerId, a.room.id]).size).toBe(ids);
      expect([b.match === fight, fight.status]).toEqual([true, 'running']);
    },
  );

  test('passes over one who is away for its turn, and keeps the place of one who is back in time', async (context) => {
    const options = { timeout: 3000, connectTimeout: 3000 };
    const { members, expectQueue } = await lobby(context, { options });
    const [a, b, c, d] = members;
    c.cut();
    d.cut();
    a.match.forfeit();
    d.mend();
    await expectQueue([b, d, a]);
    c.mend();
    await expectQueue([b, d, a, c]);
  });

  test('keeps its order and its fight through a restart of the server', async (context) => {
    const { members, expectQueue, restart } = await lobby(context, { options: { disconnectTimeout: 20_000 } });
    const [a, , c] = members;
    const fight = a.match;
    c.cut();
    await restart();
    await eventually(() => expect(a.room.members.map(({ online }) => online)).toEqual([true, true, false, true]));
    c.mend();
    await expectQueue(members);
    // Longer than the pause before a new turn.
    await sleep(3500);
    expect([a.match === fight, fight.status]).toEqual([true, 'running']);
  });

  test('gives a turn to each of those who came at once', async (context) => {
    const { members, expectQueue, queueOf } = await lobby(context, { atOnce: true });
    await eventually(() => expect(members.map(({ room }) => queueOf(room).length)).toEqual([4, 4, 4, 4]));
    const order = queueOf(members[0].room).map(({ id }) => members.find(({ room }) => room.id === id));
    const [a, b, c, d] = order;
    await expectQueue(order);
    b.match.forfeit();
    await expectQueue([a, c, d, b]);
  });
});
