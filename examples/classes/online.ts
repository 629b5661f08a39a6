import { defineGame, defineInput, joinRoom, type MatchOf, spectate } from 'hitconfirm';
import { simplePeer } from 'hitconfirm/simple-peer';
import { objectState } from 'hitconfirm/state';
import { type Pad, Snowball, Yard } from './yard.js';

const input = defineInput({ left: 'button', right: 'button', toss: 'button' });
const step = (yard: Yard, pads: readonly Pad[]): void => yard.update(pads);
const saving = objectState({ classes: { Snowball } });
const game = defineGame({ version: 'snowballs-1', players: 2, input, init: () => new Yard(), step, ...saving });

export async function goOnline(url: string, role: 'player' | 'spectator'): Promise<MatchOf<typeof game>> {
  const transport = simplePeer({ url });
  const room = await joinRoom({ transport, game, code: 'snow', create: true, spectators: 8, role });
  addEventListener('pagehide', () => room.leave());
  return role === 'spectator' ? spectate({ game, room }) : room.play(game);
}
