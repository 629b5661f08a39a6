import type { MatchResult } from 'hitconfirm';
import type { OnlineStatus } from 'hitconfirm/online';
import type { FightMatch } from '../fighter/index.js';
import { currentPlace } from './address.js';
import { describeLink } from './input-delay.js';
import type { Action, Notice } from './notice.js';
import { NO_FIGHT_YET, roomNotice } from './room-notice.js';

/** Who is at this screen. */
export interface Viewer {
  readonly plays: boolean;
  /** Two who share the screen, and a spectator, have no player of their own. */
  readonly own: number | undefined;
}

type Status<Kind> = OnlineStatus & { readonly kind: Kind };

const OWN_TROUBLE: Record<string, string> = { network: 'Your network is down', server: 'Cannot reach the server' };

export function nameOf({ players }: FightMatch, player: number): string {
  return players[player]?.name || `P${player + 1}`;
}

/** Who won, as told to the player `own`. */
export function resultTitle(match: FightMatch, { winners, reason }: MatchResult, own?: number): string {
  if (winners.length !== 1) return reason === 'finished' || winners.length ? 'Draw' : 'The match ended with no winner';
  const [winner] = winners;
  const name = /^you$/i.test(nameOf(match, winner)) ? `P${winner + 1}` : nameOf(match, winner);
  return `${winner === own ? 'You win' : `${name} wins`}${reason === 'forfeit' ? ' by forfeit' : ''}`;
}

/** The status of a match that `playOnline` does not run: one on this machine, or a turn in the lobby. */
export function statusOf({ status, result, pausedBy = 0, players, stats }: FightMatch): OnlineStatus {
  if (status === 'ended' && result) {
    return { kind: 'ended', result, hasWon: result.winners.some((at) => players[at]?.local), rematch: 'possible' };
  }
  const silent = stats.peers.find((peer) => peer.status === 'interrupted');
  if (silent) return { kind: 'interrupted', secondsLeft: Math.ceil((silent.timeLeft ?? 0) / 1000) };
  if (status === 'paused') return { kind: 'paused', player: pausedBy };
  return { kind: status === 'running' ? 'playing' : 'starting' };
}

/** What the viewer should be told now, if anything. */
export function matchNotice(match: FightMatch, status: OnlineStatus, viewer: Viewer): Notice | undefined {
  switch (status.kind) {
    case 'playing':
      return undefined;
    case 'unready':
    case 'starting':
      return viewer.plays ? waitingNotice(match, ['to-menu']) : NO_FIGHT_YET;
    case 'catching-up':
      return { title: 'Catching up with the fight', detail: `${status.percent}% has arrived.`, actions: ['to-menu'] };
    case 'paused': {
      const title = viewer.plays && viewer.own === undefined ? 'Paused' : `Paused by ${nameOf(match, status.player)}`;
      return { title, actions: viewer.plays ? ['resume', 'give-up', 'to-menu'] : [] };
    }
    case 'interrupted':
      return interruptionNotice(match, status, viewer);
    case 'ended':
      if (status.rematch === 'offered') return waitingNotice(match, ['cancel-rematch', 'to-menu']);
      return resultNotice(match, status, viewer);
    default:
      return roomNotice(status);
  }
}

function waitingNotice({ stats }: FightMatch, actions: Action[]): Notice {
  return { title: 'Waiting for the opponent', detail: describeLink(stats.peers[0]?.rtt ?? 0), actions };
}

function interruptionNotice(match: FightMatch, { cause, secondsLeft }: Status<'interrupted'>, { own }: Viewer): Notice {
  const actions: Action[] = ['to-menu'];
  if (cause === 'opponent' && own !== undefined) {
    const detail = secondsLeft ? `Dropping ${nameOf(match, 1 - own)} in ${secondsLeft} s unless they return.` : '';
    return { title: 'The opponent is away', detail, actions };
  }
  const title = cause === 'opponent' ? 'A player is away' : (OWN_TROUBLE[cause ?? ''] ?? 'Connection interrupted');
  return { title, detail: secondsLeft ? `The fight is kept for ${secondsLeft} s more.` : '', actions };
}

function resultNotice(match: FightMatch, { result, rematch, cause }: Status<'ended'>, { plays, own }: Viewer): Notice {
  const title = resultTitle(match, result, own);
  const waysOut: Action[] = ['watch-replay', 'save-replay', 'to-menu'];
  if (!plays) return { title, detail: 'Stay to watch the next fight, if there is one.', actions: waysOut };
  const isQuick = Boolean(currentPlace().quick);
  const actions: Action[] = isQuick ? ['next', ...waysOut] : waysOut;
  const stay = isQuick ? '' : ' Stay to fight whoever comes next.';
  if (result.reason === 'connection-lost') {
    const why = cause === 'opponent' ? 'The opponent has left' : (OWN_TROUBLE[cause ?? ''] ?? 'Connection lost');
    return { title: why, detail: `The match is over, with no winner.${stay}`, actions };
  }
  if (rematch === 'impossible') return { title, detail: `The opponent has left.${stay}`, actions };
  const detail = rematch === 'asked' ? 'The opponent wants a rematch.' : undefined;
  return { title, detail, actions: ['rematch', 'reselect', ...actions] };
}
