import SimplePeer from 'simple-peer/simplepeer.min.js';
import { isRelayed } from '../relayed.js';
import { readSignal, type Signal } from './signal.js';

export interface WebRtc {
  RTCPeerConnection: typeof RTCPeerConnection;
  RTCSessionDescription: typeof RTCSessionDescription;
  RTCIceCandidate: typeof RTCIceCandidate;
}

export interface LinkOptions {
  wrtc: WebRtc;
  iceServers: RTCIceServer[];
  /** True at exactly one end. */
  offers: boolean;
  onSignal(signal: Signal): void;
  onMessage(bytes: Uint8Array, reliable: boolean): void;
  onState(state: LinkState): void;
}

export type LinkState = 'connecting' | 'open' | 'down' | 'closed';

const CONNECT_TIMEOUT_MS: number = 15_000;
const FLUSH_TIMEOUT_MS: number = 3000;
const ROUTE_CHECK_MS: number = 2000;
const MAX_CANDIDATES: number = 256;
// Inputs that would queue behind this much are stale before they leave.
const MAX_DATAGRAM_BACKLOG: number = 64 * 1024;
// The link's own words are text, so they cannot be mistaken for messages.
const GOODBYE: string = 'bye';
const PING: string = 'ping';
const PONG: string = 'pong';

/** One WebRTC connection with its two channels. simple-peer negotiates it; the channels are used directly. */
export class Link {
  /** Resolves when the connection and its timers have been released. */
  readonly released: Promise<void>;
  readonly #options: LinkOptions;
  readonly #peer: SimplePeer.Instance;
  readonly #connection: RTCPeerConnection;
  readonly #inputs: RTCDataChannel;
  readonly #control: RTCDataChannel;
  #state: LinkState = 'connecting';
  #deadline: ReturnType<typeof setTimeout>;
  #described: boolean = false;
  #candidates: number = 0;
  #relayed: boolean | undefined;
  #routeCheckedAt: number = -Infinity;
  #onPong: (() => void) | undefined;

