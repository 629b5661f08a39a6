import { checkOption, HitconfirmError, invalid, isWhole, show } from '../base/error.js';
import { type MatchOptions, resolveOptions } from '../context/options.js';
import type { Match } from '../match/match.js';
import { checkGame, type Game, playerRange } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { PeerId, Transport } from '../transport/transport.js';
import { watchArrivals } from './arrivals.js';
import { sleep } from './back-off.js';
import { cancellable, unlessAborted, type Wait, type WaitOptions } from './cancellable.js';
import { MatchPairing } from './match-pairing.js';
import { asServerMembership, type Membership } from './membership.js';
import { loadMatch } from './on-demand.js';
import type { RoomView } from './room-events.js';
import { untilReady } from './until-ready.js';

export type PlayOptions<Types extends GameTypes = GameTypes> = MatchOptions<Types> &
  WaitOptions & {
    /** The members who play, each of whom makes the same call. By default, all who have a player's seat. */
    readonly peers?: readonly PeerId[];
    /** Gives the transport that the match uses in place of the room's, for instance one that adds lag. */
    readonly wrap?: (transport: Transport) => Transport;
  };

/** A call of `play` that has no match yet. */
interface Waiting {
  readonly wait: Wait;
  readonly among: readonly PeerId[] | undefined;
  readonly rejoins: boolean;
}

const ROUTE_POLLS: number = 10;
const ROUTE_POLL_MS: number = 20;

/** The matches that this member plays in a room, one at a time. */
export class RoomMatches {
  readonly #membership: Membership;
  readonly #view: () => RoomView;
  readonly #version: string | undefined;
  readonly #pairing: MatchPairing;
  readonly #unsettledMs: (peers: readonly PeerId[]) => number;
  #waiting: Waiting | undefined;
  #current: Pick<Match<unknown, unknown>, 'status' | 'closed' | 'close'> | undefined;
  #closedBy: HitconfirmError | undefined;

  /** `version` is that of the game that the room was entered with, if any. */
  constructor(membership: Membership, view: () => RoomView, version: string | undefined) {
    this.#membership = membership;
    this.#view = view;
    this.#version = version;
    this.#pairing = new MatchPairing(membership.roomTransport);
    this.#unsettledMs = watchArrivals(membership);
  }

