import { type ClientMessage, MAX_AVOIDED } from '../../signaling/messages.js';
import { HitconfirmError, wholeOption } from '../base/error.js';
import { backOff, isPassing } from './back-off.js';
import { cancellable, checkOption, SERVER_TIMEOUT_MS, type Wait } from './cancellable.js';
import type { LobbyServer, Membership, Opening } from './connector.js';
import { type Accept, type Verdict, weighOffer } from './match-offer.js';
import type { Properties } from './member.js';
import { checkLobbyOptions, type GameId, gameKey, isText, type LobbyOptions, serverOf } from './options.js';
import { type Room, roomOf } from './room.js';
import { connectionFailed } from './until-ready.js';

export interface QuickMatchOptions extends LobbyOptions {
  readonly game: GameId;
  /** Players meet only if these are equal. Up to 64 characters each. */
  readonly mode?: string;
  readonly region?: string;
  /** Players meet if their ratings are near, and the range widens as they wait. Default 0. */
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
  checkOption('mode', mode, 'a string of up to 64 characters', isText(mode, 0, 64));
  checkOption('region', region, 'a string of up to 64 characters', isText(region, 0, 64));
  checkOption('rating', rating, 'a finite number', Number.isFinite(rating));
  checkOption('accept', accept, 'a function', typeof accept === 'function');
  const seeker = Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join('-');

  return cancellable('opponents', SEARCH_TIMEOUT_MS, options, async (wait: Wait): Promise<Room> => {
    let avoid: string[] = [];
    for (let unreachable = 0; unreachable < MAX_UNREACHABLE; ) {
      const message: ClientMessage = { type: 'queue', mode, region, rating, size, properties, seeker, avoid };
      const membership = await findParty(server, { game, message }, wait);
      const { seekers } = membership.lobby;
      let verdict: Verdict | undefined;
      try {
        verdict = await weighOffer(membership, accept, acceptTimeout, wait);
        if (verdict === 'agreed') wait.report('ready');
        wait.signal.throwIfAborted();
      } catch (error) {
        void membership.leave();
        throw error;
      }
      if (verdict === 'agreed') return roomOf(membership, options.game.version);
      void membership.leave(verdict === 'declined');
      if (verdict === 'unanswered') {
        throw new HitconfirmError('timeout', `accept gave no answer within ${acceptTimeout} ms`);
      }
      unreachable = verdict === 'unreachable' ? unreachable + 1 : 0;
      avoid = [...avoid, ...seekers].slice(-MAX_AVOIDED);
    }
    throw connectionFailed();
  });
}

/** Queues, and queues again if the server goes away. One that cannot be reached at the start is an error at once. */
async function findParty(server: LobbyServer, opening: Opening, search: Wait): Promise<Required<Membership>> {
  let wasQueued = false;
  for (let failures = 0; ; failures++) {
    search.report('signaling');
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      return await cancellable('opponents', Infinity, { signal: search.signal }, ({ signal, abort }: Wait) => {
        const silent = new HitconfirmError('timeout', 'The signaling server did not answer');
        timer = setTimeout(abort, SERVER_TIMEOUT_MS, silent);
        return server.enter(opening, signal, (): void => {
          clearTimeout(timer);
          wasQueued = true;
          failures = 0;
          search.report('waiting');
        });
      });
    } catch (error) {
      search.signal.throwIfAborted();
      if (!wasQueued || !isPassing(error)) throw error;
    } finally {
      clearTimeout(timer);
    }
    search.report('signaling');
    await backOff(failures, search.signal);
  }
}
