import { checkFunction, checkOption, HitconfirmError, isWhole, wholeOption } from '../base/error.js';
import { type ClientMessage, MAX_AVOIDED, MAX_BLOCKED, MAX_ROOM_SIZE } from '../wire/signaling.js';
import { backOff, isPassing } from './back-off.js';
import { cancellable, SERVER_TIMEOUT_MS, type Wait } from './cancellable.js';
import type { GameKey, ServerBackend } from './connector.js';
import { type Accept, type OfferOutcome, settleOffer } from './match-offer.js';
import type { Properties } from './member.js';
import type { ServerMembership } from './membership.js';
import { prefetchMatch } from './on-demand.js';
import { checkLobbyOptions, type GameId, gameKey, type LobbyOptions, serverOf } from './options.js';
import { type Room, roomOf } from './room.js';
import { randomName, seekerName } from './seeker.js';
import { connectionFailed, noRoute } from './until-ready.js';

export interface QuickMatchOptions extends LobbyOptions {
  readonly game: GameId;
  /** Players meet only if this is equal. Up to 64 characters. */
  readonly mode?: string;
  /** Where to search first: any name of yours, of up to 64 characters. */
  readonly region?: string;
  /** Up to 8 more regions, nearest first. Every five seconds the search takes in the next. */
  readonly widenTo?: readonly string[];
  /** Declines, without asking `accept`, an offer whose ping is higher than this many milliseconds. */
  readonly maxPing?: number;
  /** Up to 100 users, as the server's `authenticate` names them, whom this player never meets. */
  readonly block?: readonly string[];
  /** Players meet if their ratings are near, and the range widens as they wait. Default 0. The server's comes first. */
  readonly rating?: number;
  /** How many players to bring together, from 2 to 8. By default it is twice `localPlayers`. */
  readonly size?: number;
  /** How many of them play on this page. Default 1. */
  readonly localPlayers?: number;
  /** This member's own, which the others see in their offer. */
  readonly properties?: Properties;
  /** Whether to play those who were found. If anyone says no, all search on. By default every offer is accepted. */
  readonly accept?: Accept;
  /** Milliseconds for everyone to answer. Default 20,000. */
  readonly acceptTimeout?: number;
  /** Told every few seconds how many players are searching in this mode and these regions, this page's included. */
  readonly onSearchers?: (count: number) => void;
}

type Queue = Extract<ClientMessage, { type: 'queue' }>;

/** With the users who are refused on the way, it has to fit in one message. */
const MAX_BLOCK_BYTES: number = 4096;
const SEARCH_TIMEOUT_MS: number = 300_000;
// After this many in a row, the fault is likely at this end.
const MAX_UNREACHABLE: number = 3;
/** How long to look for others after finding no route to someone, before the player is told. */
const SEARCH_ON_MS: number = 10_000;
/** At the start of a search these point to a wrong address or set-up, and so are errors at once. */
const NO_ANSWER: readonly string[] = ['signaling-unreachable', 'signaling-lost', 'timeout', 'auth-failed'];

