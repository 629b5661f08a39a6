import { expect, it } from 'vitest';
import { asking, enter } from './clients.js';

/** The token is the hook's answer as JSON, and a client without one is a guest. */
export const authenticate = ({ token }) => !token || JSON.parse(token);
export const as = (user, rating) => ({ hello: { auth: JSON.stringify({ user, rating }) } });
export const usersIn = ({ members }) => members.map(({ user }) => user);
export const search = (server, seeker, who, rating) => asking(server, { type: 'queue', seeker, rating }, who);

export function comeBack(server, { room, token, members }, who, fields) {
  return asking(server, { type: 'resume', code: room.code, token, backup: { room, members }, ...fields }, who);
}

/** What holds of users whatever the store. `start(options)` resolves to two ways into one service. */
export function accountsContract(start) {
  it("shows each member's user as text, whatever the client claims, and gives a seat back to that user only", async () => {
    const [a, b] = await start({ authenticate });
    const name = '__proto__ "]:*\r\n👊';
    const ann = await enter(a, { size: 3, user: 'root' }, as(name));
    const guest = await enter(b, { user: 'root' });
    await guest.ask({ type: 'set-member', user: 'root' });
    for (const reenter of [false, true]) {
      expect((await comeBack(b, ann, as('eve'), { reenter })).code).toBe('seat-lost');
      expect((await comeBack(b, ann, undefined, { reenter })).code).toBe('seat-lost');
      expect((await comeBack(b, guest, as('eve'), { reenter })).code).toBe('seat-lost');
    }
    expect((await ann.ask({ type: 'ping' })).type).toBe('pong');
    const back = await comeBack(b, ann, as(name));
    expect([back.id, ...usersIn(back)]).toEqual([ann.id, name, undefined]);
  });

  it('frees the seat of a former token for its own user only', async () => {
    const [a, b] = await start({ authenticate });
    const [ann, bob] = [await enter(a, {}, as('ann')), await enter(b, {}, as('bob'))];
    bob.socket.terminate();
    await ann.next('member');
    expect((await enter(b, { formerToken: bob.token }, as('eve'))).code).toBe('room-full');
    expect(usersIn(await enter(b, { formerToken: bob.token }, as('bob')))).toEqual(['ann', 'bob']);
  });

  it("matches by the server's rating, and never a user with themselves", async () => {
    const [a, b] = await start({ authenticate });
    const tabs = [await search(a, 'one', as('ann', 1500), 0), await search(b, 'two', as('ann', 1500), 0)];
    await search(b, 'master', as('cat', 9000), 1500);
    const bob = await search(b, 'bob', as('bob', 1550), 9000);
    expect(usersIn(await bob.next('welcome')).sort()).toEqual(['ann', 'bob']);
    await search(a, 'dan', as('dan'), 1500);
    const rooms = await Promise.all(tabs.map((tab) => tab.next('welcome')));
    expect(rooms.flatMap(usersIn).sort()).toEqual(['ann', 'ann', 'bob', 'dan']);
  });

  it('bans a user from any address, and nobody else at theirs', async () => {
    const [a, b] = await start({ authenticate, trustProxy: 1 });
    const ann = await enter(a, { size: 8 }, as('ann'));
    const [pest, otherTab] = [await enter(b, {}, as('pest')), await enter(b, {}, as('pest'))];
    await ann.ask({ type: 'ban', id: pest.id });
    otherTab.send({ type: 'leave' });
    await otherTab.closed;
    const elsewhere = { ...as('pest'), headers: { 'x-forwarded-for': '192.0.2.2' } };
    expect((await enter(b, { formerToken: otherTab.token }, elsewhere)).code).toBe('banned');
    expect((await enter(b, {}, as('sister'))).type).toBe('welcome');
  });
}
