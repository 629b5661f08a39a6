import type { MatchResult, MatchStats } from 'hitconfirm';
import type { FightMatch } from '../fighter/index.js';
import type { Action, Notice } from '../shared/page.js';
import { describeLink } from './input-delay.js';

export function nameOf({ players }: FightMatch, player: number): string {
  return players[player]?.name || `P${player + 1}`;
}

export function isDeserted({ peers }: MatchStats): boolean {
  return peers.length > 0 && peers.every(({ status }) => status === 'gone');
}

/** What a player or a spectator should be told now, if anything. */
export function noticeOf(match: FightMatch, stats: MatchStats, plays: boolean): Notice | undefined {
  const { status, result, players, pausedBy = 0 } = match;
  if (status === 'ended' && result) return resultNotice(match, result, plays, isDeserted(stats));
  if (stats.transfer) {
    const { received, total } = stats.transfer;
    const detail = `${(received / 1000).toFixed(1)} of ${(total / 1000).toFixed(1)} kB have arrived.`;
    return { title: 'Transferring the match', detail, actions: ['to-menu'] };
  }
  const silent = stats.peers.find((peer) => peer.status === 'interrupted' || peer.status === 'away');
  if (silent && plays) {
    const player = players.findIndex(({ peer }) => peer === silent.id);
    const who = player < 0 ? 'the opponent' : nameOf(match, player);
    const detail = `Dropping ${who} in ${Math.ceil((silent.timeLeft ?? 0) / 1000)} s unless they return.`;
    return { title: 'Connection interrupted', detail, actions: ['to-menu'] };
  }
  if (status === 'paused') {
    return { title: `Paused by ${nameOf(match, pausedBy)}`, actions: plays ? ['resume', 'give-up', 'to-menu'] : [] };
  }
  if (status === 'running') return undefined;
  if (!plays) return { title: 'Waiting for the players', detail: 'The fight shows here as soon as it is on.' };
  return { title: 'Waiting for the opponent', detail: describeLink(stats.peers[0]?.rtt ?? 0) };
}

function resultNotice(match: FightMatch, { winners, reason }: MatchResult, plays: boolean, alone: boolean): Notice {
  const replay: Action[] = match.confirmedTick > 0 ? ['watch-replay', 'save-replay', 'to-menu'] : ['to-menu'];
  const again: Action[] = ['retry', ...replay];
  if (reason === 'abandoned') {
    return { title: 'The opponent left', detail: 'Join again to wait for them.', actions: ['retry', 'to-menu'] };
  }
  if (reason === 'connection-lost') {
    const detail = 'Nothing more came from the other side. Check your network, and join again.';
    return { title: 'Connection lost', detail, actions: again };
  }
  const locals = match.players.filter(({ local }) => local);
  const isOwn = locals.length === 1 && winners.includes(locals[0].index);
  const winner = isOwn ? 'You win' : `${nameOf(match, winners[0])} wins`;
  const title = winners.length === 1 ? `${winner}${reason === 'forfeit' ? ' by forfeit' : ''}` : 'Draw';
  if (!plays) return { title, detail: 'Stay to watch a rematch, if they play one.', actions: replay };
  if (alone) return { title, detail: 'The opponent has left. Join again to wait for another.', actions: again };
  return { title, actions: ['rematch', 'reselect', ...replay] };
}
