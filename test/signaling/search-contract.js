import { expect, it } from 'vitest';
import { authenticate, usersIn } from './accounts-contract.js';
import { asking, enter, queue, resume } from './clients.js';

const seekersWith = async (client) => (await client.next('welcome')).members.map(({ seeker }) => seeker).sort();
const census = (client) => expect.poll(async () => (await client.ask({ type: 'ping' })).searchers, { timeout: 10_000 });
const version = (gameVersion, game = 'brawl') => ({ hello: { game, gameVersion } });

/** What holds of searches and versions whatever the store. `start(options)` resolves to two ways into one service. */
export function searchContract(start) {
  it('keeps only the latest attempt of a search, in whichever order they come', async () => {
    const [a, b] = await start();
    const phone = await queue(a, 'phone', { search: 'secret', attempt: 1, size: 3 });
    await queue(b, 'stale', { search: 'secret', attempt: 0, size: 3 });
    await census(await queue(b, 'desk', { size: 3 })).toBe(2);
    await queue(a, 'laptop', { size: 3 });
    expect(await seekersWith(phone)).toEqual(['desk', 'laptop', 'phone']);
  });

  it.each([
    ['the page', { block: ['eve'] }, {}],
    ['authenticate', {}, { block: ['eve'] }],
  ])('never pairs a user whom %s blocks', async (_, fromPage, fromServer) => {
    const [a, b] = await start({ authenticate });
    const search = (server, account, fields) =>
      asking(server, { type: 'queue', seeker: account.user, ...fields }, { hello: { auth: JSON.stringify(account) } });
    await search(a, { user: 'ann', ...fromServer }, fromPage);
    const eve = await search(b, { user: 'eve' });
    await census(eve).toBe(2);
    expect(usersIn(await (await search(b, { user: 'bob' })).next('welcome'))).toEqual(['ann', 'bob']);
  });

  it('keeps users out of one room if the account of either blocks the other', async () => {
    const [a, b] = await start({ authenticate });
    const [ann, eve, bob] = [{ user: 'ann', block: ['eve'] }, { user: 'eve' }, { user: 'bob' }].map((account) => ({
      hello: { auth: JSON.stringify(account) },
    }));
    await enter(a, { public: true }, ann);
    await enter(a, { code: 'lair' }, eve);
    expect((await enter(b, {}, eve)).code).toBe('banned');
    expect((await enter(b, { code: 'lair' }, ann)).code).toBe('banned');
    expect((await enter(b, { mode: 'random' }, eve)).code).toBe('room-not-found');
    expect(usersIn(await enter(b, { mode: 'random' }, bob))).toEqual(['ann', 'bob']);
  });

  it('counts players, and gives each page one seat', async () => {
    const [a, b] = await start();
    const couch = await queue(a, 'couch', { size: 3, localPlayers: 2 });
    await census(await queue(b, 'other-couch', { size: 3, localPlayers: 2 })).toBe(4);
    await queue(b, 'single', { size: 3 });
    const { room, members } = await couch.next('welcome');
    expect([room.size, ...members.map(({ seeker }) => seeker)]).toEqual([2, 'couch', 'single']);
    expect((await queue(a, 'crowd', { localPlayers: 2 })).code).toBe('malformed');
  });

  it('tells a page that the room is for another version, while each version may still use the code', async () => {
    const [a, b] = await start();
    const host = await enter(a, {}, version('2'));
    const join = async (who) => (await enter(b, { mode: 'join' }, who)).code;
    expect([await join(version('1')), await join(version('1', 'chess'))]).toEqual(['game-version', 'room-not-found']);
    const older = await enter(b, {}, version('1'));
    expect(older.members).toHaveLength(1);
    for (const { send } of [host, older]) send({ type: 'leave' });
    await Promise.all([host.closed, older.closed]);
    expect(await join(version('3'))).toBe('room-not-found');
  });

  it('counts a room of another version as a wrong guess, and hides it from one who has guessed too often', async () => {
    const [a] = await start({ limits: { guessesPerMinute: 1 } });
    for (const code of ['one', 'two']) await enter(a, { code }, version('2'));
    const join = async (code) => (await enter(a, { mode: 'join', code })).code;
    expect([await join('one'), await join('two')]).toEqual(['game-version', 'too-many-attempts']);
  });

  it('refuses a retired version anything new, but gives it back its seat', async () => {
    const [[before], [after]] = [await start(), await start({ retiredVersions: ['1', 'chess@2'] })];
    for (const request of [{ type: 'enter', mode: 'create' }, { type: 'queue', seeker: 's' }, { type: 'list' }]) {
      for (const who of [version('1'), version('1 12345'), version('2', 'chess')]) {
        expect((await asking(after, request, who)).code).toBe('game-version');
      }
      for (const who of [version('2'), version('1.1')])
        expect((await asking(after, request, who)).code).toBeUndefined();
    }
    const seat = await enter(before);
    expect((await resume(after, seat, { backup: { room: seat.room, members: seat.members } })).id).toBe(seat.id);
  });
}
