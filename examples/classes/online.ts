import { defineGame, defineInput, joinRoom, type MatchOf, spectate } from 'hitconfirm';
import { simplePeer } from 'hitconfirm/simple-peer';
import { objectState } from 'hitconfirm/state';
import { Bout } from './game/bout.js';

export const game = defineGame({
  version: 'harbour-1',
  players: 2,
  input: defineInput({ left: 'button', right: 'button', jump: 'button', punch: 'button', fire: 'button' }),
  init: () => new Bout(),
  step(bout, pads, frame) {
    bout.update(pads);
    if (bout.winner !== undefined) frame.end([bout.winner]);
  },
  ...objectState(),
});

export async function goOnline(url: string, role: 'player' | 'spectator'): Promise<MatchOf<typeof game>> {
  const transport = simplePeer({ url });
  const room = await joinRoom({ transport, game, code: 'harbour', create: true, spectators: 8, role });
  addEventListener('pagehide', () => room.leave());
  return role === 'spectator' ? spectate({ game, room }) : room.play(game);
}
