import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ServerMessage } from '../../src/wire/signaling.js';
import { Connection, processOf } from '../net/connection.js';
import type { Publication } from '../net/store.js';
import type { Account } from './accounts.js';

/** A room's key, and the way to each member who is present. */
export interface RoomDirectory {
  key: string;
  /** Each member's id, followed by its connection. Pairs would take twice the memory. */
  routes: string[];
  /** Quick match has just made the room. */
  matched?: boolean;
}

/** For the connections with these names, on whichever process. */
export type Delivery = { to: string[] } & ({ message: ServerMessage } | { room: RoomDirectory });

/** A signaling socket. */
export class Client extends Connection {
  stream?: Duplex = undefined;
  /** Kept until `hello`, and only for the `authenticate` hook. */
  request?: IncomingMessage = undefined;
  account?: Account = undefined;
  /** Stands for the game and its version. Empty before `hello`. */
  game: string = '';
  /** Its version of the game may keep a seat, and do nothing new. */
  isRetired: boolean = false;
  stage: 'new' | 'greeted' | 'queued' | 'seated' = 'new';
  room?: RoomDirectory = undefined;
  /** The requests being handled, in order, and how many they are. */
  work?: Promise<void> = undefined;
  waiting: number = 0;
  saysPong: boolean = false;

  /** Messages of one turn share a system call. */
  cork(): void {
    if (this.stream?.writableCorked !== 0) return;
    this.stream.cork();
    process.nextTick(uncork, this.stream);
  }
}

/** Each process hears of its clients' news on a channel of its own. */
export function channelOf(process: string): string {
  return `process:${process}`;
}

export function publicationsOf(delivery: Delivery): Publication[] {
  return [...new Set(delivery.to.map(processOf))].map((process): Publication => [channelOf(process), delivery]);
}

function uncork(stream: Duplex): void {
  stream.uncork();
}
