// What the pages of the harbour bout and the NES do alike: read the address, and keep a line of status.
import { HitconfirmError, type Match } from 'hitconfirm';
import { setText } from './page.js';

export async function playOrWatch<Pad, State>(
  goOnline: (url: string, role: 'player' | 'spectator') => Promise<Match<Pad, State>>,
  instructions: string,
): Promise<Match<Pad, State>> {
  // The Back button can bring the page back as it was, without its seat.
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  const query = new URLSearchParams(location.search);
  const role = query.has('watch') ? 'spectator' : 'player';
  const match = await goOnline(query.get('server') ?? 'ws://localhost:8080', role).catch((error: Error) => {
    const unreachable = error instanceof HitconfirmError && error.code.startsWith('signaling');
    setText('p', unreachable ? 'Run "npx hitconfirm serve", and reload.' : error.message);
    throw error;
  });
  match.on('running', () => {
    const side = match.players[0].local ? 'left' : 'right';
    setText('p', role === 'spectator' ? 'You are watching.' : `You start on the ${side}. ${instructions}`);
  });
  match.on('desync', ({ tick }) => setText('p', `The games differ since tick ${tick}.`));
  match.on('error', ({ message }) => setText('p', message));
  match.on('ended', () => setText('p', 'The match is over. Reload for the next one.'));
  match.on('peerLeft', () => role === 'player' && location.reload()); // to wait for the next opponent
  return match;
}
