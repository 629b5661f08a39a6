import { HitconfirmError, show } from '../base/error.js';
import { createMatch, type MatchOptions } from '../match/create-match.js';
import { Listeners } from '../match/events.js';
import type { Match } from '../match/match.js';
import { resolveOptions } from '../match/options.js';
import { checkGame, type Game } from '../rollback/game.js';
import type { PeerId, Transport } from '../transport/transport.js';
import { watchArrivals } from './arrivals.js';
import { sleep } from './back-off.js';
import {
  cancellable,
  checkOption,
  SERVER_TIMEOUT_MS,
  WAIT_OPTIONS,
  type Wait,
  type WaitOptions,
} from './cancellable.js';
import { type Member, type Properties, roomLeft } from './member.js';
import { asServerMembership, type Membership, type RoomChange } from './membership.js';
import { checkFields, needsServer } from './options.js';
import { changesBetween, ROOM_EVENTS, type RoomEvents, viewOf } from './room-events.js';
import { writeToken } from './token.js';
import { untilReady } from './until-ready.js';

export type PlayOptions = MatchOptions &
  WaitOptions & {
    /** Gives the transport that the match uses in place of the room's, for instance one that adds lag. */
    readonly wrap?: (transport: Transport) => Transport;
  };

/** Merged into the properties. `null` removes a key. */
type PropertyChanges = { readonly [key: string]: Properties[string] | null };

/** A group of peers who have found each other. */
export interface Room {
  /** What the others pass to `joinRoom`. */
  readonly code: string;
  /** This peer. It changes if the room has to enter again after its seat was lost. */
  readonly id: PeerId;
  /** A secret. Passed to `joinRoom` after a reload, it gives this seat and id back. Only with a hitconfirm server. */
  readonly token: string | undefined;
  /** Whether `joinRoom` got this seat back by its token. If not, this is a new member, with no match to rejoin. */
  readonly resumed: boolean;
  /** Seats for players. */
  readonly size: number;
  /** Seats for spectators. */
  readonly spectators: number;
  /** Players and spectators, this peer included, in order of arrival. */
  readonly members: readonly Member[];
  /** The ids of the players among them. */
  readonly peers: readonly PeerId[];
  readonly owner: PeerId;
  readonly properties: Properties;
  /** Takes no new players. */
  readonly locked: boolean;
  readonly public: boolean;
  /** Whether this peer is connected to the server. */
  readonly online: boolean;
  /** Reaches every other member. A link to or from a spectator is made when either end first sends. */
  readonly transport: Transport;
  /** Returns the function that removes the listener. */
  on<Name extends keyof RoomEvents>(name: Name, listener: (event: RoomEvents[Name]) => void): () => void;
  /** Changes this member. Like the next two, it resolves when `members` and the rest show the change. */
  updateSelf(
    changes: { ready?: boolean; role?: Member['role']; properties?: PropertyChanges },
    options?: WaitOptions,
  ): Promise<void>;
  /** Changes the room. Only its owner may. */
  update(
    changes: { locked?: boolean; public?: boolean; owner?: PeerId; properties?: PropertyChanges },
    options?: WaitOptions,
  ): Promise<void>;
  /** Removes a member. Only the owner may. */
  kick(id: PeerId, options?: WaitOptions): Promise<void>;
  /** Waits until the players' seats are full and linked, then starts a match. An earlier one must have ended. */
  play<Input, State>(game: Game<Input, State>, options?: PlayOptions): Promise<Match<Input, State>>;
  /** Closes the room's match and connections. Resolves, never rejecting, once the last messages are delivered. */
  leave(): Promise<void>;
}

const ROUTE_POLLS: number = 10;
const ROUTE_POLL_MS: number = 20;

