import wrtc from '@roamhq/wrtc';
import { expect, it, vi } from 'vitest';
import { defineGame, defineInput, runLoop } from '../../src/index.js';
import { realRooms, watchedSockets } from '../lobby/real-rooms.js';
import { watched } from '../transport/recorder.js';

const game = defineGame({ version: '1', input: defineInput({ a: 'button' }), init: () => ({}), step() {} });

it.each([0, 1])('a match survives when player %i changes network, which kills its socket too', async (mover) => {
  const { create, join, via } = await realRooms();
  const ends = [0, 1].map(() => ({ wrtc: watched(wrtc), WebSocket: watchedSockets() }));
  const host = await create({ transport: via(ends[0]) });
  const guest = await join({ code: host.code, transport: via(ends[1]) });
  const matches = await Promise.all([host, guest].map((room) => room.play(game)));
  for (const match of matches) runLoop(match, { input: () => ({}) });
  const untilConfirmed = (ticks) =>
    vi.waitFor(() => expect(Math.min(...matches.map((match) => match.confirmedTick))).toBeGreaterThan(ticks), 8000);
  await untilConfirmed(30);

  ends[mover].WebSocket.made[0].muted = true;
  for (const channel of ends.flatMap((end) => end.wrtc.channels))
    Object.defineProperty(channel, 'send', { value() {} });
  await untilConfirmed(matches[0].confirmedTick + 60);
  expect(matches.map((match) => match.status)).toEqual(['running', 'running']);
  expect(ends.map((end) => end.WebSocket.made.length)).toEqual([0, 1].map((end) => (end === mover ? 2 : 1)));
});
