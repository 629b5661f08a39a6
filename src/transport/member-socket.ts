import { BEATS_A_SECOND, Beat } from './beat.js';

/** In milliseconds without a message from the server. */
export interface Patience {
  /** For a connection's first message. */
  readonly connect: number;
  /** Between pings. */
  readonly ping: number;
  /** Until the connection is taken for dead. A change of network kills a socket without closing it. */
  readonly silence: number;
}

export interface Loss {
  readonly wasOpen: boolean;
  /** The server's, if it gave one as it hung up. */
  readonly reason?: string;
  readonly cause?: unknown;
}

export interface MemberSocketEvents {
  /** A connection has opened. Send the login. */
  opened(): void;
  /** Text, which no server of ours sends, comes as no bytes. */
  message(bytes: Uint8Array): void;
  /** The server has been silent. Send something that it answers. */
  ping(): void;
  /** A connection has failed or ended. Another follows, unless the socket is closed. */
  lost?(loss: Loss): void;
  /** Four times a second. */
  beat?(beats: number): void;
}

const MOST_BEATS_TO_RETRY: number = BEATS_A_SECOND;
const BEATS_TO_ANSWER: number = 3;

/** A member's WebSocket to the server. From `open` to `close` it watches for silence, and connects again when lost. */
export class MemberSocket {
  patience: Patience;
  readonly #create: () => WebSocket;
  readonly #events: MemberSocketEvents;
  readonly #beat: Beat = new Beat((beats: number): void => this.#check(beats));
  #socket: (WebSocket & { terminate?(): void }) | undefined;
  #wasOpen: boolean = false;
  #answered: boolean = false;
  #failures: number = 0;
  /** Counted one at a time, so that a page that was frozen does not take the server for dead. */
  #silentBeats: number = 0;
  #beatsToAnswer: number = Infinity;

  constructor(create: () => WebSocket, patience: Patience, events: MemberSocketEvents) {
    this.#create = create;
    this.patience = patience;
    this.#events = events;
  }

  get isOpen(): boolean {
    return this.#socket?.readyState === 1;
  }

  /** Whether the server has said anything on the present connection. */
  get answered(): boolean {
    return this.#answered;
  }

  get buffered(): number {
    return this.#socket?.bufferedAmount ?? 0;
  }

  open(): void {
    if (this.#beat.running) return;
    this.#beat.start();
    this.#connect();
  }

  /** The bytes are dropped if there is no connection. */
  send(bytes: Uint8Array): void {
    if (this.isOpen) this.#socket?.send(bytes as Uint8Array<ArrayBuffer>);
  }

  /** Pings now, and gives the server less than a second to answer. */
  checkAlive(): void {
    if (this.#beatsToAnswer < Infinity) return;
    this.#beatsToAnswer = BEATS_TO_ANSWER;
    this.#events.ping();
  }

  /** Ends the present connection as lost. */
  drop(reason?: string, cause?: unknown): void {
    const wasOpen = this.#wasOpen;
    this.#failures++;
    this.#disconnect();
    this.#events.lost?.({ wasOpen, reason, cause });
  }

  close(): void {
    this.#beat.stop();
    this.#disconnect();
  }

  #check(beats: number): void {
    const { connect, ping, silence } = this.patience;
    const silent = ++this.#silentBeats;
    if (!this.#socket) {
      if (silent >= Math.min(this.#failures, MOST_BEATS_TO_RETRY)) this.#connect();
    } else if (--this.#beatsToAnswer < 0 || silent > beatsIn(this.#answered ? silence : connect)) {
      this.drop('no answer');
    } else if (silent % beatsIn(ping) === 0) this.#events.ping();
    if (this.#beat.running) this.#events.beat?.(beats);
  }

  #connect(): void {
    this.#silentBeats = 0;
    let socket: WebSocket;
    try {
      socket = this.#socket = this.#create();
    } catch (cause) {
      // Later, like any other failure, so as not to re-enter the caller of `open`.
      queueMicrotask((): void => this.drop(undefined, cause));
      return;
    }
    socket.binaryType = 'arraybuffer';
    socket.onopen = (): void => {
      if (socket !== this.#socket) return;
      this.#wasOpen = true;
      this.#events.opened();
    };
    socket.onmessage = ({ data }: MessageEvent): void => {
      if (socket !== this.#socket) return;
      this.#answered = true;
      this.#silentBeats = 0;
      this.#beatsToAnswer = Infinity;
      this.#events.message(typeof data === 'string' ? new Uint8Array() : new Uint8Array(data));
      // A refusal, on which the listener drops the connection, is no success.
      if (socket === this.#socket) this.#failures = 0;
    };
    socket.onerror = socket.onclose = (event: Event): void => {
      if (socket === this.#socket) this.drop((event as CloseEvent).reason, (event as ErrorEvent).error);
    };
  }

  #disconnect(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#wasOpen = this.#answered = false;
    this.#silentBeats = 0;
    this.#beatsToAnswer = Infinity;
    // With the `ws` package, `close` keeps the process alive for 30 s when the server does not answer.
    if (socket?.terminate) socket.terminate();
    else socket?.close();
  }
}

function beatsIn(ms: number): number {
  return Math.ceil((ms * BEATS_A_SECOND) / 1000);
}