/** `version` is that of the game that the room was entered with, if any. */
export function roomOf(membership: Membership, version?: string): Room {
  const { code, transport } = membership;
  const server = asServerMembership(membership);
  const unsettledMs = watchArrivals(membership);
  const listeners = new Listeners<(event: never) => void>();
  let view = viewOf(membership);
  let left: Promise<void> | undefined;
  let waiting: Wait | undefined;
  let current: Pick<Match<unknown, unknown>, 'status' | 'closed' | 'close'> | undefined;

  const request = async (
    what: string,
    type: RoomChange['type'],
    fields: object,
    known: string[],
    options: WaitOptions = {},
  ): Promise<void> => {
    if (!server) throw needsServer(what);
    checkFields(what, fields, known);
    checkFields(what, options, WAIT_OPTIONS);
    return cancellable('the signaling server', SERVER_TIMEOUT_MS, options, ({ signal, report }: Wait) => {
      report('signaling');
      return server.request({ ...fields, type } as RoomChange, signal);
    });
  };
  const removedBy = (): HitconfirmError | undefined =>
    ['kicked', 'replaced'].includes(view.closedBy?.code ?? '') ? view.closedBy : undefined;
  const checkSeat = (): void => {
    const error = left ? roomLeft() : removedBy();
    if (error) throw error;
    if (!room.peers.includes(room.id)) throw new HitconfirmError('not-a-player', 'A spectator cannot play');
  };
  const gatherPlayers = async (wait: Wait): Promise<PeerId[]> => {
    for (;;) {
      const peers = await untilReady(membership, wait);
      const ms = unsettledMs();
      if (ms <= 0) return peers;
      await sleep(ms, wait.signal);
    }
  };

  membership.watch((): void => {
    if (left) return;
    const before = view;
    view = viewOf(membership);
    for (const [name, event] of changesBetween(before, view)) {
      // Each on its own, so that a listener that throws or changes the room disturbs neither the lobby nor the others.
      for (const listener of listeners.of(name)) {
        queueMicrotask((): void => {
          if (listeners.of(name).includes(listener)) listener(event as never);
        });
      }
    }
    try {
      if (waiting) checkSeat();
    } catch (error) {
      waiting?.abort(error);
    }
    if (removedBy()) current?.close();
  });

  const room: Room = {
    code,
    token: server && writeToken(server.token, code),
    resumed: !!server?.resumed,
    transport,
    get id(): PeerId {
      return transport.id;
    },
    get size(): number {
      return membership.size;
    },
    get spectators(): number {
      return server?.room.spectators ?? 0;
    },
    get members(): readonly Member[] {
      return view.members;
    },
    get peers(): PeerId[] {
      return view.members.filter(({ role }) => role === 'player').map(({ id }) => id);
    },
    get owner(): PeerId {
      return view.owner;
    },
    get properties(): Properties {
      return view.properties;
    },
    get locked(): boolean {
      return view.locked;
    },
    get public(): boolean {
      return view.public;
    },
    get online(): boolean {
      return view.online && !left;
    },
    on(name: keyof RoomEvents, listener: (event: never) => void): () => void {
      checkOption('A room event', name, `one of ${ROOM_EVENTS.join(', ')}`, ROOM_EVENTS.includes(name));
      checkOption('A listener', listener, 'a function', typeof listener === 'function');
      return listeners.add(name, listener);
    },
    updateSelf: (changes: object, options?: WaitOptions): Promise<void> =>
      request('updateSelf', 'set-member', changes, ['ready', 'role', 'properties'], options),
    update: (changes: object, options?: WaitOptions): Promise<void> =>
      request('update', 'set-room', changes, ['locked', 'public', 'owner', 'properties'], options),
    kick: (id: PeerId, options?: WaitOptions): Promise<void> =>
      request('kick', 'kick', { id: id ?? null }, ['id'], options),
    async play<Input, State>(game: Game<Input, State>, options: PlayOptions = {}): Promise<Match<Input, State>> {
      const { wrap, signal, timeout, onProgress, ...matchOptions } = options;
      // Now, rather than when an opponent has come.
      checkGame(game);
      resolveOptions(matchOptions);
      if (version !== undefined && version !== game.version) {
        throw new HitconfirmError('invalid-game', `This room is for ${show(version)}, not ${show(game.version)}`);
      }
      checkSeat();
      if (current?.status === 'ended') current.close();
      // Two matches would read each other's packets.
      if ((waiting && !waiting.signal.aborted) || current?.closed === false) {
        throw new HitconfirmError('room-busy', 'This room is playing or waiting already. Close its match first');
      }
      return cancellable('players', Infinity, options, async (wait: Wait): Promise<Match<Input, State>> => {
        waiting = wait;
        try {
          server?.relink();
          // One who comes back asks until a link is open, and the others' seats need not be full.
          const peers = options.rejoin ? [] : await gatherPlayers(wait);
          if (onProgress) await reportRoute(membership, wait);
          wait.signal.throwIfAborted();
          const match = createMatch({
            spectators: room.spectators > 0,
            ...matchOptions,
            game,
            transport: wrap ? wrap(transport) : transport,
            peers,
          });
          current = match;
          return match;
        } finally {
          if (waiting === wait) waiting = undefined;
        }
      });
    },
    leave(): Promise<void> {
      waiting?.abort(roomLeft());
      listeners.clear();
      try {
        // First, so that its goodbye is among the messages that are flushed.
        current?.close();
      } finally {
        left ??= membership.leave();
      }
      return left;
    },
  };
  return room;
}

/** A link's route is known a moment after it opens. */
async function reportRoute(membership: Membership, { signal, report }: Wait): Promise<void> {
  const { transport } = membership;
  const routes = (): unknown[] =>
    [...membership.others()].map(([peer, state]) => state === 'open' && transport.relayed?.(peer));
  for (let polls = 0; polls < ROUTE_POLLS && routes().includes(undefined); polls++) await sleep(ROUTE_POLL_MS, signal);
  if (routes().includes(true)) report('relayed');
  report('ready');
}
