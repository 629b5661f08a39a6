import { HitconfirmError, type Match, type MatchResult, type MatchStats } from 'hitconfirm';
import type { Notice } from './page.js';

const FAILURES: Record<string, Notice> = {
  'room-full': { title: 'This room is full', detail: 'Close one of its tabs, or start a new room.' },
  'signaling-unreachable': { title: 'Cannot reach the server', detail: 'Start it with npm start, then try again.' },
  'signaling-lost': { title: 'The server went away', detail: 'Start it with npm start, then try again.' },
  'connection-failed': { title: 'Could not connect to the other players' },
};

export function failureNotice(error: unknown): Notice {
  const known = error instanceof HitconfirmError ? FAILURES[error.code] : undefined;
  const detail = error instanceof Error ? error.message : String(error);
  return { title: 'Cannot play', detail, ...known, actions: ['retry', 'new-room'] };
}

/** What the player should be told now, if anything. */
export function matchNotice<Pad, State>(
  match: Match<Pad, State>,
  { peers }: MatchStats,
  pausedBy: number,
): Notice | undefined {
  const present = peers.filter(({ status }) => status !== 'gone');
  const silent = present.find(({ status }) => status === 'interrupted');
  if (match.status === 'ended' && match.result) return resultNotice(match, match.result, present.length > 0);
  if (silent) {
    const player = match.players.findIndex(({ peer }) => peer === silent.id);
    const seconds = Math.ceil((silent.timeLeft ?? 0) / 1000);
    const who = player < 0 ? 'the opponent' : `P${player + 1}`;
    return { title: 'Connection interrupted', detail: `Dropping ${who} in ${seconds} s unless they return.` };
  }
  if (match.status === 'paused') return { title: `Paused by P${pausedBy + 1}`, actions: ['resume'] };
  if (match.status !== 'running') return { title: 'Waiting for the others', detail: 'It starts when all are ready.' };
  return undefined;
}

function resultNotice<Pad, State>(
  match: Match<Pad, State>,
  { winners, reason }: MatchResult,
  canRematch: boolean,
): Notice {
  const actions: Notice['actions'] = canRematch ? ['rematch'] : ['retry', 'new-room'];
  if (reason === 'connection-lost') {
    return { title: 'Connection lost', detail: 'Nothing more came from the other side.', actions };
  }
  if (reason === 'desync') return { title: 'The games differ', detail: 'The match has no winner.', actions };
  const detail = canRematch ? undefined : 'The others have left.';
  if (!winners.length) return { title: reason === 'finished' ? 'Double K.O.' : 'The match is over', detail, actions };
  const winner = winners.some((player) => match.players[player].local) ? 'You win' : `P${winners[0] + 1} wins`;
  return { title: reason === 'forfeit' ? `${winner} by forfeit` : winner, detail, actions };
}
