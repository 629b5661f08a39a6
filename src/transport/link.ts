import { Channels, type Connection } from './channels.js';

/** `idle` waits for a first message; `down` is being made anew; `closed` opens again only if either end asks. */
export type LinkState = 'idle' | 'connecting' | 'open' | 'down' | 'closed';

export interface LinkEvents {
  /** Start a connection and `adopt` it, or ask the peer to. Called every second until one opens. */
  dial(): void;
  message(bytes: Uint8Array, reliable: boolean): void;
  state(state: LinkState): void;
}

const BEAT_MS: number = 250;
// Time is counted in beats, not read from the clock, so that a freeze of this page is not blamed on the network.
const BEATS_TO_PING: number = 2;
// ICE takes 5 s or more to notice a dead route, by when the match would have dropped the peer.
const BEATS_TO_DOWN: number = 5;
const BEATS_TO_REDIAL: number = 4;
const BEATS_TO_REPLACE_ATTEMPT: number = 24;
const BEATS_TO_CONNECT: number = 60;
const BEATS_TO_RECONNECT: number = 120;

/** The lasting tie to one peer. It watches its connection, and has a new one made while the old one may yet recover. */
export class Link {
  readonly #events: LinkEvents;
  #state: LinkState = 'idle';
  #current: Channels | undefined;
  #attempt: Channels | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;
  #beatAt: number = 0;
  #silentBeats: number = 0;
  #stateBeats: number = 0;
  #attemptBeats: number = 0;
  #onHeard: (() => void) | undefined;

  constructor(events: LinkEvents) {
    this.#events = events;
  }

  get state(): LinkState {
    return this.#state;
  }

  /** Whether an adopted connection has yet to open. */
  get attempting(): boolean {
    return this.#attempt !== undefined;
  }

  get buffered(): number {
    return this.#current?.buffered ?? 0;
  }

  get relayed(): boolean | undefined {
    return this.#current?.relayed;
  }

  /** Does nothing if the link is open or on its way. Throws what `dial` throws. */
  open(): void {
    if (this.#wake()) this.#events.dial();
  }

  /** The connection takes over when it opens. Returns what to call if its library gives up on it. */
  adopt(connection: Connection): () => void {
    const channels: Channels = new Channels(connection, {
      opened: (): void => this.#takeOver(channels),
      heard: (): void => {
        if (channels === this.#current) this.#heard();
      },
      message: (bytes: Uint8Array, reliable: boolean): void => {
        if (channels === this.#current) this.#events.message(bytes, reliable);
      },
      stalled: (): void => {
        if (channels === this.#current) this.#goDown();
      },
      ended: (goodbye: boolean): void => this.#ended(channels, goodbye),
    });
    this.#setAttempt(channels);
    this.#wake();
    return (): void => channels.destroy();
  }

  dropAttempt(): void {
    this.#setAttempt(undefined);
  }

  send(bytes: Uint8Array, reliable: boolean): void {
    if (this.#state === 'idle' && this.#wake()) this.#dial();
    this.#current?.send(bytes, reliable);
    // A hidden tab's timers are slowed, but its match goes on sending. Later, so as not to re-enter the sender.
    if (this.#timer !== undefined && performance.now() - this.#beatAt > 1.5 * BEAT_MS) {
      queueMicrotask((): void => this.#beat());
    }
  }

  /** Calls back once the other end shows that it is still there. */
  probe(alive: () => void): void {
    this.#onHeard = alive;
    this.#current?.ping(true);
  }

  /** Resolves when what was sent reliably has been read, or given up on. */
  async close(): Promise<void> {
    const last = this.#current;
    this.#current = undefined;
    const flushed = last?.sayGoodbye();
    this.#giveUp();
    await flushed;
  }

  #wake(): boolean {
    if (this.#timer !== undefined) return false;
    this.#timer = setInterval((): void => this.#beat(), BEAT_MS);
    this.#beatAt = performance.now();
    this.#enter('connecting');
    return true;
  }

  #beat(): void {
    const now = performance.now();
    if (this.#timer === undefined || now - this.#beatAt < BEAT_MS / 2) return;
    this.#beatAt = now;
    this.#stateBeats++;
    if (++this.#silentBeats >= BEATS_TO_PING) this.#current?.ping(false);
    if (this.#state !== 'connecting' && ++this.#attemptBeats > BEATS_TO_REPLACE_ATTEMPT) this.#setAttempt(undefined);
    if (this.#state === 'open') {
      if (this.#silentBeats > BEATS_TO_DOWN) this.#goDown();
    } else if (this.#stateBeats >= (this.#state === 'down' ? BEATS_TO_RECONNECT : BEATS_TO_CONNECT)) this.#giveUp();
    else if (this.#stateBeats % BEATS_TO_REDIAL === 0) this.#dial();
  }

  #heard(): void {
    this.#silentBeats = 0;
    const alive = this.#onHeard;
    this.#onHeard = undefined;
    this.#enter('open');
    alive?.();
  }

  #takeOver(channels: Channels): void {
    const old = this.#current;
    this.#current = channels;
    this.#attempt = undefined;
    old?.destroy();
    // Reliable messages may have died with the old connection, so listeners must hear of the change.
    if (this.#state === 'open') this.#enter('down');
    if (channels === this.#current) this.#heard();
  }

  #ended(channels: Channels, goodbye: boolean): void {
    if (channels === this.#current) {
      this.#current = undefined;
      if (goodbye) this.#giveUp();
      else this.#goDown();
    } else if (channels === this.#attempt) {
      this.#attempt = undefined;
      // With no route the first time, another try would only delay the error.
      if (this.#state === 'connecting') this.#giveUp();
    }
  }

  #goDown(): void {
    if (this.#state !== 'open') return;
    this.#enter('down');
    if (this.#timer !== undefined) this.#dial();
  }

  #dial(): void {
    try {
      this.#events.dial();
    } catch {
      // No connection could be made now. The next redial may do better, and the link gives up in time.
    }
  }

  #setAttempt(channels: Channels | undefined): void {
    const old = this.#attempt;
    this.#attempt = channels;
    this.#attemptBeats = 0;
    old?.destroy();
  }

  #giveUp(): void {
    clearInterval(this.#timer);
    const old = this.#current;
    this.#timer = this.#current = this.#onHeard = undefined;
    old?.destroy();
    this.#setAttempt(undefined);
    this.#enter('closed');
  }

  #enter(state: LinkState): void {
    if (state === this.#state) return;
    this.#state = state;
    this.#stateBeats = 0;
    this.#events.state(state);
  }
}
