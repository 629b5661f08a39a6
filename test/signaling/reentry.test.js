import { describe, expect, it } from 'vitest';
import { enter, resume, serve } from './clients.js';

const reenter = (server, member, password) =>
  resume(server, member, { reenter: true, backup: { room: member.room, members: member.members, password } });

describe('a member whose code now names another room', () => {
  it("enters as a newcomer, with its token and role, and none of its own room's settings", async () => {
    const ann = await enter(await serve(), { size: 8, spectators: 1, role: 'spectator' });
    const server = await serve();
    const bob = await enter(server, { spectators: 1 });
    const backup = { room: ann.room, members: ann.members };
    expect((await resume(server, ann, { backup })).code).toBe('seat-lost');
    const back = await reenter(server, ann);
    expect([back.token, back.room, back.id > bob.id]).toEqual([ann.token, bob.room, true]);
    expect(back.members.map(({ role }) => role)).toEqual(['player', 'spectator']);
    expect((await reenter(server, ann)).id).toBe(back.id);
  });

  it.each([
    ['p', 'p', 'welcome'],
    ['p', 'q', 'wrong-password'],
    [undefined, 'q', 'wrong-password'],
    ['p', undefined, 'seat-lost'],
  ])('with the password %s, where the room has %s, gets %s', async (own, theirs, outcome) => {
    const ann = await enter(await serve(), { password: own });
    const server = await serve();
    await enter(server, { password: theirs });
    const { code, type } = await reenter(server, ann, own);
    expect(code ?? type).toBe(outcome);
  });

  it('stays out if either room is locked, or the seats are taken', async () => {
    const ann = await enter(await serve());
    const server = await serve();
    const bob = await enter(server);
    expect((await reenter(server, { ...ann, room: { ...ann.room, locked: true } })).code).toBe('seat-lost');
    await bob.ask({ type: 'set-room', locked: true });
    expect((await reenter(server, ann)).code).toBe('room-locked');
    await bob.ask({ type: 'set-room', locked: false });
    await enter(server);
    expect((await reenter(server, ann)).code).toBe('room-full');
  });
});

it('a member who was kicked while away stays out, even after a restart', async () => {
  const before = await serve();
  const [ann, pest] = [await enter(before, { public: true }), await enter(before)];
  pest.socket.terminate();
  await ann.next('member');
  ann.send({ type: 'kick', ref: 1, id: pest.id });
  const { room } = await ann.next('room');
  expect((await reenter(before, pest)).code).toBe('seat-lost');
  await ann.next('done');
  expect((await ann.ask({ type: 'list' })).rooms[0]).not.toHaveProperty('kicked');
  const server = await serve();
  expect((await reenter(server, { ...ann, room })).id).toBe(ann.id);
  expect((await reenter(server, pest)).code).toBe('seat-lost');
});
