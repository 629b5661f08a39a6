import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { listRooms } from '../../src/index.js';
import { realRooms, watchedSockets } from '../lobby/real-rooms.js';
import { drive, expectToPlayOn, game, playAll } from '../transport/matches.js';
import { eventually } from '../transport/recorder.js';

const BRIEF_SEATS = { limits: { heartbeatMs: 300, resumeMs: 100 } };
const dojo = { code: 'dojo', create: true };

/** Sockets that carry nothing between `cut` and `mend`. */
function severableSockets() {
  let isCut = false;
  return class Severable extends watchedSockets() {
    static cut() {
      isCut = true;
      for (const socket of Severable.made) socket.muted = true;
    }

    static mend() {
      isCut = false;
      for (const socket of Severable.made) Object.assign(socket, { muted: false }).terminate();
    }

    muted = isCut;
  };
}

describe('a waiting host who has lost its seat', () => {
  it('joins the room that its friend made after a restart', async () => {
    const { server, startAgain, join, via } = await realRooms();
    const WebSocket = severableSockets();
    const host = await join({ ...dojo, size: 3, properties: { name: 'Ada' }, transport: via({ WebSocket }) });
    const { token } = host;
    const hosting = playAll([host]);
    WebSocket.cut();
    await server.close();
    await startAgain();
    const friend = await join(dojo);
    WebSocket.mend();
    await expectToPlayOn([...(await playAll([friend])), ...(await hosting)]);
    expect([host.members, host.size, host.token]).toEqual([friend.members, 2, token]);
    expect(friend.members[1]).toMatchObject({ id: host.id, properties: { name: 'Ada' } });
  });

  it.each(['before its seat expires', 'after its room expires', 'after it is back'])(
    'plays a friend who comes %s',
    async (when) => {
      const { server, join, via } = await realRooms(BRIEF_SEATS);
      const WebSocket = severableSockets();
      const host = await join({ ...dojo, transport: via({ WebSocket }) });
      const hosting = playAll([host]);
      WebSocket.cut();
      let friend;
      if (when === 'before its seat expires') {
        friend = await join(dojo);
        await eventually(() => expect(friend.peers).toEqual([friend.id]));
      } else await eventually(async () => expect(await server.metrics()).toContain('hitconfirm_connections 0\n'));
      await sleep(BRIEF_SEATS.limits.heartbeatMs);
      if (when === 'after its room expires') friend = await join(dojo);
      WebSocket.mend();
      if (!friend) await eventually(() => expect(host.online).toBe(true));
      await expectToPlayOn([...(await playAll([friend ?? (await join(dojo))])), ...(await hosting)]);
    },
  );

  it('is told so if others have filled the room', async () => {
    const { join, via } = await realRooms(BRIEF_SEATS);
    const WebSocket = severableSockets();
    const host = await join({ ...dojo, transport: via({ WebSocket }) });
    WebSocket.cut();
    const other = await join(dojo);
    await eventually(() => expect(other.peers).toEqual([other.id]));
    await join(dojo);
    WebSocket.mend();
    await expect(host.play(game)).rejects.toMatchObject({ code: 'seat-lost', cause: { code: 'room-full' } });
  });
});

it('a player who loses its seat in a match keeps its id, and plays on', async () => {
  const { join, via } = await realRooms(BRIEF_SEATS);
  const WebSocket = severableSockets();
  const [host, guest] = [await join(dojo), await join({ ...dojo, transport: via({ WebSocket }) })];
  const { id } = guest;
  const matches = await playAll([host, guest]);
  const closed = new Promise((resolve) => guest.on('closed', resolve));
  WebSocket.cut();
  await eventually(() => expect(host.peers).toEqual([host.id]));
  WebSocket.mend();
  expect([(await closed).code, guest.id]).toEqual(['seat-lost', id]);
  await expectToPlayOn(matches);
});

