import { isRelayed } from './relayed.js';

/** A WebRTC connection that a library is negotiating. */
export interface Connection {
  rtc: RTCPeerConnection;
  /** Unordered, and never retransmitted. */
  inputs: RTCDataChannel;
  control: RTCDataChannel;
  /** Releases it. May be called more than once. */
  destroy(): void;
}

export interface ChannelEvents {
  opened(): void;
  /** Anything at all has arrived. It comes before `message`. */
  heard(): void;
  message(bytes: Uint8Array, reliable: boolean): void;
  /** ICE has lost its route. */
  stalled(): void;
  /** `goodbye` tells a peer who hung up from a connection that broke. */
  ended(goodbye: boolean): void;
}

export const DATAGRAMS: RTCDataChannelInit = { negotiated: true, ordered: false, maxRetransmits: 0 };

const FLUSH_TIMEOUT_MS: number = 3000;
const ROUTE_CHECK_MS: number = 2000;
// Inputs that would queue behind this much are stale before they leave.
const MAX_DATAGRAM_BACKLOG: number = 64 * 1024;
// The link's own words are text, so they cannot be mistaken for messages.
const GOODBYE: string = 'bye';
const PING: string = 'ping';
const PONG: string = 'pong';

/** The two channels of one connection, used directly, whichever library negotiated it. */
export class Channels {
  readonly #connection: Connection;
  readonly #events: ChannelEvents;
  #opened: boolean = false;
  #ended: boolean = false;
  #relayed: boolean | undefined;
  #routeCheckedAt: number = -Infinity;
  #onFlushed: (() => void) | undefined;

  constructor(connection: Connection, events: ChannelEvents) {
    this.#connection = connection;
    this.#events = events;
    const { rtc, inputs, control } = connection;
    for (const channel of [inputs, control]) {
      channel.binaryType = 'arraybuffer';
      // This replaces simple-peer's handler, which would copy each message into a stream.
      channel.onmessage = ({ data }: MessageEvent): void => this.#receive(data, channel);
      channel.addEventListener('open', (): void => this.#checkOpen());
      channel.addEventListener('close', (): void => this.destroy());
    }
    rtc.addEventListener('iceconnectionstatechange', (): void => {
      if (rtc.iceConnectionState === 'disconnected') events.stalled();
    });
  }

  get buffered(): number {
    return this.#ended ? 0 : this.#connection.control.bufferedAmount;
  }

  /** ICE can move to another route without an event, so asking starts a new look every so often. */
  get relayed(): boolean | undefined {
    this.#checkRoute();
    return this.#relayed;
  }

  send(bytes: Uint8Array, reliable: boolean): void {
    const { inputs, control } = this.#connection;
    if (reliable) this.#write(control, bytes);
    else if (!this.#ended && inputs.bufferedAmount < MAX_DATAGRAM_BACKLOG) this.#write(inputs, bytes);
  }

  /** The other end answers on the same channel, even from a hidden tab. */
  ping(reliable: boolean): void {
    this.#write(reliable ? this.#connection.control : this.#connection.inputs, PING);
  }

  /**
   * Closing a connection discards what it has not delivered. So the goodbye queues behind the reliable messages, and
   * the other end hangs up when it has read that far.
   */
  sayGoodbye(): Promise<void> {
    return new Promise((resolve: () => void): void => {
      const deadline = setTimeout((): void => this.destroy(), FLUSH_TIMEOUT_MS);
      this.#onFlushed = (): void => {
        clearTimeout(deadline);
        resolve();
      };
      this.#write(this.#connection.control, GOODBYE);
    });
  }

  destroy(goodbye: boolean = false): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#connection.destroy();
    this.#onFlushed?.();
    this.#events.ended(goodbye);
  }

  #write(channel: RTCDataChannel, data: Uint8Array | string): void {
    if (this.#ended || channel.readyState !== 'open') return;
    try {
      channel.send(data as Uint8Array<ArrayBuffer>);
    } catch {
      // A gap would break the reliable channel's promise, so the connection ends. Later, so as not to re-enter the sender.
      if (channel === this.#connection.control) queueMicrotask((): void => this.destroy());
    }
  }

  #receive(data: unknown, channel: RTCDataChannel): void {
    // A message can overtake the other channel's `open` event.
    this.#checkOpen();
    if (data === GOODBYE) this.destroy(true);
    if (this.#ended) return;
    this.#events.heard();
    if (data === PING) this.#write(channel, PONG);
    else if (typeof data !== 'string') {
      this.#events.message(new Uint8Array(data as ArrayBuffer), channel === this.#connection.control);
    }
  }

  #checkOpen(): void {
    const { inputs, control } = this.#connection;
    if (this.#opened || this.#ended || inputs.readyState !== 'open' || control.readyState !== 'open') return;
    this.#opened = true;
    this.#checkRoute();
    this.#events.opened();
  }

  #checkRoute(): void {
    const now = performance.now();
    if (!this.#opened || this.#ended || now - this.#routeCheckedAt < ROUTE_CHECK_MS) return;
    this.#routeCheckedAt = now;
    this.#connection.rtc
      .getStats()
      .then(isRelayed)
      .catch((): undefined => undefined)
      .then((relayed: boolean | undefined): void => {
        this.#relayed = relayed ?? this.#relayed;
      });
  }
}