  constructor(options: LinkOptions) {
    this.#options = options;
    const { peer, connection, inputs } = createPeer(options);
    this.#peer = peer;
    this.#connection = connection;
    this.#inputs = inputs;
    this.#control = connection.createDataChannel('control', { negotiated: true, id: 1 });
    for (const channel of [inputs, this.#control]) {
      channel.binaryType = 'arraybuffer';
      // This replaces simple-peer's handler, whose stream can defer a message to a timer, which hidden tabs throttle.
      channel.onmessage = ({ data }: MessageEvent): void => this.#receive(data, channel !== inputs);
      channel.addEventListener('open', (): void => this.#checkOpen());
      channel.addEventListener('close', (): void => this.#destroy());
    }
    peer.on('signal', (signal: unknown): void => options.onSignal(signal as Signal));
    peer.on('iceStateChange', (ice: RTCIceConnectionState): void => {
      if (this.#state === 'open' && ice === 'disconnected') this.#enter('down');
      else if (this.#state === 'down' && (ice === 'connected' || ice === 'completed')) this.#enter('open');
    });
    peer.on('error', (): void => this.#destroy());
    this.released = new Promise((resolve: () => void): void => {
      peer.on('close', (): void => {
        this.#destroy();
        resolve();
      });
    });
    this.#deadline = setTimeout((): void => this.#destroy(), CONNECT_TIMEOUT_MS);
  }

  get state(): LinkState {
    return this.#state;
  }

  get buffered(): number {
    return this.#state === 'closed' ? 0 : this.#control.bufferedAmount;
  }

  /** ICE can move to another route without an event, so asking starts a new look every so often. */
  get relayed(): boolean | undefined {
    this.#checkRoute();
    return this.#relayed;
  }

  /** Takes what the other end's `onSignal` gave. Anything malformed, repeated or out of turn is ignored. */
  signal(value: unknown): void {
    const signal = readSignal(value);
    if (!signal || this.#state === 'closed' || this.#peer.destroyed) return;
    if (signal.type === 'candidate') {
      if (++this.#candidates > MAX_CANDIDATES) return;
    } else {
      if (this.#described || signal.type !== (this.#options.offers ? 'answer' : 'offer')) return;
      this.#described = true;
    }
    this.#peer.signal(signal as SimplePeer.SignalData);
  }

  send(bytes: Uint8Array, reliable: boolean): void {
    if (this.#state === 'closed') return;
    if (reliable) this.#write(this.#control, bytes);
    else if (this.#inputs.bufferedAmount < MAX_DATAGRAM_BACKLOG) this.#write(this.#inputs, bytes);
  }

  /** Calls back if the other end is still there. An open link does not show that: ICE takes seconds to notice. */
  probe(alive: () => void): void {
    this.#onPong = alive;
    this.#write(this.#control, PING);
  }

  /**
   * Closing a connection discards what it has not delivered. So the goodbye queues behind the reliable messages, and
   * the other end hangs up when it has read that far.
   */
  close(): void {
    if (this.#state === 'open' || this.#state === 'down') {
      this.#enter('closed');
      this.#deadline = setTimeout((): void => this.#destroy(), FLUSH_TIMEOUT_MS);
      this.#write(this.#control, GOODBYE);
    } else if (this.#state === 'connecting') {
      this.#destroy();
    }
  }

  #write(channel: RTCDataChannel, data: Uint8Array | string): void {
    if (channel.readyState !== 'open') return;
    try {
      channel.send(data as Uint8Array<ArrayBuffer>);
    } catch {
      // A gap would break the reliable channel's promise, so the link ends. Later, so as not to re-enter the sender.
      if (channel === this.#control) this.#peer.destroy();
    }
  }

  #receive(data: unknown, reliable: boolean): void {
    // A message can overtake the other channel's `open` event.
    this.#checkOpen();
    if (data === GOODBYE) this.#destroy();
    if (this.#state === 'closed') return;
    if (typeof data !== 'string') this.#options.onMessage(new Uint8Array(data as ArrayBuffer), reliable);
    else if (data === PING) this.#write(this.#control, PONG);
    else if (data === PONG) this.#onPong?.();
  }

  #checkOpen(): void {
    if (this.#state !== 'connecting') return;
    if (this.#inputs.readyState !== 'open' || this.#control.readyState !== 'open') return;
    clearTimeout(this.#deadline);
    this.#enter('open');
    this.#checkRoute();
  }

  #checkRoute(): void {
    const now = performance.now();
    if (this.#state !== 'open' || now - this.#routeCheckedAt < ROUTE_CHECK_MS) return;
    this.#routeCheckedAt = now;
    this.#connection
      .getStats()
      .then(isRelayed)
      .catch((): undefined => undefined)
      .then((relayed: boolean | undefined): void => {
        this.#relayed = relayed ?? this.#relayed;
      });
  }

  #destroy(): void {
    clearTimeout(this.#deadline);
    this.#peer.destroy();
    this.#enter('closed');
  }

  #enter(state: LinkState): void {
    if (state === this.#state) return;
    this.#state = state;
    this.#options.onState(state);
  }
}

/** simple-peer keeps its connection and channel private, so a subclass catches them as they are made. */
function createPeer({ wrtc, iceServers, offers }: LinkOptions): {
  peer: SimplePeer.Instance;
  connection: RTCPeerConnection;
  inputs: RTCDataChannel;
} {
  let made: { connection: RTCPeerConnection; inputs: RTCDataChannel } | undefined;
  class Connection extends wrtc.RTCPeerConnection {
    override createDataChannel(label: string | null, init?: RTCDataChannelInit): RTCDataChannel {
      const channel = super.createDataChannel(label ?? 'inputs', init);
      made ??= { connection: this, inputs: channel };
      return channel;
    }

    // simple-peer ends the connection over one unusable candidate, though the others may do.
    override addIceCandidate(candidate?: RTCIceCandidateInit | null): Promise<void> {
      return super.addIceCandidate(candidate).catch((): void => {});
    }
  }
  const { RTCSessionDescription, RTCIceCandidate } = wrtc;
  const peer = new SimplePeer({
    initiator: offers,
    wrtc: { RTCPeerConnection: Connection, RTCSessionDescription, RTCIceCandidate },
    // Always given: the default names public STUN servers.
    config: { iceServers },
    channelName: 'inputs',
    channelConfig: { negotiated: true, id: 0, ordered: false, maxRetransmits: 0 },
    // This timer does nothing when candidates trickle, and is never cleared: at its default it would outlive the link.
    iceCompleteTimeout: 1,
  });
  if (made) return { peer, ...made };
  peer.on('error', (): void => {});
  throw new Error('No RTCPeerConnection could be made');
}