describe("a page that joins, leaves and joins again, as in React's strict mode", () => {
  const cases = [0, 30, 300].flatMap((ms) => ['guest', 'host'].map((who) => [who, ms, ms !== 30]));
  it.each(cases)('as the %s after %i ms (having called play: %s) gets the match', async (who, ms, callsPlay) => {
    const { join } = await realRooms();
    const pair = [await join(dojo), await join(dojo)];
    const [first, steady] = who === 'host' ? pair : pair.reverse();
    const waiting = playAll([steady]);
    if (callsPlay) first.play(game).then(drive, () => {});
    await sleep(ms);
    void first.leave();
    await expectToPlayOn([...(await playAll([await join(dojo)])), ...(await waiting)]);
  });

  it('as a guest that leaves only when its `play` resolves gets the match', async () => {
    const { join } = await realRooms();
    const waiting = playAll([await join(dojo)]);
    const first = await join(dojo);
    await first.play(game);
    void first.leave();
    await expectToPlayOn([...(await playAll([await join(dojo)])), ...(await waiting)]);
  });

  it('gets the last seat, or its code, although its leave arrives later', async () => {
    const { create, join } = await realRooms();
    const own = await create({ code: 'own' });
    await join(dojo);
    const guest = await join(dojo);
    const again = Promise.all([create({ code: 'own' }), join(dojo)]);
    await sleep(100);
    await Promise.all([own.leave(), guest.leave()]);
    expect((await again).map(({ peers }) => peers.length)).toEqual([1, 2]);
    await expect(join({ ...dojo, timeout: 600 })).rejects.toMatchObject({ code: 'room-full' });
  });
});

describe('a search', () => {
  it('goes on when it is declined while the server is away, and tells the page', async () => {
    const { server, startAgain, quick } = await realRooms();
    const stages = [];
    let offers = 0;
    const accept = async () => offers++ > 0 || server.close().then(() => false);
    const decliner = quick({ game, accept, onProgress: (stage) => stages.push(stage) });
    const controller = new AbortController();
    const declined = quick({ game, signal: controller.signal });
    await eventually(() => expect(stages.slice(-2)).toEqual(['signaling', 'reconnecting']));
    await startAgain();
    await eventually(() => expect(stages.at(-1)).toBe('waiting'));
    controller.abort();
    await expect(declined).rejects.toMatchObject({ code: 'aborted' });
    const [room, other] = await Promise.all([decliner, quick({ game })]);
    expect(room.peers).toEqual(other.peers);
  });

  it('waits out a limit that it meets at the start', async () => {
    const { create, quick } = await realRooms({ limits: { connectionsPerAddress: 2 } });
    const rooms = [await create(), await create()];
    const stages = [];
    const search = quick({ game, onProgress: (stage) => stages.push(stage) });
    await eventually(() => expect(stages).toEqual(['signaling', 'reconnecting']));
    await Promise.all(rooms.map((room) => room.leave()));
    const [room, other] = await Promise.all([search, quick({ game })]);
    expect(room.peers).toEqual(other.peers);
  });

  it('fails at once if there is no server at the start', async () => {
    const { server, quick } = await realRooms();
    await server.close();
    await expect(quick({ game })).rejects.toMatchObject({ code: 'signaling-unreachable' });
  });
});

it('64 players at one address reload with stale tokens, and right codes still get in', async () => {
  const { create, join } = await realRooms();
  const seats = [];
  for (let table = 0; table < 64; table++) {
    const room = await create();
    seats.push({ code: room.code, token: room.token });
    await room.leave();
  }
  for (const seat of seats) await expect(join(seat)).rejects.toMatchObject({ code: 'room-not-found' });
  for (const seat of seats) expect((await join({ ...seat, create: true })).resumed).toBe(false);
  expect((await join({ code: seats[0].code })).peers).toHaveLength(2);
});

it('a property may have any name, through a listing, a change and a restart', async () => {
  const { server, startAgain, create, via } = await realRooms();
  const json = '{"constructor":"a","toJSON":"b","__proto__":"c"}';
  const host = await create({ game, public: true, roomProperties: JSON.parse(json), properties: JSON.parse(json) });
  await server.close();
  await startAgain();
  await host.updateSelf({ properties: JSON.parse('{"__proto__":null}') });
  expect(JSON.stringify(host.members[0].properties)).toBe('{"constructor":"a","toJSON":"b"}');
  expect(JSON.stringify((await listRooms({ transport: via(), game })).rooms[0].properties)).toBe(json);
});
