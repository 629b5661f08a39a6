import { BEATS_A_SECOND, Beat } from './beat.js';
import { GOODBYE, isOutboxFrame, Outbox } from './outbox.js';
import type { Path, Payload } from './path.js';
import { PathChooser, PING, PONG } from './path-chooser.js';
import { RelayPath } from './relay/path.js';
import type { RelaySocket } from './relay/socket.js';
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
  /** Start a connection if a better one than `current` can now be had. Called every second while the link is open. */
  review(current: WebRtcPath | undefined): void;
  message(bytes: Uint8Array, reliable: boolean): void;
  state(state: LinkState): void;
}

const FLUSH_TIMEOUT_MS: number = 3000;
const BEATS_TO_CONNECT: number = 15 * BEATS_A_SECOND;
const BEATS_TO_RECONNECT: number = 30 * BEATS_A_SECOND;
const BEATS_PER_ATTEMPT: number = 6 * BEATS_A_SECOND;
const MOST_BEATS_PER_ATTEMPT: number = 30 * BEATS_A_SECOND;

/**
 * The lasting tie to one peer, and its state. It sends on the path that its `PathChooser` picks, and listens on both.
 * When the WebRTC connection falls silent it has a new one made, while the old one may yet recover.
 */
export class Link {
  readonly #events: LinkEvents;
  readonly #beat: Beat = new Beat((beats: number): void => this.#check(beats));
  readonly #paths: PathChooser;
  readonly #relay: RelayPath | undefined;
  #state: LinkState = 'idle';
  #outbox: Outbox = new Outbox();
  /** A WebRTC connection that has yet to open. */
  #attempt: WebRtcPath | undefined;
  /** Beats since the link woke, and when each of the rest last happened. */
  #now: number = 0;
  #stateSince: number = 0;
  #attemptSince: number = 0;
  /** Set while a closed link delivers its last messages. */
  #onFlushed: (() => void) | undefined;

  constructor(peer: PeerId, events: LinkEvents, relaySocket?: RelaySocket) {
    this.#events = events;
    this.#relay =
      relaySocket &&
      new RelayPath(relaySocket, peer, (payload, reliable) => this.#receive(this.#relay as Path, payload, reliable));
    this.#paths = new PathChooser(this.#relay, {
      changed: (path: Path | undefined): void => this.#pathChanged(path),
      callToRelay: (): void => events.callToRelay(),
    });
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
    return (this.#paths.current?.buffered ?? 0) + this.#outbox.unwrittenBytes;
  }

  get route(): Route | undefined {
    return this.#paths.route;
  }

