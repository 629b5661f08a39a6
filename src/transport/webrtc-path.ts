import { MAX_DATAGRAM_BACKLOG, type Path, type Payload } from './path.js';
import type { Route } from './transport.js';
import { type TurnUse, turnUse } from './turn-use.js';

/** A WebRTC connection that a library is negotiating. */
export interface WebRtcConnection {
  rtc: RTCPeerConnection;
  /** Unordered, and never retransmitted. */
  inputs: RTCDataChannel;
  control: RTCDataChannel;
  /** What it was made with, if that can go out of date. */
  config?: RTCConfiguration;
  /** Whether it replaces a connection that still works. */
  renews?: boolean;
  /** Releases it. May be called more than once. */
  destroy(): void;
}

export interface WebRtcPathEvents {
  opened(): void;
  /** Only between `opened` and `ended`. */
  receive(payload: Payload, reliable: boolean): void;
  /** ICE has lost its route. */
  stalled(): void;
  ended(): void;
}

export const DATAGRAMS: RTCDataChannelInit = { negotiated: true, ordered: false, maxRetransmits: 0 };

const LONGEST_ROUTE_CHECK_MS: number = 4000;
const MOST_EARLY_MESSAGES: number = 256;
// Only the end that uses TURN knows so for sure, so each tells the other.
const BY_TURN: string = 'route turn';
const DIRECT: string = 'route direct';

/** The way to one peer over the two data channels of a connection, whichever library negotiated it. */
export class WebRtcPath implements Path {
  /** SCTP has flow control of its own. This only bounds what is kept for a peer that acknowledges nothing. */
  readonly window: number = 2 ** 21;
  readonly connection: WebRtcConnection;
  readonly #events: WebRtcPathEvents;
  /** A message can overtake the other channel's `open` event. */
  readonly #early: [Payload, boolean][] = [];
  #state: 'opening' | 'open' | 'ended' = 'opening';
  #turn: TurnUse | undefined;
  #peerSaysTurn: boolean | undefined;
  #routeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(connection: WebRtcConnection, events: WebRtcPathEvents) {
    this.connection = connection;
    this.#events = events;
    const { rtc, inputs, control } = connection;
    for (const channel of [inputs, control]) {
      channel.binaryType = 'arraybuffer';
      // This replaces simple-peer's handler, which would copy each message into a stream.
      channel.onmessage = ({ data }: MessageEvent): void => {
        this.#checkOpen();
        this.#receive(typeof data === 'string' ? data : new Uint8Array(data), channel === control);
      };
      channel.addEventListener('open', (): void => this.#checkOpen());
      channel.addEventListener('close', (): void => this.destroy());
    }
    rtc.addEventListener('iceconnectionstatechange', (): void => {
      if (rtc.iceConnectionState === 'disconnected') events.stalled();
    });
  }

  get buffered(): number {
    return this.#state === 'ended' ? 0 : this.connection.control.bufferedAmount;
  }

  /** Whether the other end has described itself, and ICE has found no route to it so far. */
  get isSearching(): boolean {
    const { remoteDescription, iceConnectionState } = this.connection.rtc;
    return !!remoteDescription && (iceConnectionState === 'new' || iceConnectionState === 'checking');
  }

  get usesTurnHere(): boolean {
    return !!this.#turn?.here;
  }

  get route(): Route | undefined {
    const here = this.#turn?.here;
    const there = this.#peerSaysTurn ?? this.#turn?.there;
    if (here || there) return 'turn';
    return here === false && there === false ? 'direct' : undefined;
  }

  send(payload: Payload, reliable: boolean): void {
    const channel = reliable ? this.connection.control : this.connection.inputs;
    if (this.#state === 'ended' || channel.readyState !== 'open') return;
    if (!reliable && channel.bufferedAmount >= MAX_DATAGRAM_BACKLOG) return;
    try {
      channel.send(payload as Uint8Array<ArrayBuffer>);
    } catch {
      // A gap would break the reliable channel's promise, so the connection ends. Later, so as not to re-enter the sender.
      if (!reliable) return;
      this.#state = 'ended';
      queueMicrotask((): void => this.#release());
    }
  }

  destroy(): void {
    if (this.#state === 'ended') return;
    this.#state = 'ended';
    this.#release();
  }

  #release(): void {
    clearTimeout(this.#routeTimer);
    this.connection.destroy();
    this.#events.ended();
  }

  #receive(payload: Payload, reliable: boolean): void {
    if (payload === BY_TURN || payload === DIRECT) this.#peerSaysTurn = payload === BY_TURN;
    else if (this.#state === 'open') this.#events.receive(payload, reliable);
    else if (this.#state === 'opening' && this.#early.push([payload, reliable]) > MOST_EARLY_MESSAGES) this.destroy();
  }

  #checkOpen(): void {
    const { inputs, control } = this.connection;
    if (this.#state !== 'opening' || inputs.readyState !== 'open' || control.readyState !== 'open') return;
    this.#state = 'open';
    void this.#checkRoute(125);
    this.#events.opened();
    for (const early of this.#early.splice(0)) this.#receive(...early);
  }

  /** ICE can move to another route without an event, most often in its first seconds. */
  async #checkRoute(nextMs: number): Promise<void> {
    const turn = await this.connection.rtc.getStats().then(turnUse, (): undefined => undefined);
    if (this.#state === 'ended') return;
    if (turn && turn.here !== this.#turn?.here) this.send(turn.here ? BY_TURN : DIRECT, true);
    this.#turn = turn ?? this.#turn;
    this.#routeTimer = setTimeout(
      (): unknown => this.#checkRoute(Math.min(2 * nextMs, LONGEST_ROUTE_CHECK_MS)),
      nextMs,
    );
  }
}
