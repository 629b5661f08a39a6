import { checkOption, HitconfirmError } from '../base/error.js';
import { invalid, type LocalPlayer, resolveOptions } from '../context/options.js';
import { cancellable, type Wait } from '../lobby/cancellable.js';
import { asServerMembership, type ServerMembership } from '../lobby/membership.js';
import { needsServer } from '../lobby/options.js';
import { MEMBERSHIP, type Room, type RoomWithMembership } from '../lobby/room.js';
import type { PlayOptions } from '../lobby/room-matches.js';
import { matchArguments } from '../match/create-match.js';
import { LiveMatch } from '../match/live-match.js';
import type { InputSources, Match } from '../match/match.js';
import { checkGame, type Game } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { Transport } from '../transport/transport.js';
import type { MatchTerms, RankedTerms, Verdict } from '../wire/ranked.js';
import { Excuses } from './excuses.js';
import { RefereeLink } from './referee-link.js';
import { readRejoin, writeRejoin } from './rejoin-token.js';
import { Reporter } from './reporter.js';
import { Tunnel } from './tunnel.js';

/** The options of `room.play`, without those that the server chooses. `localPlayers` holds one player. */
export type RankedPlayOptions<Types extends GameTypes = GameTypes> = Omit<
  PlayOptions<Types>,
  keyof MatchTerms | 'allowResync' | 'peers'
>;

/** A match that the server judges. A rematch after it is not ranked. */
export interface RankedMatch<Input, State, Types extends GameTypes = GameTypes> extends Match<Input, State, Types> {
  /** The same as in the server's report. */
  readonly id: string;
  /** In the order of the players. */
  readonly users: readonly string[];
  /**
   * It never rejects, and comes after `close` and `room.leave` too. Unless it is `void`, a match that is still going on
   * ends with it. A page that cannot learn it gets `void`, with the reason `unreachable` or `replaced`.
   */
  readonly verdict: Promise<Verdict>;
}

/** What `room.play` fails with when the opponent is gone or out of reach. */
const OPPONENT_ERRORS: readonly string[] = ['peer-left', 'connection-failed'];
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
  const membership = checkedMembership(room, game, options);
  const back = options.rejoin ? readRejoin(options.rejoin, room.code) : undefined;
  const { server, ended } = membership;
  return cancellable('the ranked match', Infinity, options, async (wait: Wait) => {
    ended.throwIfAborted();
    USED_SEATS.add(membership);
    const seat = back?.seat ?? server.login.token;
    const referee = new RefereeLink({ ...server, login: { ...server.login, token: seat } }, back?.id);
    const leave = (): void => wait.abort(ended.reason);
    ended.addEventListener('abort', leave);
    try {
      wait.report('waiting');
      await Promise.race([referee.answered, rejectionOf(wait.signal)]);
      // One who has lost its seat can no longer play, and only waits for the verdict.
      const terms = seat === server.login.token && !referee.isOver ? referee.terms : undefined;
      const own = { ...options, rejoin: back?.match };
      const played = terms && (await begin(room, game, own, { membership, referee, terms, wait }));
      const { id, users } = played ? terms : await Promise.race([referee.verdict, rejectionOf(wait.signal)]);
      const match = played ?? unplayedMatch(room, game);
      void referee.verdict.then((verdict: Verdict): void => endBy(verdict, match));
      const token = writeRejoin({ id, code: room.code, seat, match: match.token });
      return Object.assign(match, { id, users, token, verdict: referee.verdict });
    } catch (error) {
      // With records on the server the match is on, and the player may yet come back to it.
      if (back || referee.terms?.received) referee.giveUp('aborted');
      else referee.say({ type: 'quit' });
      if (referee.isOver) USED_SEATS.delete(membership);
      throw error;
    } finally {
      ended.removeEventListener('abort', leave);
    }
  });
}

interface Admission {
  readonly membership: ServerMembership;
  readonly referee: RefereeLink;
  readonly terms: RankedTerms;
  readonly wait: Wait;
}

