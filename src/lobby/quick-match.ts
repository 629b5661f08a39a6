import { checkOption, HitconfirmError, wholeOption } from '../base/error.js';
import { type ClientMessage, MAX_AVOIDED } from '../wire/signaling.js';
import { backOff, isPassing } from './back-off.js';
import { cancellable, SERVER_TIMEOUT_MS, type Wait } from './cancellable.js';
import type { FirstRequest, ServerBackend } from './connector.js';
import { type Accept, type OfferOutcome, settleOffer } from './match-offer.js';
import type { Properties } from './member.js';
import type { ServerMembership } from './membership.js';
import { prefetchMatch } from './on-demand.js';
import { checkLobbyOptions, type GameId, gameKey, type LobbyOptions, serverOf } from './options.js';
import { type Room, roomOf } from './room.js';
import { connectionFailed, noRoute } from './until-ready.js';

export interface QuickMatchOptions extends LobbyOptions {
  readonly game: GameId;
  /** Players meet only if these are equal. Up to 64 characters each. */
  readonly mode?: string;
  readonly region?: string;
  /** Players meet if their ratings are near, and the range widens as they wait. Default 0. The server's comes first. */
  readonly rating?: number;
  /** How many players to bring together, from 2 (the default) to 8. */
  readonly size?: number;
  /** This member's own, which the others see in their offer. */
  readonly properties?: Properties;
  /** Whether to play those who were found. If anyone says no, all search on. By default every offer is accepted. */
  readonly accept?: Accept;
  /** Milliseconds for everyone to answer. Default 20,000. */
  readonly acceptTimeout?: number;
}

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
    'rating',
    'size',
    'properties',
    'accept',
    'acceptTimeout',
  ]);
  const server = serverOf(options.transport, 'quickMatch');
  const game = gameKey(options.game, true);
  const { mode = '', region = '', rating = 0, size, properties, accept = (): boolean => true } = options;
  const acceptTimeout = wholeOption('acceptTimeout', options.acceptTimeout ?? 20_000, 1, 2 ** 31 - 1);
  checkOption('accept', accept, 'a function', typeof accept === 'function');
  const seeker = Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join('-');

  return cancellable('opponents', SEARCH_TIMEOUT_MS, options, async (wait: Wait): Promise<Room> => {
    prefetchMatch();
    let avoid: string[] = [];
    let isFirst = true;
    let failure: HitconfirmError | undefined;
    for (let unreachable = 0; unreachable < MAX_UNREACHABLE; ) {
      const message: ClientMessage = { type: 'queue', mode, region, rating, size, properties, seeker, avoid };
      const giveUp = failure && setTimeout(wait.abort, SEARCH_ON_MS, failure);
      const membership = await queueForRoom(server, { game, message }, wait, isFirst).finally(() =>
        clearTimeout(giveUp),
      );
      isFirst = false;
      const outage = watchOutage(membership, wait);
      const { seekers } = membership;
      failure = undefined;
      // As it happens, since the other end fails too, and has perhaps left by the time the offer is settled.
      const unwatch = membership.watch((): void => {
        failure ??= noRoute(membership);
      });
      let outcome: OfferOutcome | undefined;
      try {
        outcome = await settleOffer(membership, accept, acceptTimeout, wait).finally(outage.stop).finally(unwatch);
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
      // An offer that an outage has spoilt says nothing against the others.
      if (outcome === 'declined' || !outage.happened()) avoid = [...avoid, ...seekers].slice(-MAX_AVOIDED);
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
  firstRequest: FirstRequest,
  search: Wait,
  isFirst: boolean,
): Promise<ServerMembership> {
  let hasAnswered = !isFirst;
  search.report('signaling');
  for (let failures = 0; ; failures++) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      return await cancellable('opponents', Infinity, { signal: search.signal }, ({ signal, abort }: Wait) => {
        const silent = new HitconfirmError('timeout', 'The signaling server did not answer');
        timer = setTimeout(abort, SERVER_TIMEOUT_MS, silent);
        return server.enter(firstRequest, signal, (): void => {
          clearTimeout(timer);
          hasAnswered = true;
          failures = 0;
          search.report('waiting');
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
