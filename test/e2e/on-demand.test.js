import { expect, it, vi } from 'vitest';
import { realRooms } from '../lobby/real-rooms.js';
import { game, playAll } from '../transport/matches.js';

function breakImport(path, { onTestFinished }) {
  const mend = () => vi.doUnmock(path);
  vi.doMock(path, () => Promise.reject(new TypeError('Failed to fetch')));
  onTestFinished(mend);
  return mend;
}

const failed = (what) => ({ code: 'load-failed', message: expect.stringContaining(`code for ${what}`) });

it('entering fails clearly, and takes no seat, if the code for links does not come', async (context) => {
  const { create } = await realRooms();
  const mend = breakImport('../../src/lobby/simple-peer-membership.js', context);
  await expect(create({ code: 'dojo' })).rejects.toMatchObject(failed('links'));
  mend();
  expect((await create({ code: 'dojo' })).members).toHaveLength(1);
});

it('play fails clearly if the code for matches does not come, and may be called again', async (context) => {
  const { create, join } = await realRooms();
  const mend = breakImport('../../src/match/create-match.js', context);
  const host = await create();
  await expect(host.play(game)).rejects.toMatchObject(failed('matches'));
  mend();
  expect(await playAll([host, await join({ code: host.code })])).toHaveLength(2);
});
