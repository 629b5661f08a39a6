import { BEATS_A_SECOND, Beat } from './beat.js';
import type { Path, Payload } from './path.js';
import { RelayPath } from './relay/path.js';
import type { RelaySocket } from './relay/socket.js';
import { GOODBYE, ReliableStream } from './reliable-stream.js';
import type { PeerId, Route } from './transport.js';
import { type WebRtcConnection, WebRtcPath } from './webrtc-path.js';

/** `idle` waits for a first message; `down` is being made anew; `closed` opens again only if either end asks. */
export type LinkState = 'idle' | 'connecting' | 'open' | 'down' | 'closed';

export interface LinkEvents {
  /** Start a WebRTC connection and `adopt` it, or ask the peer to. Called every second until one opens. */
  dial(): void;
  /** Ask the peer to connect to the relay. Called every second while it is wanted and silent. */
  callToRelay(): void;
  /** The link should have opened by now. Called every second until it does, or `giveUp` is called. */
  overdue(): void;
  message(bytes: Uint8Array, reliable: boolean): void;
  state(state: LinkState): void;
}

const PING: string = 'ping';
const PONG: string = 'pong';
const FLUSH_TIMEOUT_MS: number = 3000;
// Beats of silence. ICE takes 5 s or more to notice a dead route, by when the match would have dropped the peer.
const SILENCE_TO_PING: number = 0.5 * BEATS_A_SECOND;
const SILENCE_TO_RELAY: number = BEATS_A_SECOND;
const SILENCE_TO_DOWN: number = 1.5 * BEATS_A_SECOND;
/** WebRTC's head start on a new link, so that most pairs never touch the relay. */
const BEATS_TO_FIRST_RELAY: number = 1.5 * BEATS_A_SECOND;
const BEATS_TO_CONNECT: number = 15 * BEATS_A_SECOND;
const BEATS_TO_RECONNECT: number = 30 * BEATS_A_SECOND;
const BEATS_PER_ATTEMPT: number = 6 * BEATS_A_SECOND;
const MOST_BEATS_PER_ATTEMPT: number = 30 * BEATS_A_SECOND;

/**
 * The lasting tie to one peer. It sends on the best path that answers, WebRTC before the relay, and listens on both.
 * When the WebRTC connection falls silent it has a new one made, while the old one may yet recover.
 */
export class Link {
  readonly #events: LinkEvents;
  readonly #beat: Beat = new Beat((beats: number): void => this.#check(beats));
  readonly #relaySocket: RelaySocket | undefined;
  readonly #relay: RelayPath | undefined;
  #state: LinkState = 'idle';
  #stream: ReliableStream = new ReliableStream();
  #connection: WebRtcPath | undefined;
  #attempt: WebRtcPath | undefined;
  #path: Path | undefined;
  /** Beats since the link woke, and when each of the rest last happened. */
  #now: number = 0;
  #stateSince: number = 0;
  #pathSince: number = 0;
  #attemptSince: number = 0;
  #connectionAnsweredAt: number = 0;
  #silence: number = 0;
  /** Set while a closed link delivers its last messages. */
  #onFlushed: (() => void) | undefined;

  constructor(peer: PeerId, events: LinkEvents, relaySocket?: RelaySocket) {
    this.#events = events;
    this.#relaySocket = relaySocket;
    if (!relaySocket) return;
    const relay: RelayPath = new RelayPath(relaySocket, peer, {
      receive: (payload: Payload, reliable: boolean): void => this.#receive(relay, payload, reliable),
      gap: (): void => this.#stream.gap(relay),
    });
    this.#relay = relay;
  }

  get state(): LinkState {
    return this.#state;
  }

