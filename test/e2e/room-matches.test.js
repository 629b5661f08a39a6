import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { defineGame, openReplay, recordReplay, spectate } from '../../src/index.js';
import { Link } from '../../src/transport/link.js';
import { runExample } from '../docs/example.js';
import { realRooms } from '../lobby/real-rooms.js';
import { game as anySize, drive, expectToPlayOn } from '../transport/matches.js';
import { eventually } from '../transport/recorder.js';

const game = defineGame({ ...anySize, players: 2 });
const idsOf = (rooms) => rooms.map(({ id }) => id);
const peersOf = (match) => match.players.map(({ peer }) => peer);
const playAmong = (rooms, options) =>
  Promise.all(rooms.map(async (room) => drive(await room.play(game, { peers: idsOf(rooms), ...options }))));

async function lobby(...roles) {
  const { create, join } = await realRooms();
  const rooms = [await create({ size: 8, spectators: roles.filter((role) => role === 'spectator').length })];
  const enter = (options) => join({ code: rooms[0].code, ...options });
  for (const role of roles) rooms.push(await enter({ role }));
  await eventually(() => expect(rooms.map(({ members }) => members.length)).toEqual(rooms.map(() => rooms.length)));
  return { rooms, enter };
}

it.each([2, 3])('play rejects in a quick-match room of %i once an opponent has left', async (size) => {
  const { quick } = await realRooms();
  const [stays, goes] = await Promise.all(Array.from({ length: size }, () => quick({ game: anySize, size })));
  await goes.leave();
  await eventually(() => expect(stays.peers).toHaveLength(size - 1));
  await expect(stays.play(anySize)).rejects.toMatchObject({ code: 'peer-left' });
});

describe("a room's channel", () => {
  it('reaches every role before, during and after a match, which counts none of it', async () => {
    const { rooms } = await lobby('player', 'spectator');
    const [a, b, c] = rooms;
    const chat = (room) => room.channel('chat', Number.isInteger);
    for (let number = 0; number < 50; number++) chat(c).send(number);
    const matches = await playAmong([a, b]);
    const heard = rooms.map((room) => {
      const list = [];
      chat(room).onMessage((number, from) => list.push([from, number]));
      return list;
    });
    await expectToPlayOn(matches);
    const rejected = () => matches[1].stats.peers[0].total.packetsRejected;
    const before = rejected();
    for (let number = 0; number < 50; number++) chat(a).send(number);
    await eventually(() => expect(heard[1]).toHaveLength(100));
    expect(rejected()).toBe(before);
    for (let number = 50; number < 100; number++) chat(a).send(number);
    await a.leave();
    const from = (room, length) => Array.from({ length }, (_, number) => [room.id, number]);
    await eventually(() => expect(heard).toEqual([from(c, 50), [...from(c, 50), ...from(a, 100)], from(a, 100)]));
    expect(() => chat(a).send(0)).toThrow(expect.objectContaining({ code: 'room-left' }));
  });

  it('opens a link again that both ends have given up', async () => {
    const opened = vi.spyOn(Link.prototype, 'open');
    onTestFinished(() => opened.mockRestore());
    const [a, b] = (await lobby('player')).rooms;
    await eventually(() => expect([a.transport.route(b.id), b.transport.route(a.id)]).toEqual(['direct', 'direct']));
    for (const link of opened.mock.contexts) link.giveUp();
    expect([a.transport.route(b.id), b.transport.route(a.id)]).toEqual([undefined, undefined]);
    const heard = [];
    b.channel('chat', Number.isInteger).onMessage((number) => heard.push(number));
    for (const number of [1, 2, 3]) a.channel('chat', Number.isInteger).send(number);
    await eventually(() => expect(heard).toEqual([1, 2, 3]));
  });
});

