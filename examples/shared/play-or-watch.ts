// What the pages of the snowball fight and the NES do alike: read the address, and keep a line of status.
import type { Match } from 'hitconfirm';
import { setText } from './page.js';

export async function playOrWatch<Pad, State>(
  goOnline: (url: string, role: 'player' | 'spectator') => Promise<Match<Pad, State>>,
  instructions: string,
): Promise<Match<Pad, State>> {
  const query = new URLSearchParams(location.search);
  const role = query.has('watch') ? 'spectator' : 'player';
  const match = await goOnline(query.get('server') ?? 'ws://localhost:8080', role).catch((error: Error) => {
    setText('p', `${error.message} (Is "npx hitconfirm serve" running?)`);
    throw error;
  });
  match.on('running', () => {
    const side = match.players[0].local ? 'left' : 'right';
    setText('p', role === 'spectator' ? 'You are watching.' : `You start on the ${side}. ${instructions}`);
  });
  match.on('desync', ({ tick }) => setText('p', `The games differ since tick ${tick}.`));
  match.on('error', ({ message }) => setText('p', message));
  match.on('ended', () => setText('p', 'The match is over. Reload to play again.'));
  return match;
}
