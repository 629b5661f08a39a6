import { describe, expect, it } from 'vitest';
import { asking, enter, resume, serve } from './clients.js';

const strict = (limits) => serve({ limits: { guessesPerMinute: 2, ...limits } });
const join = (server, code) => enter(server, { mode: 'join', code });
const backupOf = ({ room, members }) => ({ room, members });

describe('an address is not locked out by', () => {
  it('stale tokens, although they soon stop telling whether a room exists', async () => {
    const server = await strict();
    await enter(server);
    const answer = async (code, fresh) => (await asking(server, { type: 'resume', code, token: 'old', fresh })).code;
    expect([await answer('dojo'), await answer('gone')]).toEqual(['seat-lost', 'room-not-found']);
    expect([await answer('dojo', true), await answer('gone', true)]).toEqual(['seat-lost', 'seat-lost']);
    expect([await answer('dojo'), await answer('gone')]).toEqual(['room-not-found', 'room-not-found']);
    expect((await join(server, 'dojo')).type).toBe('welcome');
  });

  it('one wrong code that is tried again and again', async () => {
    const server = await strict();
    for (let tries = 0; tries < 5; tries++) expect((await join(server, 'late')).code).toBe('room-not-found');
    expect((await enter(server)).type).toBe('welcome');
  });

  it('the codes of rooms that have just ended', async () => {
    const server = await strict();
    for (const code of 'abcd') {
      const host = await enter(server, { code });
      host.send({ type: 'leave' });
      await host.closed;
      expect((await join(server, code)).code).toBe('room-not-found');
    }
  });

  it('guests who ask before their hosts have brought the rooms back', async () => {
    const before = await strict();
    const hosts = [await enter(before, { code: 'a' }), await enter(before, { code: 'b' })];
    const server = await strict();
    for (const code of 'ab') await join(server, code);
    for (const host of hosts) expect((await resume(server, host, { backup: backupOf(host) })).id).toBe(host.id);
    expect((await enter(server)).type).toBe('welcome');
  });
});

describe('an address that has guessed too often', () => {
  it('cannot find free codes by restoring rooms, nor enter by a backup', async () => {
    const stranger = await enter(await strict());
    const server = await strict();
    await enter(server);
    for (const code of 'ab') await join(server, code);
    const probe = (code) => resume(server, stranger, { code, backup: backupOf(stranger), reenter: true });
    const [taken, free] = [await probe('dojo'), await probe('free')];
    expect([taken.code, free.code, free.message]).toEqual(['too-many-attempts', taken.code, taken.message]);
  });

  it('includes one that goes on asking for new rooms past its limit', async () => {
    const server = await strict({ roomsPerMinute: 1 });
    await enter(server);
    for (const code of 'ab') await enter(server, { code });
    expect((await enter(server)).code).toBe('too-many-attempts');
  });

  it('includes one that tries passwords in backups', async () => {
    const stranger = await enter(await strict());
    const server = await strict();
    await enter(server, { password: 'c' });
    const codes = [];
    for (const password of 'abc') {
      codes.push((await resume(server, stranger, { backup: { ...backupOf(stranger), password }, reenter: true })).code);
    }
    expect(codes).toEqual(['wrong-password', 'wrong-password', 'too-many-attempts']);
  });
});