/** Undefined if there is nobody to play with, or the verdict comes first. */
async function begin<Input, State>(
  room: Room,
  game: Game<Input, State>,
  options: RankedPlayOptions,
  { membership, referee, terms, wait }: Admission,
): Promise<LiveMatch<Input, State> | undefined> {
  if (terms.received && !options.rejoin) throw invalid('This match has begun. Pass its match.token as rejoin');
  const stop = new AbortController();
  let tunnel: Tunnel | undefined;
  let match: LiveMatch<Input, State>;
  wait.signal.addEventListener('abort', (): void => stop.abort());
  void referee.verdict.then((): void => stop.abort());
  // Until its record begins, a page is there without being updated: the opponent's link may be all that it waits for.
  if (!options.rejoin) referee.onBeat = (): void => referee.records.flush();
  try {
    const opponent = room.peers.find((id) => id !== room.id);
    if (!opponent) throw new HitconfirmError('peer-left', 'The opponent has left the room');
    const wrap = (transport: Transport): Transport => {
      tunnel = new Tunnel(options.wrap?.(transport) ?? transport, opponent, referee);
      return tunnel.transport;
    };
    const waiting = { signal: stop.signal, timeout: Infinity, onProgress: options.onProgress && wait.report };
    const fixed = { ...terms.options, allowResync: false, peers: [opponent] };
    match = (await room.play(game, { ...options, ...fixed, ...waiting, wrap })) as LiveMatch<Input, State>;
  } catch (error) {
    wait.signal.throwIfAborted();
    const { code } = error as HitconfirmError;
    if (!referee.isOver && !OPPONENT_ERRORS.includes(code)) throw error;
    referee.say({ type: 'dispute', why: code });
    return undefined;
  }
  const excuses = new Excuses(match, membership, referee);
  new Reporter(match, referee, excuses, terms.stallMs);
  guard(match, excuses, tunnel as Tunnel);
  return match;
}

/** Adds to the match's own methods, so that it stays a match for `recordReplay` and the like. */
function guard<Input, State>(match: LiveMatch<Input, State>, excuses: Excuses<Input, State>, tunnel: Tunnel): void {
  const update = match.update.bind(match);
  const ready = match.ready.bind(match);
  match.update = (now: number, input?: InputSources<Input>): number => {
    let threw = true;
    try {
      const wait = update(now, input);
      threw = false;
      return wait;
    } finally {
      excuses.updated(threw);
      if (excuses.isStalled && !match.result) tunnel.noteStall();
    }
  };
  match.ready = (localPlayers?: readonly LocalPlayer[]): void => {
    checkOnePlayer(localPlayers);
    ready(localPlayers);
  };
  // The server's seed is for this match alone.
  match.on('ended', (): void => match.lifecycle.choose({ seed: undefined }));
}

/** A match with nobody at the other end, for the verdict to end. */
function unplayedMatch<Input, State>(room: Room, game: Game<Input, State>): LiveMatch<Input, State> {
  const ignore = (): void => {};
  const transport = { id: room.id, send: ignore, listen: (): (() => void) => ignore };
  return new LiveMatch(game, matchArguments(transport, [room.id, `${room.id}'s opponent`], {}));
}

/** A match that has reached its own end is left to finish, and so is one that the server has merely lost. */
function endBy<Input, State>({ outcome, users, winners }: Verdict, match: LiveMatch<Input, State>): void {
  const { played, result, frame } = match;
  if (result || played?.simulation.ending?.outcome || (played && outcome === 'void')) return;
  const reason = outcome === 'abandoned' ? 'forfeit' : outcome;
  match.lifecycle.overrule({ winners: winners.map((user) => users.indexOf(user)), reason, frame, majority: false });
}

/** Checks all that can be checked before the server is told of this player. */
function checkedMembership<Input, State>(
  room: Room,
  game: Game<Input, State>,
  options: RankedPlayOptions,
): ServerMembership {
  const inside = (room as Partial<RoomWithMembership> | undefined)?.[MEMBERSHIP]?.();
  if (!inside) throw invalid('playRanked needs a room. Did you await quickMatch?');
  const membership = asServerMembership(inside);
  if (!membership) throw needsServer('playRanked');
  const { peers, wrap, signal, timeout, onProgress, ...matchOptions } = options as PlayOptions;
  checkGame(game);
  resolveOptions(matchOptions);
  checkOnePlayer(options.localPlayers);
  if (USED_SEATS.has(membership)) throw new HitconfirmError('room-busy', 'A room holds one ranked match');
  return membership;
}

function checkOnePlayer(players: readonly LocalPlayer[] | undefined): void {
  const count = players?.length ?? 1;
  checkOption('The number of local players in a ranked match', count, '1', count === 1);
}

function rejectionOf(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject): void => {
    signal.throwIfAborted();
    signal.addEventListener('abort', (): void => reject(signal.reason));
  });
}