  /** For how long it has been in that state, less any time for which this page was frozen. */
  get seconds(): number {
    return (this.#now - this.#stateSince) / BEATS_A_SECOND;
  }

  /** Whether an adopted connection has yet to open. */
  get attempting(): boolean {
    return this.#attempt !== undefined;
  }

  get buffered(): number {
    return this.#stream.buffered;
  }

  get route(): Route | undefined {
    return this.#onRelay ? 'relay' : this.#connection?.route;
  }

  /** A link that is on its way gets its whole time again. Throws what `dial` throws. */
  open(): void {
    if (this.#wake()) this.#events.dial();
    else if (this.#state === 'connecting') this.#stateSince = this.#now;
  }

  /** The connection takes over when it opens. Returns what to call if its library gives up on it. */
  adopt(connection: WebRtcConnection): () => void {
    const channels: WebRtcPath = new WebRtcPath(connection, {
      opened: (): void => this.#takeOver(channels),
      receive: (payload: Payload, reliable: boolean): void => this.#receive(channels, payload, reliable),
      stalled: (): void => {
        if (channels === this.#path) this.#goDown();
      },
      ended: (): void => this.#ended(channels),
    });
    this.#wake();
    this.#setAttempt(channels);
    return (): void => channels.destroy();
  }

  dropAttempt(): void {
    this.#setAttempt(undefined);
  }

  /** The peer has asked to meet on the relay. */
  expectRelay(): void {
    if (!this.#relaySocket?.offered) return;
    this.#wake();
    this.#relaySocket.want();
  }

  /** Reliable messages wait for a link that is on its way. */
  send(bytes: Uint8Array, reliable: boolean): void {
    if (this.#state === 'idle' && this.#wake()) this.#dial();
    if (!reliable) this.#path?.send(bytes, false);
    else if (this.#state !== 'closed') this.#stream.send(bytes);
  }

  /**
   * Ends the link for good. Closing a connection discards what it has not delivered, so the goodbye queues behind the
   * reliable messages. Resolves when the peer has read that far, or has had its time.
   */
  async close(sayGoodbye: boolean): Promise<void> {
    if (sayGoodbye && this.#path) {
      await new Promise<void>((resolve: () => void): void => {
        const deadline = setTimeout(resolve, FLUSH_TIMEOUT_MS);
        this.#onFlushed = (): void => {
          clearTimeout(deadline);
          resolve();
        };
        this.#stream.send(GOODBYE);
        this.#setAttempt(undefined);
        this.#enter('closed');
      });
    }
    this.giveUp();
    this.#relay?.release();
  }

  giveUp(): void {
    const old = this.#connection;
    this.#beat.stop();
    this.#connection = this.#path = undefined;
    this.#stream = new ReliableStream();
    if (this.#relay) this.#stream.gap(this.#relay);
    old?.destroy();
    this.#setAttempt(undefined);
    this.#onFlushed?.();
    this.#enter('closed');
  }

  get #onRelay(): boolean {
    return this.#path !== undefined && this.#path === this.#relay;
  }

  #wake(): boolean {
    if (this.#beat.running) return false;
    this.#beat.start();
    this.#silence = 0;
    this.#enter('connecting');
    return true;
  }

  #check(beats: number): void {
    const isNewSecond = (this.#now % BEATS_A_SECOND) + beats >= BEATS_A_SECOND;
    this.#now += beats;
    // However late this timer is, the peer gets a ping and a beat to answer it before its silence counts for more.
    this.#silence = Math.min(this.#silence + beats, this.#silence < SILENCE_TO_PING ? SILENCE_TO_PING : Infinity);
    this.#stream.beat();
    if (this.#state === 'closed') return;
    this.#ping(isNewSecond);
    const age = this.#now - this.#stateSince;
    if (this.#state !== 'connecting') this.#replaceOldAttempt();
    if (this.#state === 'open') {
      if (this.#silence >= SILENCE_TO_DOWN) this.#goDown();
      else if (isNewSecond && this.#onRelay && this.#attempt) this.#dial();
    } else if (this.#state === 'down' && age >= BEATS_TO_RECONNECT) this.giveUp();
    else if (isNewSecond) {
      if (this.#state === 'connecting' && age >= BEATS_TO_CONNECT) this.#events.overdue();
      if (this.#beat.running) this.#dial();
    }
  }

  /** The other end answers on the same path, even from a hidden tab. */
  #ping(isNewSecond: boolean): void {
    if (this.#silence >= SILENCE_TO_PING || this.#onRelay) this.#connection?.send(PING, false);
    if (!this.#relaySocket?.offered) return;
    const limit = this.#state === 'connecting' ? BEATS_TO_FIRST_RELAY : SILENCE_TO_RELAY;
    const isUnanswered = this.#silence >= limit;
    // If only one direction of the connection is dead, the peer notices nothing until it gets these.
    if (isUnanswered || (this.#onRelay && (isNewSecond || this.#silence >= SILENCE_TO_PING))) {
      this.#relay?.send(PING, false);
    }
    if (isUnanswered && (isNewSecond || this.#silence === limit)) this.#events.callToRelay();
  }

  /** On the relay a better route is looked for less and less often, since each try costs the page some work. */
  #replaceOldAttempt(): void {
    const isSettled = this.#onRelay && this.#state === 'open';
    const patience = isSettled ? Math.min((this.#now - this.#pathSince) / 2, MOST_BEATS_PER_ATTEMPT) : 0;
    if (this.#now - this.#attemptSince <= Math.max(patience, BEATS_PER_ATTEMPT)) return;
    this.#setAttempt(undefined);
    if (isSettled) this.#dial();
  }

  #receive(path: Path, payload: Payload, reliable: boolean): void {
    if (!this.#beat.running) return;
    if (this.#state !== 'closed') this.#heard(path, payload);
    if (payload === PING) path.send(PONG, reliable);
    else if (payload === GOODBYE) {
      if (reliable && this.#stream.accept(path)) this.giveUp();
    } else if (typeof payload === 'string') {
      this.#stream.hear(path, payload);
      if (this.#stream.settled) this.#onFlushed?.();
    } else if ((!reliable || this.#stream.accept(path)) && this.#state !== 'closed') {
      this.#events.message(payload, reliable);
    }
  }

  #heard(path: Path, payload?: Payload): void {
    if (path === this.#relay) {
      // A ping on the relay means that the peer does not hear the connection, unless that has only just answered.
      const isUnheard = payload === PING && this.#now - this.#connectionAnsweredAt > SILENCE_TO_RELAY;
      if (isUnheard || this.#state !== 'open' || this.#silence >= SILENCE_TO_RELAY) this.#use(path);
    } else if (payload === undefined || payload === PONG) {
      // Only these show that both directions work.
      this.#connectionAnsweredAt = this.#now;
      this.#use(path);
    }
    this.#silence = 0;
    this.#enter('open');
  }

  #use(path: Path | undefined): void {
    if (path === this.#path) return;
    this.#path = path;
    this.#pathSince = this.#now;
    this.#stream.moveTo(path);
    if (this.#onRelay && this.#state === 'open') this.#dial();
  }

  #takeOver(channels: WebRtcPath): void {
    const old = this.#connection;
    const replacesPath = old !== undefined && old === this.#path;
    this.#connection = channels;
    this.#attempt = undefined;
    this.#use(channels);
    old?.destroy();
    // The peer may be a page that has reloaded, so listeners must hear of the change.
    if (replacesPath && this.#state === 'open') this.#enter('down');
    if (channels === this.#connection) this.#heard(channels);
  }

  #ended(channels: WebRtcPath): void {
    if (channels === this.#attempt) this.#attempt = undefined;
    if (channels === this.#connection) this.#connection = undefined;
    if (channels !== this.#path) return;
    this.#use(undefined);
    this.#onFlushed?.();
    this.#goDown();
  }

  #goDown(): void {
    if (this.#state !== 'open') return;
    this.#silence = Math.max(this.#silence, SILENCE_TO_RELAY - 1);
    this.#enter('down');
    if ((this.#state as LinkState) === 'down') this.#dial();
  }

  #dial(): void {
    try {
      this.#events.dial();
    } catch {
      // No connection could be made now. The next redial may do better, and the link gives up in time.
    }
  }

  #setAttempt(channels: WebRtcPath | undefined): void {
    const old = this.#attempt;
    this.#attempt = channels;
    this.#attemptSince = this.#now;
    old?.destroy();
  }

  #enter(state: LinkState): void {
    if (state === this.#state) return;
    this.#state = state;
    this.#stateSince = this.#now;
    this.#events.state(state);
  }
}
