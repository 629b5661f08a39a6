import { HitconfirmError, invalid } from '../base/error.js';
import { cancellable, unlessAborted, type Wait } from '../lobby/cancellable.js';
import { asServerMembership, type ServerMembership } from '../lobby/membership.js';
import { needsServer } from '../lobby/options.js';
import { MEMBERSHIP, type Room, type RoomWithMembership } from '../lobby/room.js';
import type { PlayOptions } from '../lobby/room-matches.js';
import { onUnloading } from '../lobby/unloading.js';
import type { Channel, Match, MessageCheck } from '../match/match.js';
import { checkGame, type Game } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { Ranked, Verdict } from '../wire/ranked.js';
import { checkedOptions, RefereedMatch } from './ranked-match.js';
import { RefereeLink } from './referee-link.js';
import { readRejoin, writeRejoin } from './rejoin-token.js';

/** Those options of `room.play` that are a page's own to choose. `localPlayers` holds one player. */
export type RankedPlayOptions<Types extends GameTypes = GameTypes> = Pick<
  PlayOptions<Types>,
  'localPlayers' | 'inputDelay' | 'ready' | 'rejoin' | 'saveInterval' | 'wrap' | 'signal' | 'timeout' | 'onProgress'
>;

/** A match that the server judges. It has no rematch. */
export interface RankedMatch<Input, State, Types extends GameTypes = GameTypes> extends Match<Input, State, Types> {
  /** The same as in the server's report. */
  readonly id: string;
  /** In the order of the players. */
  readonly users: readonly string[];
  /** The milliseconds for which this player may still hold play up without losing, as the server last said. */
  readonly timeLeft: number | undefined;
  /**
   * It never rejects, and comes after `close` and `room.leave` too. A match that is still going on ends with it. A page
   * that cannot learn it gets `void`, with the reason `unreachable` or `replaced`.
   */
  readonly verdict: Promise<Verdict>;
}

const USED_SEATS: WeakSet<ServerMembership> = new WeakSet();

/**
 * Starts the ranked match of a room that `quickMatch` has made. If the server's verdict comes first, as when the opponent
 * never shows up or a page reloads too late, the match that this gives has ended already.
 */
export async function playRanked<Input, State, Types extends GameTypes = GameTypes>(
  room: Room,
  game: Game<Input, State, Types>,
  options: RankedPlayOptions<NoInfer<Types>> = {},
): Promise<RankedMatch<Input, State, Types>> {
  const { wrap, signal, timeout, onProgress, ...own } = options;
  const membership = checkedMembership(room);
  checkGame(game);
  checkedOptions(own);
  const back = own.rejoin ? readRejoin(own.rejoin, room.code) : undefined;
  const { server, ended } = membership;
  return cancellable('the ranked match', Infinity, options, async (wait: Wait) => {
    ended.throwIfAborted();
    USED_SEATS.add(membership);
    const seat = back?.seat ?? server.login.token;
    const referee = new RefereeLink({ ...server, login: { ...server.login, token: seat } }, back);
    const leave = (): void => wait.abort(ended.reason);
    ended.addEventListener('abort', leave);
    try {
      wait.report('waiting');
      await unlessAborted(referee.answered, wait.signal);
    } catch (error) {
      // After a reload the match is on, and the player may yet come back to it.
      if (back || !wait.signal.aborted) {
        referee.giveUp('aborted');
        USED_SEATS.delete(membership);
      } else referee.send({ type: 'quit' });
      throw error;
    } finally {
      ended.removeEventListener('abort', leave);
    }
    const terms = referee.terms ?? unplayed(await referee.verdict);
    const match = new RefereedMatch(game, own, terms, {
      token: writeRejoin({ id: terms.id, code: room.code, seat, ticket: terms.ticket }),
      transport: wrap ? wrap(room.transport) : room.transport,
      opponent: room.peers.find((id) => id !== room.id) ?? '',
      send: (message): void => referee.send(message),
      channel: <Data>(name: string, accepts: MessageCheck<Data>): Channel<Data> => room.channel(name, accepts),
    });
    if (referee.terms) attach(match, referee, ended);
    else match.conclude(await referee.verdict);
    wait.report('ready');
    return Object.assign(match, { id: terms.id, users: terms.users, verdict: referee.verdict });
  });
}

function attach<Input, State>(match: RefereedMatch<Input, State>, referee: RefereeLink, ended: AbortSignal): void {
  // A seat that is lost in any other way takes only the direct link with it.
  const leave = (): void => void (ended.reason?.code === 'room-left' && match.close());
  // Else the opponent would have had input that the next page of this player's knows nothing of.
  const ignoreUnloading = onUnloading((): void => match.flush());
  referee.listener = (message): boolean => match.hear(message, performance.now());
  ended.addEventListener('abort', leave);
  void referee.verdict.then((verdict): void => {
    ignoreUnloading();
    match.conclude(verdict);
  });
}

function unplayed({ id, users }: Verdict): Ranked<'terms'> {
  const noPlay = { picked: [true, true], ends: [0, 0], corrections: 0, start: undefined };
  return { type: 'terms', id, users, player: 0, page: 0, ticket: '', ...noPlay };
}

function checkedMembership(room: Room): ServerMembership {
  const inside = (room as Partial<RoomWithMembership> | undefined)?.[MEMBERSHIP]?.();
  if (!inside) throw invalid('playRanked needs a room. Did you await quickMatch?');
  const membership = asServerMembership(inside);
  if (!membership) throw needsServer('playRanked');
  if (USED_SEATS.has(membership)) throw new HitconfirmError('room-busy', 'A room holds one ranked match');
  return membership;
}
