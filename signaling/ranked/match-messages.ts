// What a player's socket and its match, which may be on two processes, say to each other on the bus.
import type { PageMessage, RefereeMessage } from '../../src/wire/ranked.js';
import type { Bus } from '../net/bus.js';
import { processOf } from '../net/connection.js';

/** The player's messages, and its process's own word on the socket. `quiet`: it is open, and the player has said nothing. */
export type SocketEvent =
  | Exclude<PageMessage, { type: 'login' }>
  | { readonly type: 'opened'; readonly openedAt: number; readonly page?: number | undefined }
  | { readonly type: 'quiet' }
  | { readonly type: 'closed' };

export interface ToMatch {
  readonly id: string;
  readonly player: number;
  /** The socket's name, which begins with that of its process. */
  readonly socket: string;
  readonly event: SocketEvent;
}

export interface ToSocket {
  readonly socket: string;
  readonly message: RefereeMessage;
}

/** On a new socket each side learns what the other has, and a page learns a verdict that it has missed. */
export const RECONNECT: RefereeMessage = {
  type: 'error',
  code: 'server-unavailable',
  message: 'The server has lost touch with the match',
};

export function channelOf(process: string): string {
  return `ranked:${process}`;
}

/** Nothing is dropped for a Redis that is merely behind, or a flood could pass for an outage. Budgets bound the load. */
export function post(bus: Bus, process: string, message: ToMatch | ToSocket): void {
  if (!bus.send(channelOf(process), message)) bus.publish(channelOf(process), message);
}

/** Without the fields that are undefined, which would reach another process as null. */
export function forRedis(event: SocketEvent): SocketEvent {
  return Object.fromEntries(Object.entries(event).filter(([, value]) => value !== undefined)) as SocketEvent;
}

export function answer(bus: Bus, socket: string, message: RefereeMessage): void {
  post(bus, processOf(socket), { socket, message });
}
