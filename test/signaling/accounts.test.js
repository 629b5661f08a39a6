import { expect, it } from 'vitest';
import { findGroups } from '../../signaling/rooms/matchmaker.js';
import { RoomEditor } from '../../signaling/rooms/room-editor.js';
import { newRoom } from '../../signaling/rooms/room-state.js';
import { accountsContract, as, authenticate, comeBack, usersIn } from './accounts-contract.js';
import { enter, serve } from './clients.js';

accountsContract(async (options) => Array(2).fill(await serve(options)));

it.each([
  ['secret', /type is undefined/],
  [1, /type is undefined/],
  [{ rating: 1 }, /type is undefined/],
  [{ user: 7 }, /type is number/],
  [{ user: '' }, /1 to 256/],
  [{ user: 'a'.repeat(257) }, /1 to 256/],
  [{ user: '\ud800' }, /surrogate/],
  [{ user: 'ann', rating: '1500' }, /finite/],
  [{ user: 'ann', rating: Number.NaN }, /finite/],
])('refuses a client for the answer %j, and logs why', async (answer, why) => {
  const server = await serve({ authenticate: () => answer });
  expect((await enter(server)).code).toBe('unauthorized');
  expect(server.logged.find(({ level }) => level === 'error').reason).toMatch(why);
  expect(JSON.stringify(server.logged)).not.toContain('secret');
});

it('takes no user from a backup, and keeps a seat for its own user through a restart', async () => {
  const before = await serve({ authenticate });
  const [ann, bob] = [await enter(before, {}, as('ann')), await enter(before, {}, as('bob'))];
  const after = await serve({ authenticate });
  const members = bob.members.map((member) => ({ ...member, user: 'root', seeker: 'forged' }));
  expect((await comeBack(after, bob, as('eve'))).code).toBe('seat-lost');
  const restored = await comeBack(after, { ...bob, members }, as('bob'));
  expect(usersIn(restored)).toEqual([undefined, 'bob']);
  expect(restored.members.map(({ seeker }) => seeker)).toEqual([null, null]);
  expect((await comeBack(after, ann, as('bob'))).code).toBe('seat-lost');
  expect(usersIn(await comeBack(after, ann, as('ann')))).toEqual(['ann', 'bob']);
});

it("matches others however many of one user's tickets lie between them", () => {
  const ticket = (user, rating, since) => ({ user, rating, since, pool: 'p', size: 3, seeker: user, avoid: [] });
  const crowd = Array.from({ length: 500 }, () => ticket('eve', 50, 0));
  const groups = findGroups([...crowd, ticket('ann', 0, 1), ticket('bob', 100, 1)], 1);
  expect(groups.map((group) => group.map(({ user }) => user).sort())).toEqual([['ann', 'bob', 'eve']]);
});

it.each(['kick', 'ban'])('refuses %s only in a room that the quick match of a ranked server made', (type) => {
  const expel = (ranked, matched) => () => {
    const editor = new RoomEditor({ ...newRoom('dojo', {}), matched }, 0);
    editor.admit(...['a', 'b'].map((name) => ({ connection: name, identity: name, token: name })));
    editor.handle('a', { type, ref: 1, id: editor.state.seats[1].member.id }, ranked);
  };
  expect(expel(true, [])).toThrow(/ranked room/);
  expect(expel(true, undefined)).not.toThrow();
  expect(expel(false, [])).not.toThrow();
});
