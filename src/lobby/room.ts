import { checkFunction, checkOption, show } from '../base/error.js';
import { Listeners } from '../context/events.js';
import type { Channel, Match, MessageCheck } from '../match/match.js';
import type { Game } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { PeerId, Transport } from '../transport/transport.js';
import { cancellable, SERVER_TIMEOUT_MS, WAIT_OPTIONS, type Wait, type WaitOptions } from './cancellable.js';
import { isRemoval, type Member, type Properties, roomLeft } from './member.js';
import { asServerMembership, type Membership, type RoomChange } from './membership.js';
import { checkFields, needsServer } from './options.js';
import { RoomChannels } from './room-channels.js';
import {
  changesBetween,
  type DroppedMessage,
  ROOM_EVENTS,
  type RoomEvents,
  type RoomFacts,
  viewOf,
} from './room-events.js';
import { type PlayOptions, RoomMatches } from './room-matches.js';
import { writeToken } from './token.js';

/** Merged into the properties. `null` removes a key. */
type PropertyChanges = { readonly [key: string]: Properties[string] | null };

/** A group of peers who have found each other. */
export interface Room extends RoomFacts {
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
  /** Removes a member, and keeps its user, or else its address, out while the room lasts. Only the owner may. */
  ban(id: PeerId, options?: WaitOptions): Promise<void>;
  /** Reliable, ordered messages to every other member, in and out of matches. `accepts` checks what they send. */
  channel<Data>(name: string, accepts: MessageCheck<Data>): Channel<Data>;
  /**
   * Waits until the players' seats are full and linked, or only for the `peers` that are named, then starts a match.
   * This member's earlier one must have ended.
   */
  play<Input, State, Types extends GameTypes = GameTypes>(
    game: Game<Input, State, Types>,
    options?: PlayOptions<NoInfer<Types>>,
  ): Promise<Match<Input, State, Types>>;
  /** Closes the room's match and connections. Resolves, never rejecting, once the last messages are delivered. */
  leave(): Promise<void>;
}

/** How `hitconfirm/ranked` reaches a room's seat. It holds a function, since Vue would put a proxy round an object. */
export const MEMBERSHIP: unique symbol = Symbol();
export type RoomWithMembership = Room & { [MEMBERSHIP](): Membership };

/** `version` is that of the game that the room was entered with, if any. */
export function roomOf(membership: Membership, version?: string): RoomWithMembership {
  const { code, transport } = membership;
  const server = asServerMembership(membership);
  const listeners = new Listeners<(event: never) => void>();
  let view = viewOf(membership);
  let left: Promise<void> | undefined;
  // Apart from the others, since they still hear what `leave` gives up.
  const dropListeners = new Listeners<(event: never) => void>();
  const warned = new Set<string>();
  const dropped = (message: DroppedMessage): void => {
    const { channel, from, to, reason } = message;
    const hearers = dropListeners.of('messageDropped');
    for (const listener of hearers) queueMicrotask((): void => listener(message as never));
    if (hearers.length || warned.has(reason)) return;
    warned.add(reason);
    const what = `a message from ${from} to ${to} on channel ${show(channel)}`;
    console.warn(`hitconfirm: ${what} was dropped (${reason}). The room's event messageDropped tells of each`);
  };
  const channels = new RoomChannels(membership.roomTransport, dropped, (peer: PeerId): void => server?.revive(peer));
  const matches = new RoomMatches(membership, () => view, version);
  channels.setMembers(view.members);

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

  membership.watch((): void => {
    if (left) return;
    const before = view;
    view = viewOf(membership, before);
    for (const [name, event] of changesBetween(before, view)) {
      // Each on its own, so that a listener that throws or changes the room disturbs neither the lobby nor the others.
      for (const listener of listeners.of(name)) {
        queueMicrotask((): void => {
          if (listeners.of(name).includes(listener)) listener(event as never);
        });
      }
    }
    channels.setMembers(view.members);
    matches.roomChanged();
    if (!view.closedBy || !isRemoval(view.closedBy)) return;
    channels.close(view.closedBy, false);
    matches.close(view.closedBy);
  });

  return {
    [MEMBERSHIP]: (): Membership => membership,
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
    get peers(): readonly PeerId[] {
      return view.peers;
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
      checkFunction('A listener', listener);
      return (name === 'messageDropped' ? dropListeners : listeners).add(name, listener);
    },
    updateSelf: (changes, options) =>
      request('updateSelf', 'set-member', changes, ['ready', 'role', 'properties'], options),
    update: (changes, options) =>
      request('update', 'set-room', changes, ['locked', 'public', 'owner', 'properties'], options),
    kick: (id, options) => request('kick', 'kick', { id: id ?? null }, ['id'], options),
    ban: (id, options) => request('ban', 'ban', { id: id ?? null }, ['id'], options),
    channel: <Data>(name: string, accepts: MessageCheck<Data>): Channel<Data> => channels.open(name, accepts),
    play: matches.play.bind(matches) as Room['play'],
    leave(): Promise<void> {
      listeners.clear();
      try {
        // First, so that the match's goodbye is among the messages that are flushed.
        matches.close(roomLeft());
      } finally {
        // A hidden page may be unloading, and must tell the server while it can.
        const leave = (): Promise<void> => membership.leave();
        left ??= channels.close(roomLeft(), !globalThis.document?.hidden)?.then(leave) ?? leave();
      }
      return left;
    },
  };
}
