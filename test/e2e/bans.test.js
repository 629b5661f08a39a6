import { expect, it } from 'vitest';
import { realRooms } from '../lobby/real-rooms.js';
import { playAll } from '../transport/matches.js';
import { eventually } from '../transport/recorder.js';

it('a ban closes the room and the match of one member, and spares another at its address', async () => {
  const { create, join } = await realRooms();
  const host = await create({ size: 3 });
  const { code } = host;
  const [friend, pest] = [await join({ code }), await join({ code })];
  const matches = await playAll([host, friend, pest]);
  const closed = new Promise((resolve) => pest.on('closed', resolve));
  await expect(friend.ban(pest.id)).rejects.toMatchObject({ code: 'not-owner' });
  await expect(host.ban()).rejects.toMatchObject({ code: 'invalid-option' });
  await host.ban(pest.id);
  expect(await closed).toMatchObject({ code: 'banned' });
  await eventually(() => expect(matches.map((match) => match.closed)).toEqual([false, false, true]));
  for (const way of [{ code }, { token: pest.token }, { code, token: pest.token, create: true }]) {
    await expect(join(way)).rejects.toMatchObject({ code: 'banned' });
  }
  await friend.leave();
  expect((await join({ code, token: friend.token })).peers).toHaveLength(2);
});
