import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocket } from 'ws';
import type { TokenBucket } from '../../src/base/token-bucket.js';
import type { Account } from '../rooms/accounts.js';
import type { RoomDirectory } from './store.js';

export type EventHandler = (
  connection: ClientConnection,
  event: string | symbol,
  data: unknown,
  isBinary: unknown,
) => void;

/** A client's socket, with all that the server keeps about it: one object, since there may be 20,000. */
export class ClientConnection extends WebSocket {
  name: string = '';
  address: string = '';
  stream?: Duplex = undefined;
  /** Kept until `hello`, and only for the `authenticate` hook. */
  request?: IncomingMessage = undefined;
  account?: Account = undefined;
  /** Stands for the game and its version. Empty before `hello`. */
  game: string = '';
  stage: 'new' | 'greeted' | 'queued' | 'seated' = 'new';
  room?: RoomDirectory = undefined;
  /** The requests being handled, in order, and how many they are. */
  work?: Promise<void> = undefined;
  waiting: number = 0;
  /** The messages that it may send. Set when it is accepted. */
  allowance!: TokenBucket;
  idleBeats: number = 0;
  answered: boolean = true;
  /** It has asked for `ping` messages in place of WebSocket pings. */
  answersPing: boolean = false;
  /** It was turned away, or has said `leave`. */
  ended: boolean = false;
  /** Takes every event, in place of listeners. */
  handle?: EventHandler = undefined;

  override emit(event: string | symbol, data?: unknown, isBinary?: unknown): boolean {
    this.handle?.(this, event, data, isBinary);
    return true;
  }

  get isOpen(): boolean {
    return this.readyState === WebSocket.OPEN;
  }

  /** Messages of one turn share a system call. */
  write(bytes: Uint8Array): void {
    if (this.stream?.writableCorked === 0) {
      this.stream.cork();
      process.nextTick(uncork, this.stream);
    }
    this.send(bytes);
  }
}

function uncork(stream: Duplex): void {
  stream.uncork();
}
