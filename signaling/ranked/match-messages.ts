import type { RankedClientMessage, RankedLogin, RankedServerMessage } from '../../src/wire/ranked.js';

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

/** The channel of the bus on which a process hears of its sockets and its matches. */
export function channelOf(process: string): string {
  return `ranked:${process}`;
}
