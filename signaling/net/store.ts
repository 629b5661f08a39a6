import type { ServerMessage } from '../../src/wire/signaling.js';
import type { Ticket } from '../rooms/matchmaker.js';

/** A room's key, and the way to each member who is present. */
export interface RoomDirectory {
  key: string;
  /** Each member's id, followed by its connection. Pairs would take twice the memory. */
  routes: string[];
  /** Quick match has just made the room. */
  matched?: boolean;
}

/** For connections, each named `PROCESS.NUMBER`. */
export type Delivery = { to: string[] } & ({ message: ServerMessage } | { room: RoomDirectory });

/** The rooms that are listed, and those of them that a random player may join. */
export type Index = 'public' | 'open';
export const INDEXES: Index[] = ['public', 'open'];

/** All of it happens, or none. */
export interface Commit {
  /** `GAME:ROOM`, both digests. */
  key: string;
  /** The room as it was read, and as it is to be. Null for none. */
  before: string | null;
  after: string | null;
  indexes: Index[];
  ttlMs: number;
  maxRooms: number;
  /** The connections whose tickets it takes, all of which must still be queued. */
  tickets: string[];
  deliveries: Delivery[];
}

export type CommitResult = 'done' | 'conflict' | 'full';

export interface StoreListener {
  /** This process's share of a delivery. Those of one room come in the order of their commits. */
  deliver(delivery: Delivery): void;
  /** Deliveries may have been missed. */
  lost(): void;
}

/** What the processes of one service share. It knows no rules: it compares, swaps and carries messages. */
export interface Store {
  /** This process's name. */
  readonly process: string;
  readonly available: boolean;
  listen(listener: StoreListener): void;
  read(key: string): Promise<string | null>;
  commit(commit: Commit): Promise<CommitResult>;
  /** Up to `limit` rooms of a game, in order of name (the key's second half), from after a name. */
  page(index: Index, game: string, after: string, limit: number): Promise<[name: string, room: string][]>;
  /** Delivers without a commit. It may be lost, in which case the listener hears of it. */
  send(delivery: Delivery): void;
  enqueue(ticket: Ticket): Promise<void>;
  dequeue(connection: string): Promise<void>;
  /** The whole queue, or nothing if another process has had it within `turnMs`. */
  tickets(turnMs: number): Promise<Ticket[]>;
  /** Forgets expired rooms, and says how many are left. */
  sweep(): Promise<number>;
  close(): void;
}

export function splitKey(key: string): [game: string, name: string] {
  return key.split(':') as [string, string];
}