describe('play with peers', () => {
  it('runs two pairs at once, of any role, each with its watcher, while others come and go', async () => {
    const { rooms, enter } = await lobby('player', 'spectator', 'spectator', 'player');
    const [a, b, c, d, e] = rooms;
    const pairs = [
      [a, b],
      [c, d],
    ];
    const watchers = pairs.map((pair) => drive(spectate({ game, room: e, peers: idsOf(pair) })));
    const matches = (await Promise.all(pairs.map((pair) => playAmong(pair)))).flat();
    await (await enter()).leave();
    await expectToPlayOn([...matches, ...watchers]);
    expect(watchers.map(peersOf)).toEqual(pairs.map(idsOf));
    await Promise.all([c.leave(), d.leave()]);
    await eventually(() => expect(watchers[1].status).toBe('ended'));
    await expectToPlayOn([matches[0], matches[1], watchers[0]]);
  });

  it('can be called from an ended listener, and loses no result, listener or recording', async () => {
    const [a, b] = (await lobby('player', 'player')).rooms;
    let matches = await playAmong([a, b]);
    for (let round = 0; round < 3; round++) {
      const recordings = matches.map((match) => recordReplay(match));
      const seen = [];
      const next = [a, b].map((room, at) => {
        const again = new Promise((resolve) =>
          matches[at].on('ended', () => resolve(room.play(game, { peers: idsOf([b, a]) }))),
        );
        matches[at].on('ended', ({ winners, majority }) => seen.push([winners, majority, matches[at].closed]));
        return again.then(drive);
      });
      await expectToPlayOn(matches);
      matches[0].forfeit();
      matches = await Promise.all(next);
      expect(seen).toEqual([0, 1].map(() => [[1], true, false]));
      for (const recording of recordings) {
        const replay = openReplay(game, recording.bytes());
        replay.seek(replay.length);
        expect(replay.result.winners).toEqual([1]);
      }
    }
    await expectToPlayOn(matches);
  });

  it('lets a player who has reloaded rejoin', async () => {
    const { rooms, enter } = await lobby('spectator', 'player');
    const options = { rejoinTimeout: 20_000 };
    const [stayed, lost] = await playAmong(rooms.slice(0, 2), options);
    await expectToPlayOn([stayed, lost]);
    // A page that reloads says no goodbye.
    lost.close = () => {};
    const room = await enter({ token: rooms[1].token });
    await expectToPlayOn([stayed, drive(await room.play(game, { ...options, rejoin: lost.token }))]);
  });

  it('names what is wrong with peers, and who has left', async () => {
    const { rooms, enter } = await lobby('player', 'player');
    const [a, b, c] = rooms;
    for (const peers of [b.id, null, [], [a.id], [a.id, 'nobody'], [a.id, undefined], idsOf(rooms)]) {
      await expect(a.play(game, { peers })).rejects.toMatchObject({
        code: 'invalid-option',
        message: expect.stringContaining('peers'),
      });
    }
    await expect(a.play(game, { peers: idsOf([b, c]) })).rejects.toMatchObject({ code: 'not-a-player' });
    expect(() => spectate({ game, room: a, peers: idsOf([a, b]) })).toThrow('other members');
    const late = await enter();
    await eventually(() => expect(a.peers).toContain(late.id));
    await Promise.all([
      expect(a.play(game, { peers: [late.id] })).rejects.toMatchObject({ code: 'peer-left' }),
      late.leave(),
    ]);
  });
});

it("keeps the identity of a room's lists until they change", async () => {
  const { rooms, enter } = await lobby('player');
  const [room, other] = rooms;
  const { peers, members, properties } = room;
  await room.update({ public: true });
  expect(room.members).toBe(members);
  await room.updateSelf({ ready: true });
  expect(room.members).not.toBe(members);
  expect([room.peers === peers, room.properties === properties, room.members[1] === members[1]]).toEqual([
    true,
    true,
    true,
  ]);
  const third = await enter();
  await eventually(() => expect(room.peers).toEqual(idsOf([room, other, third])));
  expect(peers).toHaveLength(2);
});

it("plays the guide's winner-stays lobby through wins, a draw, a late joiner and the owner's leaving", async () => {
  const { winnerStays } = await runExample('docs/online/lobbies.md');
  const { rooms, enter } = await lobby('player', 'player');
  const [shown, lines, ends] = [new Map(), [], []];
  const sit = async (room) => {
    const show = (match) => shown.set(room, drive(match)) && match.on('ended', () => ends.push(room));
    winnerStays(room, game, show);
    const chat = room.channel('chat', (text) => typeof text === 'string');
    chat.onMessage((text, from) => lines.push([from, text]));
    onTestFinished(() => shown.get(room)?.close());
    await eventually(() => expect(room.members.find(({ id }) => id === room.id).properties.ticket).toBeDefined());
    return chat;
  };
  const expectOn = (...pair) =>
    eventually(() => {
      for (const room of rooms)
        expect([shown.get(room)?.status, peersOf(shown.get(room))]).toEqual(['running', idsOf(pair).sort()]);
    });
  for (const room of rooms) await sit(room);
  const [a, b, c] = rooms;
  await expectOn(a, b);
  const d = await enter();
  rooms.push(d);
  (await sit(d)).send('hello');
  await expectOn(a, b);
  shown.get(b).forfeit();
  await expectOn(a, c);
  expect(new Set(ends).size).toBe(4);
  shown.get(a).forfeit();
  await expectOn(c, d);
  shown.get(c).end();
  await expectOn(c, b);
  shown.get(b).forfeit();
  await expectOn(c, a);
  await rooms.shift().leave();
  await expectOn(c, d);
  expect(lines).toEqual([0, 1, 2].map(() => [d.id, 'hello']));
});
