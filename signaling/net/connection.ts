import { WebSocket } from 'ws';
import type { TokenBucket } from '../../src/base/token-bucket.js';
import type { AddressShare } from './budgets.js';

export interface Hold {
  /** Resolves when the debt is paid, or the socket has gone. */
  over: Promise<void>;
  end(): void;
}

/** A socket with all that its acceptor keeps about it. An endpoint extends it, since 20,000 should be one object each. */
export class Connection extends WebSocket {
  /** `PROCESS.NUMBER`, which no other socket of its endpoint has on any process. */
  name: string = '';
  share!: AddressShare;
  budget!: TokenBucket;
  /** The messages that it may send, where those are counted. */
  allowance?: TokenBucket = undefined;
  /** Set while it is in debt, and so is not read. */
  hold?: Hold = undefined;
  isLoggedIn: boolean = false;
  /** Whether it has sent anything since the last heartbeat. */
  answered: boolean = true;
  /** It was turned away, or has said that it leaves. */
  ended: boolean = false;
  /** Takes every event, in place of listeners. */
  handle?(event: string | symbol, data: Buffer, isBinary: boolean): void;

  override emit(event: string | symbol, data?: unknown, isBinary?: unknown): boolean {
    this.handle?.(event, data as Buffer, isBinary === true);
    return true;
  }

  get address(): string {
    return this.share.address;
  }

  get isOpen(): boolean {
    return this.readyState === WebSocket.OPEN;
  }
}

export function processOf(connection: string): string {
  return connection.slice(0, connection.indexOf('.'));
}
