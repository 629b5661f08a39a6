import { HitconfirmError } from '../base/error.js';
import { createMatch, type MatchOptions } from '../match/create-match.js';
import type { Match } from '../match/match.js';
import { resolveOptions } from '../match/options.js';
import { checkGame, type Game } from '../rollback/game.js';
import type { PeerId, Transport } from '../transport/transport.js';
import { cancellable } from './cancellable.js';
import type { Membership } from './connector.js';
import { memberIds, untilReady } from './until-ready.js';

export type PlayOptions = MatchOptions & {
  /** Gives the transport that the match uses in place of the room's, for instance one that adds lag. */
  readonly wrap?: (transport: Transport) => Transport;
  /** Gives up the wait for the others. The room stays open. */
  readonly signal?: AbortSignal;
};

/** A group of peers who found each other by a code. */
export interface Room {
  /** What the others pass to `joinRoom`. */
  readonly code: string;
  /** This peer. */
  readonly id: PeerId;
  /** How many peers the room holds when full. */
  readonly size: number;
  /** The present members, this one included, in order of arrival. */
  readonly peers: readonly PeerId[];
  /** The links to the other members, for `createMatch`. */
  readonly transport: Transport;
  /** Waits until the room is full and linked, then starts a match. An earlier one must have ended, and is closed. */
  play<Input, State>(game: Game<Input, State>, options?: PlayOptions): Promise<Match<Input, State>>;
  /** Closes the room's match and connections. Resolves, never rejecting, once the last messages are delivered. */
  leave(): Promise<void>;
}

export function roomOf(membership: Membership): Room {
  const { code, size, transport } = membership;
  let left: Promise<void> | undefined;
  let waiting: AbortController | undefined;
  let current: Pick<Match<unknown, unknown>, 'status' | 'closed' | 'close'> | undefined;
  return {
    code,
    id: transport.id,
    size,
    transport,
    get peers(): PeerId[] {
      return memberIds(membership);
    },
    async play<Input, State>(game: Game<Input, State>, options: PlayOptions = {}): Promise<Match<Input, State>> {
      const { wrap, signal, ...matchOptions } = options;
      // Now, rather than when an opponent has come.
      checkGame(game);
      resolveOptions(matchOptions);
      if (left) throw roomLeft();
      if (current?.status === 'ended') current.close();
      // Two matches would read each other's packets.
      if ((waiting && !waiting.signal.aborted) || current?.closed === false) {
        throw new HitconfirmError('room-busy', 'This room is playing or waiting already. Close its match first');
      }
      return cancellable('Waiting for players', signal, async (wait: AbortController): Promise<Match<Input, State>> => {
        waiting = wait;
        try {
          const peers = await untilReady(membership, wait.signal);
          wait.signal.throwIfAborted();
          const match = createMatch({ ...matchOptions, game, transport: wrap ? wrap(transport) : transport, peers });
          current = match;
          return match;
        } finally {
          if (waiting === wait) waiting = undefined;
        }
      });
    },
    leave(): Promise<void> {
      waiting?.abort(roomLeft());
      try {
        // First, so that its goodbye is among the messages that are flushed.
        current?.close();
      } finally {
        left ??= membership.leave();
      }
      return left;
    },
  };
}

function roomLeft(): HitconfirmError {
  return new HitconfirmError('room-left', 'This peer has left the room');
}