/** Searches for opponents, and resolves to a full, linked room once all of them have accepted. */
export async function quickMatch(options: QuickMatchOptions): Promise<Room> {
  checkLobbyOptions('quickMatch', options, [
    'mode',
    'region',
    'widenTo',
    'maxPing',
    'block',
    'rating',
    'size',
    'localPlayers',
    'properties',
    'accept',
    'acceptTimeout',
    'onSearchers',
  ]);
  const server = serverOf(options.transport, 'quickMatch');
  const game = gameKey(options.game, true);
  const { mode = '', region = '', widenTo, rating = 0, properties, block = [], maxPing = Infinity } = options;
  const { accept = (): boolean => true, onSearchers = (): void => {}, localPlayers = 1 } = options;
  const size = options.size ?? Math.min(2 * localPlayers, MAX_ROOM_SIZE);
  const leavesRoom = isWhole(localPlayers, 1, size - 1);
  checkOption('localPlayers', localPlayers, 'at least 1, and leave room in size for an opponent', leavesRoom);
  const fits = block.length <= MAX_BLOCKED && new Blob([...block]).size <= MAX_BLOCK_BYTES;
  checkOption('block', block, `at most ${MAX_BLOCKED} users and ${MAX_BLOCK_BYTES} bytes`, fits);
  checkOption('maxPing', maxPing, 'a number above 0', typeof maxPing === 'number' && maxPing > 0);
  checkFunction('onSearchers', onSearchers);
  const acceptTimeout = wholeOption('acceptTimeout', options.acceptTimeout ?? 20_000, 1, 2 ** 31 - 1);
  checkFunction('accept', accept);
  const wanted = { mode, region, widenTo, rating, size, localPlayers, properties, seeker: seekerName() };
  const decide: Accept = (offer) => offer.ping <= maxPing && accept(offer);

  return cancellable('opponents', SEARCH_TIMEOUT_MS, options, async (wait: Wait): Promise<Room> => {
    prefetchMatch();
    let avoid: string[] = [];
    let refusedUsers: string[] = [];
    const withdrew = new Set<string>();
    let isFirst = true;
    let failure: HitconfirmError | undefined;
    for (let unreachable = 0; unreachable < MAX_UNREACHABLE; ) {
      const message: Queue = {
        type: 'queue',
        ...wanted,
        avoid,
        block: [...block, ...refusedUsers],
        search: randomName(),
      };
      const giveUp = failure && setTimeout(wait.abort, SEARCH_ON_MS, failure);
      const membership = await queueForRoom(server, { game, message, onSearchers }, wait, isFirst).finally(() =>
        clearTimeout(giveUp),
      );
      isFirst = false;
      const outage = watchOutage(membership, wait);
      const { seekers, members, transport } = membership;
      const users = members.flatMap(({ id, user }) => (user && id !== transport.id ? [user] : []));
      failure = undefined;
      // As it happens, since the other end fails too, and has perhaps left by the time the offer is settled.
      const unwatch = membership.watch((): void => {
        failure ??= noRoute(membership);
      });
      let outcome: OfferOutcome | undefined;
      try {
        outcome = await settleOffer(membership, decide, acceptTimeout, wait).finally(outage.stop).finally(unwatch);
        if (outcome === 'agreed') wait.report('ready');
        wait.signal.throwIfAborted();
      } catch (error) {
        void membership.leave();
        throw error;
      }
      if (outcome === 'agreed') return roomOf(membership, options.game.version);
      void membership.leave(outcome === 'declined');
      if (outcome === 'unanswered') {
        throw new HitconfirmError('timeout', `accept gave no answer within ${acceptTimeout} ms`);
      }
      unreachable = outcome === 'unreachable' ? unreachable + 1 : 0;
      if (outcome === 'declined') refusedUsers = [...refusedUsers, ...users].slice(-MAX_AVOIDED);
      // An offer that an outage has spoilt says nothing against the others.
      else if (outage.happened()) continue;
      // One who went may only have reloaded or changed networks, and so gets a second chance.
      const unwanted = seekers.filter((seeker) => outcome !== 'withdrawn' || withdrew.has(seeker));
      avoid = [...avoid, ...unwanted].slice(-MAX_AVOIDED);
      for (const seeker of seekers) withdrew.add(seeker);
    }
    throw failure ?? connectionFailed('Three opponents in a row did not answer');
  });
}

/** Tells the page while the server is away in the middle of an offer. */
function watchOutage(membership: ServerMembership, search: Wait): { happened(): boolean; stop(): void } {
  let happened = false;
  const stop = membership.watch((): void => {
    happened ||= !membership.online;
    if (happened) search.report(membership.online ? 'connecting' : 'reconnecting');
  });
  return { happened: (): boolean => happened, stop };
}

/** Queues, and queues again if the server goes away or says to wait. */
async function queueForRoom(
  server: ServerBackend,
  { game, message, onSearchers }: { game: GameKey; message: Queue; onSearchers(count: number): void },
  search: Wait,
  isFirst: boolean,
): Promise<ServerMembership> {
  let hasAnswered = !isFirst;
  search.report('signaling');
  for (let failures = 0, attempt = 0; ; failures++, attempt++) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      return await cancellable('opponents', Infinity, { signal: search.signal }, ({ signal, abort }: Wait) => {
        const silent = new HitconfirmError('timeout', 'The signaling server did not answer');
        timer = setTimeout(abort, SERVER_TIMEOUT_MS, silent);
        return server.enter({ game, message: { ...message, attempt } }, signal, (searchers?: number): void => {
          clearTimeout(timer);
          hasAnswered = true;
          failures = 0;
          search.report('waiting');
          if (searchers) onSearchers(searchers);
        });
      });
    } catch (error) {
      search.signal.throwIfAborted();
      hasAnswered ||= !NO_ANSWER.includes((error as HitconfirmError)?.code);
      if (!hasAnswered || !isPassing(error)) throw error;
    } finally {
      clearTimeout(timer);
    }
    search.report('reconnecting');
    await backOff(failures, search.signal);
  }
}