  async play<Input, State>(game: Game<Input, State>, options: PlayOptions = {}): Promise<Match<Input, State>> {
    const { peers, wrap, signal, timeout, onProgress, ...matchOptions } = options;
    const membership = this.#membership;
    // Now, rather than when an opponent has come.
    checkGame(game);
    resolveOptions(matchOptions);
    if (this.#version !== undefined && this.#version !== game.version) {
      throw new HitconfirmError('invalid-game', `This room is for ${show(this.#version)}, not ${show(game.version)}`);
    }
    if (this.#closedBy) throw this.#closedBy;
    const { rejoin } = options;
    const among = peers === undefined || rejoin ? undefined : this.#checked(peers, playerRange(game).max);
    const obstacle = this.#obstacle({ among, rejoins: !!rejoin });
    if (obstacle) throw obstacle;
    const isPlaying = this.#current && this.#current.status !== 'ended';
    if (isPlaying || this.#waiting?.wait.signal.aborted === false) throw busy();
    return cancellable('players', Infinity, options, async (wait: Wait): Promise<Match<Input, State>> => {
      const waiting = { wait, among, rejoins: !!rejoin };
      const server = asServerMembership(membership);
      this.#waiting = waiting;
      try {
        await this.#closeEnded();
        const { createMatch, peersIn } = await unlessAborted(loadMatch(), wait.signal);
        const former = rejoin && peersIn(rejoin, membership.transport.id);
        server?.relink(former || among);
        // One who comes back asks until a link is open, and the others' seats need not be full.
        const ids = former || (await this.#gather(wait, among));
        if (onProgress) await reportRoute(membership, ids, wait);
        wait.signal.throwIfAborted();
        const spectators = !!server?.room.spectators || ids.length < membership.size;
        const create = (transport: Transport): Match<Input, State> =>
          createMatch({ spectators, ...matchOptions, game, transport: wrap ? wrap(transport) : transport, peers: ids });
        const match = rejoin ? create(this.#pairing.rejoin(ids)) : this.#pairing.begin(ids, create);
        this.#current = match;
        return match;
      } finally {
        if (this.#waiting === waiting) this.#waiting = undefined;
      }
    });
  }

  roomChanged(): void {
    const obstacle = this.#waiting && this.#obstacle(this.#waiting);
    if (obstacle) this.#waiting?.wait.abort(obstacle);
  }

  /** From now on `play` fails with the error. */
  close(error: HitconfirmError): void {
    this.#closedBy = error;
    this.#waiting?.wait.abort(error);
    this.#current?.close();
  }

  /** The sorted ids, with this peer's. */
  #checked(peers: readonly PeerId[], mostPlayers: number): PeerId[] {
    const self = this.#membership.transport.id;
    checkOption('peers', peers, "a list of members' ids", Array.isArray(peers));
    const ids = [...new Set([self, ...peers])].sort();
    const stranger = ids.findIndex((id) => !this.#isMember(id));
    if (stranger >= 0) throw invalid(`peers names ${show(ids[stranger])}, who is not in this room`);
    // A single id can only mean an opponent. A longer list without this peer is somebody else's match.
    if (peers.length > 1 && !peers.includes(self)) throw notAPlayer('peers does not name this member, who can watch');
    if (isWhole(ids.length, 2, mostPlayers)) return ids;
    throw invalid(`peers must name at least 2 members and at most ${mostPlayers}, not ${ids.length}`);
  }

  #isMember(peer: PeerId): boolean {
    return this.#view().members.some(({ id }) => id === peer);
  }

  /** Why there can be no such match. */
  #obstacle({ among, rejoins }: Omit<Waiting, 'wait'>): HitconfirmError | undefined {
    const gone = among?.find((id) => !this.#isMember(id));
    if (gone) return new HitconfirmError('peer-left', `Member ${show(gone)} has left the room`);
    if (among || rejoins) return undefined;
    const membership = this.#membership;
    const { peers } = this.#view();
    if (!peers.includes(membership.transport.id)) return notAPlayer('A spectator cannot play, unless peers names it');
    const isDeserted = asServerMembership(membership)?.isQuickMatch && peers.length < membership.size;
    return isDeserted ? new HitconfirmError('peer-left', 'An opponent has left the room') : undefined;
  }

  async #closeEnded(): Promise<void> {
    // The caller may be one of its listeners. The others, and the events after this one, come first.
    await undefined;
    if (this.#current?.status === 'ended') this.#current.close();
    if (this.#current?.closed === false) throw busy();
  }

  async #gather(wait: Wait, among: readonly PeerId[] | undefined): Promise<PeerId[]> {
    const membership = this.#membership;
    for (;;) {
      wait.signal.throwIfAborted();
      const ids = await untilReady(membership, wait, among);
      const ms = this.#unsettledMs(ids);
      if (ms <= 0) return ids;
      await sleep(ms, wait.signal);
    }
  }
}

function busy(): HitconfirmError {
  return new HitconfirmError('room-busy', 'This room is playing or waiting already. Close its match first');
}

function notAPlayer(why: string): HitconfirmError {
  return new HitconfirmError('not-a-player', why);
}

/** A link's route is known a moment after it opens. */
async function reportRoute(membership: Membership, ids: readonly PeerId[], { signal, report }: Wait): Promise<void> {
  const { transport } = membership;
  const routes = (): unknown[] =>
    [...membership.others(ids)].map(([peer, state]) => state === 'open' && transport.relayed?.(peer));
  for (let polls = 0; polls < ROUTE_POLLS && routes().includes(undefined); polls++) await sleep(ROUTE_POLL_MS, signal);
  if (routes().includes(true)) report('relayed');
  report('ready');
}
