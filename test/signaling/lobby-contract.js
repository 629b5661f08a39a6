import { expect, it } from 'vitest';
import { asking, connect, data, enter, queue, resume } from './clients.js';

/** What holds whatever the store. `start(options)` resolves to two ways into one service. */
export function lobbyContract(start) {
  it('seats by code however it is spelt, and relays signals within the room only', async () => {
    const [a, b] = await start();
    const ann = await enter(a, { mode: 'create', code: null });
    const bob = await enter(b, { mode: 'join', code: ann.room.code.toLowerCase().replace('-', ' ') });
    const eve = await enter(b);
    expect(bob.members.map(({ id }) => id)).toEqual([ann.id, bob.id].sort());
    expect(bob.room.owner).toBe(ann.id);
    eve.send({ type: 'signal', to: ann.id, data: Uint8Array.of(0) });
    await eve.ask({ type: 'ping' });
    bob.send({ type: 'signal', to: ann.id, from: 'forged', data });
    expect(await ann.next('signal')).toEqual({ type: 'signal', from: bob.id, data });
  });

  it('refuses by game, version, password, seats and lock, but lets spectators into a locked room', async () => {
    const [a, b] = await start();
    const password = 'open sesame';
    const ann = await enter(a, { password, spectators: 1 });
    expect((await enter(b, { mode: 'join' }, { hello: { gameVersion: '2' } })).code).toBe('game-version');
    expect((await enter(b, { mode: 'join' }, { hello: { game: 'kart' } })).code).toBe('room-not-found');
    expect((await enter(b, { mode: 'create' })).code).toBe('room-exists');
    expect((await enter(b, { password: 'no' })).code).toBe('wrong-password');
    await ann.ask({ type: 'set-room', locked: true });
    expect((await enter(b, { password })).code).toBe('room-locked');
    expect((await enter(b, { password, role: 'spectator' })).type).toBe('welcome');
    expect((await enter(b, { password, role: 'spectator' })).code).toBe('room-full');
  });

  it('keeps a banned member out by token and by address, and spares those who were inside', async () => {
    const [a, b] = await start({ trustProxy: 1 });
    const from = (address) => ({ headers: { 'x-forwarded-for': address } });
    const [home, elsewhere] = [from('192.0.2.1'), from('192.0.2.2')];
    const back = ({ room, members, token }, where, reenter) =>
      asking(b, { type: 'resume', code: room.code, token, reenter, backup: { room, members } }, where);
    const ann = await enter(a, { size: 8, spectators: 1, public: true }, home);
    const [pest, sister] = [await enter(b, {}, home), await enter(b, {}, home)];
    expect((await pest.ask({ type: 'ban', id: sister.id })).code).toBe('not-owner');
    expect((await ann.ask({ type: 'ban', id: ann.id })).code).toBe('member-not-found');
    await ann.ask({ type: 'ban', id: pest.id });
    expect((await pest.next()).code).toBe('banned');
    expect((await sister.next('room')).room).toEqual({ ...ann.room, kicked: [pest.members[1].proof] });
    for (const fields of [{}, { role: 'spectator' }, { formerToken: pest.token }]) {
      expect((await enter(b, fields, home)).code).toBe('banned');
    }
    for (const reenter of [false, true]) expect((await back(pest, elsewhere, reenter)).code).toBe('banned');
    expect((await enter(b, { mode: 'random' }, home)).code).toBe('room-not-found');
    expect((await enter(b, { mode: 'random' }, elsewhere)).type).toBe('welcome');
    expect((await enter(b, { code: 'another' }, home)).type).toBe('welcome');

    expect((await back(ann, home)).id).toBe(ann.id);
    sister.send({ type: 'leave' });
    await sister.closed;
    const again = await back(sister, home, true);
    again.send({ type: 'leave' });
    await again.closed;
    expect((await enter(a, { formerToken: sister.token }, home)).type).toBe('welcome');
    expect((await enter(a, { formerToken: sister.token }, home)).code).toBe('banned');
  });

  it('frees the seat of a former token, but not while someone is in it', async () => {
    const [a, b] = await start();
    const [ann, bob] = [await enter(a), await enter(b)];
    expect((await enter(a, { formerToken: bob.token })).code).toBe('room-full');
    bob.socket.terminate();
    await ann.next('member');
    expect((await enter(a, { formerToken: ann.token })).code).toBe('room-full');
    const again = await enter(a, { formerToken: bob.token });
    expect(again.members.map(({ id }) => id)).toEqual([ann.id, again.id]);
    expect(await ann.next('left')).toEqual({ type: 'left', id: bob.id, reason: 'left' });
  });

  it('bans a member who is away, in a room from quick match', async () => {
    const [a, b] = await start();
    const both = [await queue(a, 'one'), await queue(b, 'two')];
    for (const client of both) Object.assign(client, await client.next('welcome'));
    const [owner, pest] = both[0].id === both[0].room.owner ? both : both.reverse();
    pest.socket.terminate();
    await owner.next('member');
    await owner.ask({ type: 'ban', id: pest.id });
    expect((await enter(b, { code: owner.room.code })).code).toBe('banned');
  });

  it('gives no seat twice', async () => {
    const servers = await start();
    const all = await Promise.all(Array.from({ length: 30 }, (_, at) => enter(servers[at % 2], { size: 8 })));
    expect(new Set(all.flatMap(({ id }) => id ?? [])).size).toBe(8);
    expect(all.filter(({ code }) => code === 'room-full')).toHaveLength(22);
  });

  it('tells of properties, ready flags, kicks and a new owner', async () => {
    const [a, b] = await start();
    const ann = await enter(a, { size: 3 });
    const bob = await enter(b, { properties: { name: 'Bob', old: 1 } });
    const cat = await enter(a);
    await bob.ask({ type: 'set-member', ready: true, properties: { old: null, constructor: 'x' } });
    const { member } = await ann.next('member');
    expect([member.ready, JSON.stringify(member.properties)]).toEqual([true, '{"name":"Bob","constructor":"x"}']);
    const large = { text: 'x'.repeat(3000) };
    expect((await ann.ask({ type: 'set-room', properties: large })).code).toBe('properties-too-large');
    expect((await bob.ask({ type: 'kick', id: cat.id })).code).toBe('not-owner');
    await ann.ask({ type: 'kick', id: cat.id });
    expect((await cat.next()).code).toBe('kicked');
    expect((await resume(b, cat)).code).toBe('seat-lost');
    ann.send({ type: 'leave' });
    expect(await bob.next('left')).toMatchObject({ id: cat.id, reason: 'kicked' });
    expect((await bob.next('room')).room.owner).toBe(bob.id);
  });

  it('lists public rooms in pages, and joins an open one at random', async () => {
    const [a, b] = await start();
    await enter(a, { code: 'private' });
    await enter(a, { code: 'open', public: true });
    for (const code of 'abcd') await enter(a, { code, public: true, password: 'p' });
    const client = await connect(b);
    const first = await client.ask({ type: 'list', limit: 3 });
    const last = await client.ask({ type: 'list', limit: 3, after: first.next });
    expect([...first.rooms, ...last.rooms].map(({ code }) => code).sort()).toEqual([...'abcd', 'open']);
    expect(last.next).toBe(null);
    expect((await client.ask({ type: 'enter', mode: 'random' })).room.code).toBe('open');
    expect((await asking(b, { type: 'enter', mode: 'random' })).code).toBe('room-not-found');
  });

  it('lists a room whose properties have the names that objects inherit', async () => {
    const [a, b] = await start();
    const json = '{"constructor":"a","toJSON":"b","__proto__":"c"}';
    const ann = await enter(a, { public: true, roomProperties: JSON.parse(json) });
    const { rooms } = await asking(b, { type: 'list' });
    expect([ann.room, ...rooms].map(({ properties }) => JSON.stringify(properties))).toEqual([json, json]);
  });

  it('gives a seat back to its token, though the old socket still looks alive', async () => {
    const [a, b] = await start();
    const [ann, bob] = [await enter(a), await enter(a)];
    await ann.ask({ type: 'set-room', locked: true });
    const back = await resume(b, bob, { fresh: true });
    expect(back.id).toBe(bob.id);
    expect((await bob.next()).code).toBe('replaced');
    expect((await ann.next('member')).member).toMatchObject({ id: bob.id, away: false, reloads: 1 });
    ann.send({ type: 'signal', to: bob.id, data });
    expect((await back.next('signal')).from).toBe(ann.id);
  });

  it('holds the seat of a silent client, and then frees it', async () => {
    const [a, b] = await start({ limits: { heartbeatMs: 300, resumeMs: 100 } });
    const [ann, bob] = [await enter(a), await enter(b, {}, { autoPong: false })];
    expect((await ann.next('member')).member).toMatchObject({ id: bob.id, away: true });
    expect(await ann.next('left')).toMatchObject({ id: bob.id, reason: 'timeout' });
  });

  it('quick-matches past those who cancelled, are avoided or are elsewhere', async () => {
    const [a, b] = await start();
    const gone = await queue(a, 'gone');
    gone.send({ type: 'leave' });
    await gone.closed;
    await queue(a, 'far', { region: 'asia' });
    const ann = await queue(a, 'ann', { avoid: ['bob'] });
    await queue(b, 'bob');
    const cat = await queue(b, 'cat');
    expect((await ann.next('welcome')).members.map(({ seeker }) => seeker)).toEqual(['ann', 'cat']);
    await cat.next('welcome');
    cat.send({ type: 'leave', declined: true });
    expect((await ann.next('left')).reason).toBe('declined');
  });

  it('holds no more rooms than its limit', async () => {
    const [a, b] = await start({ limits: { rooms: 1 } });
    await enter(a);
    expect((await enter(b, { code: 'other' })).code).toBe('server-full');
  });
}
