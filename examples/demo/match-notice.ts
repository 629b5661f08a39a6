import type { MatchResult, MatchStats } from 'hitconfirm';
import type { FightMatch } from '../fighter/index.js';
import type { Action, Notice } from '../shared/page.js';
import { describeLink } from './input-delay.js';

/** What a notice depends on, besides the match. */
export interface Situation {
  readonly stats: MatchStats;
  /** The player at this screen. Two who share it, and a spectator, have none. */
  readonly own: number | undefined;
  /** Whether the server says that the other players' pages are gone, so that our own network is not to blame. */
  readonly othersLeft: boolean;
  readonly opponentReady: boolean;
  readonly offeredRematch: boolean;
  readonly hasBegun: boolean;
}

export function nameOf({ players }: FightMatch, player: number): string {
  return players[player]?.name || `P${player + 1}`;
}

export function isDeserted({ peers }: MatchStats): boolean {
  return peers.length > 0 && peers.every(({ status }) => status === 'gone');
}

/** Who won, as told to the player `own`. */
export function resultTitle(match: FightMatch, { winners, reason }: MatchResult, own?: number): string {
  if (winners.length !== 1) return reason === 'finished' || winners.length ? 'Draw' : 'The match ended with no winner';
  const [winner] = winners;
  const name = /^you$/i.test(nameOf(match, winner)) ? `P${winner + 1}` : nameOf(match, winner);
  return `${winner === own ? 'You win' : `${name} wins`}${reason === 'forfeit' ? ' by forfeit' : ''}`;
}

/** What a player should be told now, if anything. */
export function playerNotice(match: FightMatch, situation: Situation): Notice | undefined {
  const { status, result, players, pausedBy = 0 } = match;
  const { stats, own, othersLeft } = situation;
  if (status === 'ended' && result) return resultNotice(match, result, situation);
  if (stats.transfer) return transferNotice(stats.transfer);
  const silent = stats.peers.find((peer) => peer.status === 'interrupted' || peer.status === 'away');
  if (silent) {
    const seconds = Math.ceil((silent.timeLeft ?? 0) / 1000);
    if (othersLeft) {
      const detail = `Their seat is kept for ${seconds} s, in case they are reloading.`;
      return { title: 'The opponent has left', detail, actions: ['retry', 'to-menu'] };
    }
    const player = players.findIndex(({ peer }) => peer === silent.id);
    const detail = `Dropping ${player < 0 ? 'the opponent' : nameOf(match, player)} in ${seconds} s unless they return.`;
    return { title: 'Connection interrupted', detail, actions: ['to-menu'] };
  }
  if (status === 'paused') {
    const title = own === undefined ? 'Paused' : `Paused by ${nameOf(match, pausedBy)}`;
    return { title, actions: ['resume', 'give-up', 'to-menu'] };
  }
  if (status === 'running') return undefined;
  const actions: Action[] = situation.offeredRematch ? ['cancel-rematch', 'to-menu'] : ['to-menu'];
  return { title: 'Waiting for the opponent', detail: describeLink(stats.peers[0]?.rtt ?? 0), actions };
}

/** `isStill` is whether the picture has stood still for a while. */
export function spectatorNotice(match: FightMatch, situation: Situation, isStill: boolean): Notice | undefined {
  const { status, result, pausedBy = 0 } = match;
  const { stats, othersLeft } = situation;
  const actions = waysOut(situation);
  if (result?.winners.length || result?.reason === 'finished') {
    const detail = othersLeft ? 'The players have left.' : 'Stay to watch the next fight, if there is one.';
    return { title: resultTitle(match, result), detail, actions };
  }
  if (othersLeft && (isStill || result || !situation.hasBegun)) {
    return { title: 'The players have left', detail: 'The match is over, with no winner.', actions };
  }
  if (result) return { title: resultTitle(match, result), actions: ['retry', ...actions] };
  if (stats.transfer) return transferNotice(stats.transfer);
  if (status === 'paused' && !isStill) return { title: `Paused by ${nameOf(match, pausedBy)}` };
  if (status === 'running' && !isStill) return undefined;
  const detail = 'The fight shows here as soon as it is on.';
  return { title: 'Waiting for the players', detail, actions: ['to-menu'] };
}

function transferNotice({ received, total }: NonNullable<MatchStats['transfer']>): Notice {
  const detail = `${(received / 1000).toFixed(1)} of ${(total / 1000).toFixed(1)} kB have arrived.`;
  return { title: 'Transferring the match', detail, actions: ['to-menu'] };
}

function resultNotice(match: FightMatch, result: MatchResult, situation: Situation): Notice {
  const { stats, own, othersLeft, opponentReady } = situation;
  const actions: Action[] = ['retry', ...waysOut(situation)];
  if (result.reason === 'abandoned') {
    return { title: 'The opponent left', detail: 'Join again, or stay in case they come back.', actions };
  }
  if (result.reason === 'connection-lost') {
    if (othersLeft) return { title: 'The opponent has left', detail: 'The match is over, with no winner.', actions };
    const detail = 'Nothing more came from the other side. Check your network, and join again.';
    return { title: 'Connection lost', detail, actions };
  }
  const title = resultTitle(match, result, own);
  if (isDeserted(stats)) return { title, detail: 'The opponent has left. Join again to meet another.', actions };
  const detail = opponentReady ? 'The opponent wants a rematch.' : undefined;
  return { title, detail, actions: ['rematch', 'reselect', ...waysOut(situation)] };
}

function waysOut({ hasBegun }: Situation): Action[] {
  return hasBegun ? ['watch-replay', 'save-replay', 'to-menu'] : ['to-menu'];
}
