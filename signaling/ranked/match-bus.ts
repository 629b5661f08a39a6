import { decode, encode } from '../../src/bytes/msgpack.js';
import type { RankedClientMessage, RankedLogin, RankedServerMessage } from '../../src/wire/ranked.js';
import type { RedisBus } from '../net/redis-bus.js';
import type { MemberAddress } from '../relay/seats.js';

/** A player's socket, on whichever process. */
export interface SocketAddress {
  readonly process: string;
  readonly name: string;
}

/** What a socket's process tells the match's owner: the player's messages, and its own word on the socket. */
export type SocketEvent =
  | Exclude<RankedClientMessage, RankedLogin>
  | { readonly type: 'opened'; readonly openedAt: number }
  /** The socket is open, and the player has said nothing. */
  | { readonly type: 'quiet' }
  | { readonly type: 'closed' };

export interface ToMatch {
  readonly id: string;
  readonly player: number;
  readonly socket: SocketAddress;
  readonly event: SocketEvent;
}

export interface ToSocket {
  readonly name: string;
  readonly message: RankedServerMessage;
}

/** Carries messages between sockets and their matches: directly within a process, and else on that process's channel. */
export class MatchBus {
  readonly process: string;
  readonly #redis: RedisBus | undefined;
  #hear?: (message: ToMatch | ToSocket) => void;

  constructor(process: string, redis?: RedisBus) {
    this.process = process;
    this.#redis = redis;
  }

  /** `lost` is called when Redis goes away. */
  async open(hear: (message: ToMatch | ToSocket) => void, lost: () => void): Promise<void> {
    this.#hear = hear;
    // Claimed first, so that the connection is never available without the channel.
    await this.#redis?.claim(channelOf(this.process), (bytes: Buffer): void =>
      hear(decode(bytes) as ToMatch | ToSocket),
    );
    await this.#redis?.open(lost);
  }

  /** False if it was dropped. */
  send(process: string, message: ToMatch | ToSocket): boolean {
    if (process !== this.process)
      return this.#redis?.publish(channelOf(process), Buffer.from(encode(message))) ?? false;
    this.#hear?.(message);
    return true;
  }

  close(): void {
    this.#redis?.close();
  }
}

function channelOf(process: string): MemberAddress {
  return { room: 'ranked', id: process };
}
