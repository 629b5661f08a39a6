import type { DataConnection, Peer, PeerOptions } from 'peerjs';
import { HitconfirmError } from '../../base/error.js';
import type { PeerId } from '../transport.js';

export type { DataConnection };

export interface PeerJsServer {
  Peer: typeof Peer;
  options: PeerOptions;
  /** For error messages. */
  url: string;
}

export interface RegistrationEvents {
  connection(connection: DataConnection): void;
  /** The server has held a message for this id for seconds, and nobody has come for it. */
  absent?(peer: PeerId): void;
  /** The server has been away for long, or is back. */
  lost?(lost: boolean): void;
}

const RETRY_MS: number = 1000;
const OPENING_MS: number = 500;
const STEADY_MS: number = 10_000;
const REFRESH_GAP_MS: number = 15_000;
const RETRIES_TO_LOST: number = 10;

/** An id held on a PeerJS server. When the socket drops, it is opened again under the same id. */
export class Registration {
  readonly id: PeerId;
  readonly #peer: Peer;
  /** Connections that came before `listen`. */
  readonly #early: DataConnection[] = [];
  #events: RegistrationEvents = { connection: (early: DataConnection): void => void this.#early.push(early) };
  #retry: ReturnType<typeof setTimeout> | undefined;
  #retries: number = 0;
  #reconnectedAt: number = -Infinity;
  #refreshedAt: number = -Infinity;
  #closed: boolean = false;

  /** Resolves to undefined if someone else holds the id. */
  static claim(server: PeerJsServer, id: PeerId, signal: AbortSignal): Promise<Registration | undefined> {
    return new Promise((resolve: (held: Registration | undefined) => void, reject: (error: unknown) => void): void => {
      signal.throwIfAborted();
      // The token lets its holder take the id over, and PeerJS would make it with Math.random.
      const peer = new server.Peer(id, { ...server.options, token: randomName() });
      const settle = (): void => {
        signal.removeEventListener('abort', abort);
        peer.removeAllListeners();
      };
      const abort = (): void => {
        settle();
        peer.destroy();
        reject(signal.reason);
      };
      signal.addEventListener('abort', abort);
      peer.on('open', (): void => {
        settle();
        resolve(new Registration(id, peer));
      });
      peer.on('error', (cause: Error & { type: string }): void => {
        settle();
        peer.destroy();
        if (cause.type === 'unavailable-id') resolve(undefined);
        else {
          const message = `The PeerJS server at ${server.url} cannot be used: ${cause.message}`;
          reject(new HitconfirmError('signaling-unreachable', message, { cause }));
        }
      });
    });
  }

  private constructor(id: PeerId, peer: Peer) {
    this.id = id;
    this.#peer = peer;
    peer.on('connection', (connection: DataConnection): void => this.#events.connection(connection));
    peer.on('call', (call: { close(): void }): void => call.close());
    peer.on('error', ({ type, message }: Error & { type: string }): void => {
      // PeerJS names the peer only as the message's last word.
      if (type === 'peer-unavailable') this.#events.absent?.(message.slice(message.lastIndexOf(' ') + 1));
    });
    peer.on('open', (): void => this.#recovered());
    peer.on('disconnected', (): void => this.#reconnectSoon());
  }

  listen(events: RegistrationEvents): void {
    this.#events = events;
    for (const connection of this.#early.splice(0)) events.connection(connection);
  }

  /** Undefined while the server is away. */
  connect(peer: PeerId, pass: string, serialization: 'raw' | 'json'): DataConnection | undefined {
    if (!this.#online) return undefined;
    return this.#peer.connect(peer, { serialization, reliable: true, metadata: { pass } });
  }

  /**
   * Opens a new socket, unless that was done lately, and says whether it did. A change of network kills the socket
   * without a word, and a PeerJS server does not answer heartbeats.
   */
  refresh(): boolean {
    if (!this.#online || performance.now() - this.#refreshedAt < REFRESH_GAP_MS) return false;
    this.#refreshedAt = performance.now();
    this.#peer.disconnect();
    return true;
  }

  /** Gives up the id, and closes its connections. */
  close(): void {
    this.#closed = true;
    clearTimeout(this.#retry);
    this.#peer.destroy();
  }

  /** A server that still holds the id says nothing to a new socket, so one that has not failed is taken to be open. */
  get #online(): boolean {
    return this.#peer.open || (!this.#peer.disconnected && performance.now() - this.#reconnectedAt > OPENING_MS);
  }

  #reconnectSoon(): void {
    clearTimeout(this.#retry);
    if (this.#closed) return;
    const lost = this.#retries >= RETRIES_TO_LOST;
    const delay = RETRY_MS * (lost ? 10 : Math.min(this.#retries, 1)) * (0.5 + Math.random());
    this.#retries++;
    this.#retry = setTimeout((): void => {
      this.#reconnectedAt = performance.now();
      this.#retry = setTimeout((): void => this.#recovered(), STEADY_MS);
      this.#peer.reconnect();
    }, delay);
    if (lost) this.#events.lost?.(true);
  }

  #recovered(): void {
    clearTimeout(this.#retry);
    this.#retries = 0;
    this.#events.lost?.(false);
  }
}

/** 96 random bits, in letters and digits, which is all that a PeerJS id may hold. */
export function randomName(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(3)), (word) => word.toString(36).padStart(7, '0')).join('');
}
