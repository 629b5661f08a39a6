import { checkText, invalid, show } from '../base/error.js';
import type { MatchOptions } from '../context/options.js';
import { MAX_PLAYERS } from '../protocol/limits.js';
import { checkGame, type Game } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { MatchArguments } from '../session/match-context.js';
import type { PeerId, Transport } from '../transport/transport.js';
import { LiveMatch } from './live-match.js';
import type { Match } from './match.js';
import { serveSpectators } from './player-feed.js';

export type { MatchOptions } from '../context/options.js';

const MAX_ID_LENGTH: number = 128;

/**
 * Starts an online match. Every peer calls it with the same `peers`, in any order, with or without itself. Players are
 * numbered in the order of their peers' ids.
 */
export function createMatch<Input, State, Types extends GameTypes = GameTypes>(
  options: MatchOptions<NoInfer<Types>> & {
    readonly game: Game<Input, State, Types>;
    readonly transport: Transport;
    readonly peers: readonly PeerId[];
  },
): Match<Input, State, Types> {
  const { game, transport, peers, ...matchOptions } = options;
  checkGame(game);
  if (typeof transport?.send !== 'function' || typeof transport.listen !== 'function') {
    throw invalid('transport must have id, send and listen. To play offline, use createLocalMatch');
  }
  if (!Array.isArray(peers)) throw invalid(`peers must be a list of peer ids, not ${show(peers)}`);
  const ids = [...new Set([transport.id, ...(options.rejoin ? peersIn(options.rejoin, transport.id) : peers)])].sort();
  for (const id of ids) checkText('A peer id', id, 1, MAX_ID_LENGTH);
  if (ids.length > MAX_PLAYERS) throw invalid(`A match holds at most ${MAX_PLAYERS} peers, not ${ids.length}`);
  const match = new LiveMatch(game, matchArguments(transport, ids, matchOptions));
  serveSpectators(match);
  return match;
}

/** The only random numbers of a match are drawn here. */
export function matchArguments(transport: Transport, ids: readonly PeerId[], options: MatchOptions): MatchArguments {
  const token = options.rejoin || JSON.stringify([crypto.getRandomValues(new Uint32Array(4)).join('-'), ...ids]);
  return { transport, ids, identity: { token, page: Math.floor(Math.random() * 2 ** 32) }, options };
}

/** Some of them may have left the room since, so the token remembers who they were. */
export function peersIn(token: string, self: PeerId): PeerId[] {
  try {
    const peers = JSON.parse(token).slice(1);
    if (Array.isArray(peers) && peers.includes(self)) return peers;
  } catch {
    // Refused below, like the token of another peer.
  }
  throw invalid(`rejoin must be the token of a match that peer ${show(self)} was in`);
}