  /** A link that is on its way gets its whole time again. */
  open(): void {
    if (this.#wake()) this.#dial();
    else if (this.#state === 'connecting') this.#stateSince = this.#now;
  }

  /** The connection takes over when it opens. Returns what to call if its library gives up on it. */
  adopt(connection: WebRtcConnection): () => void {
    const path: WebRtcPath = new WebRtcPath(connection, {
      opened: (): void => this.#takeOver(path),
      receive: (payload: Payload, reliable: boolean): void => this.#receive(path, payload, reliable),
      stalled: (): void => {
        if (path === this.#paths.current) this.#goDown();
      },
      ended: (): void => this.#ended(path),
    });
    this.#wake();
    this.#setAttempt(path);
    return (): void => path.destroy();
  }

  dropAttempt(): void {
    this.#setAttempt(undefined);
  }

  /** Gets ready to meet the peer on the relay. With `alone`, WebRTC is not waited for. */
  expectRelay(alone: boolean): void {
    if (!this.#relay?.socket.offered) return;
    this.#wake();
    this.#relay.socket.want();
    if (alone && this.#state !== 'open') this.#paths.skipToRelay();
  }

  /** Reliable messages wait for a link that is on its way. */
  send(bytes: Uint8Array, reliable: boolean): void {
    if (this.#state === 'idle' && this.#wake()) this.#dial();
    if (!reliable) this.#paths.current?.send(bytes, false);
    else if (this.#state !== 'closed') this.#outbox.send(bytes);
  }

  /**
   * Ends the link for good. Closing a connection discards what it has not delivered, so the goodbye queues behind the
   * reliable messages. Resolves when the peer has read that far, or has had its time.
   */
  async close(sayGoodbye: boolean): Promise<void> {
    if (sayGoodbye && this.#paths.current) {
      await new Promise<void>((resolve: () => void): void => {
        const deadline = setTimeout(resolve, FLUSH_TIMEOUT_MS);
        this.#onFlushed = (): void => {
          clearTimeout(deadline);
          resolve();
        };
        this.#outbox.send(GOODBYE);
        this.#setAttempt(undefined);
        this.#enter('closed');
      });
    }
    this.giveUp();
    this.#relay?.release();
  }

  giveUp(): void {
    this.#beat.stop();
    this.#outbox = new Outbox();
    this.#paths.clear();
    this.#setAttempt(undefined);
    this.#onFlushed?.();
    this.#enter('closed');
  }

  #wake(): boolean {
    if (this.#beat.running) return false;
    this.#beat.start();
    this.#paths.resetSilence();
    this.#enter('connecting');
    return true;
  }

  #check(beats: number): void {
    const isNewSecond = (this.#now % BEATS_A_SECOND) + beats >= BEATS_A_SECOND;
    this.#now += beats;
    this.#paths.passTime(beats, this.#attempt);
    this.#outbox.beat();
    if (this.#state === 'closed') return;
    this.#paths.ping(this.#state === 'connecting', isNewSecond);
    const age = this.#now - this.#stateSince;
    if (this.#state !== 'connecting') this.#replaceOldAttempt();
    if (this.#state === 'open') {
      if (this.#paths.isSilent) this.#goDown();
      else if (isNewSecond && this.#paths.onRelay && this.#attempt) this.#dial();
      else if (isNewSecond && !this.#attempt) this.#dial((): void => this.#events.review(this.#paths.webRtc));
    } else if (this.#state === 'down' && age >= BEATS_TO_RECONNECT) this.giveUp();
    else if (isNewSecond) {
      if (this.#state === 'connecting' && age >= BEATS_TO_CONNECT) this.#events.overdue();
      if (this.#beat.running) this.#dial();
    }
  }

  /** On the relay a better route is looked for less and less often, since each try costs the page some work. */
  #replaceOldAttempt(): void {
    const isSettled = this.#paths.onRelay && this.#state === 'open';
    const patience = isSettled ? Math.min(this.#paths.beatsOnPath / 2, MOST_BEATS_PER_ATTEMPT) : 0;
    if (this.#now - this.#attemptSince <= Math.max(patience, BEATS_PER_ATTEMPT)) return;
    this.#setAttempt(undefined);
    if (isSettled) this.#dial();
  }

  #receive(path: Path, payload: Payload, reliable: boolean): void {
    if (!this.#beat.running) return;
    if (this.#state !== 'closed') this.#heard(path, payload);
    if (payload === PING) path.send(PONG, reliable);
    if (typeof payload === 'string') return;
    // What another release has written passes as it is, so that the match can tell the player to update.
    const bytes = reliable && isOutboxFrame(payload) ? this.#outbox.receive(payload, path) : payload;
    if (!this.#outbox.unacknowledged) this.#onFlushed?.();
    if (bytes === GOODBYE) this.giveUp();
    else if (bytes && this.#state !== 'closed') this.#events.message(bytes, reliable);
  }

  #heard(path: Path, payload?: Payload): void {
    this.#paths.heard(path, payload, this.#state === 'open');
    this.#enter('open');
  }

  #pathChanged(path: Path | undefined): void {
    this.#outbox.moveTo(path);
    if (this.#paths.onRelay && this.#state === 'open') this.#dial();
  }

  #takeOver(path: WebRtcPath): void {
    const { webRtc, current } = this.#paths;
    this.#attempt = undefined;
    this.#paths.replaceWebRtc(path);
    // The peer may be a page that has reloaded, so listeners must hear of the change.
    if (webRtc && webRtc === current && this.#state === 'open' && !path.connection.renews) this.#enter('down');
    if (path === this.#paths.webRtc) this.#heard(path);
  }

  #ended(path: WebRtcPath): void {
    if (path === this.#attempt) this.#attempt = undefined;
    if (!this.#paths.forget(path)) return;
    this.#onFlushed?.();
    this.#goDown();
  }

  #goDown(): void {
    if (this.#state !== 'open') return;
    this.#paths.hurryToRelay();
    this.#enter('down');
    if ((this.#state as LinkState) === 'down') this.#dial();
  }

  #dial(dial: () => void = this.#events.dial): void {
    try {
      dial();
    } catch {
      // No connection could be made now. The next redial may do better, and the link gives up in time.
    }
  }

  #setAttempt(path: WebRtcPath | undefined): void {
    const old = this.#attempt;
    this.#attempt = path;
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
