import { HitconfirmError } from '../base/error.js';
import { encode } from '../bytes/msgpack.js';
import { isPassing } from '../lobby/back-off.js';
import { BEATS_A_SECOND } from '../transport/beat.js';
import { MemberSocket, type Patience } from '../transport/member-socket.js';
import type { RelayServer } from '../transport/relay/socket.js';
import { type PageMessage, type Ranked, rankedUrl, readRefereeMessage, type Verdict } from '../wire/ranked.js';
import type { Rejoin } from './rejoin-token.js';

const PATIENCE: Patience = { connect: 6000, ping: 500, silence: 2000 };
/** How long a server may be out of reach: at first, and once the match is known, which a restart of it must fit into. */
const FIRST_ANSWER_MS: number = 10_000;
const UNREACHABLE_MS: number = 60_000;

/** A player's socket to the referee, from the login to the verdict. It connects again whenever it is lost. */
export class RefereeLink {
  /** Resolves with the first terms, or without any if the verdict comes first. Rejects if the server refuses. */
  readonly answered: Promise<Ranked<'terms'> | undefined>;
  /** It never rejects. If `answered` does, this is `void`. */
  readonly verdict: Promise<Verdict>;
  /** Gets what follows the first terms. It returns false if it has missed something. */
  listener: (message: Ranked<'terms' | 'log'>) => boolean = () => true;
  /** The newest. */
  terms: Ranked<'terms'> | undefined;
  readonly #socket: MemberSocket;
  #id: string | undefined;
  /** Whether the present connection has had the terms, which say what the server lacks. */
  #isAdmitted: boolean = false;
  #hasQuit: boolean = false;
  #silentMs: number = 0;
  #failure: HitconfirmError = new HitconfirmError('signaling-unreachable', 'The server does not answer playRanked');
  #answer!: { resolve(terms?: Ranked<'terms'>): void; reject(error: HitconfirmError): void };
  #resolveVerdict!: (verdict: Verdict) => void;

  constructor({ Socket, url, login }: RelayServer, back: Rejoin | undefined) {
    this.#id = back?.id;
    this.answered = new Promise((resolve, reject): void => {
      this.#answer = { resolve, reject };
    });
    this.verdict = new Promise((resolve): void => {
      this.#resolveVerdict = resolve;
    });
    this.#socket = new MemberSocket(
      (): WebSocket => new Socket(rankedUrl(url, this.terms?.ticket ?? back?.ticket)),
      PATIENCE,
      {
        opened: (): void => {
          this.#isAdmitted = false;
          this.#write({ type: 'login', ...login, id: this.#id, page: this.terms?.page });
          if (this.#hasQuit) this.#write({ type: 'quit' });
        },
        message: (bytes: Uint8Array): void => this.#receive(bytes),
        ping: (): void => this.#write({ type: 'ping' }),
        beat: (): void => this.#beat(),
      },
    );
    this.#socket.open();
  }

  /** A `quit` is said again on each new connection. Anything else is dropped while there is none. */
  send(message: PageMessage): void {
    this.#hasQuit ||= message.type === 'quit';
    if (this.#isAdmitted || message.type === 'quit') this.#write(message);
  }

  /** Hangs up without the server's verdict, which this page will then never learn. */
  giveUp(reason: string): void {
    this.#finish({ id: this.#id ?? '', users: [], outcome: 'void', winners: [], reason });
  }

  #write(message: PageMessage): void {
    this.#socket.send(encode(message));
  }

  #receive(bytes: Uint8Array): void {
    const message = readRefereeMessage(bytes);
    if (message?.type === 'error') this.#refused(new HitconfirmError(message.code, message.message));
    if (!message || message.type === 'error') return;
    this.#silentMs = 0;
    if (message.type === 'verdict') this.#finish(message.verdict);
    if (message.type === 'verdict' || message.type === 'pong') return;
    if (message.type === 'terms') {
      [this.terms, this.#id, this.#isAdmitted] = [message, message.id, true];
      this.#answer.resolve(message);
    }
    if (!this.listener(message)) this.#socket.drop();
  }

  /** Once the match is on, only another page of this player's makes it stop trying: to stay away is to lose. */
  #refused(error: HitconfirmError): void {
    this.#socket.drop();
    this.#failure = error;
    if (this.terms ? error.code !== 'replaced' : isPassing(error)) return;
    // A server that has no ranked matches takes the login for a signaling message.
    const unsupported = new HitconfirmError('unsupported', 'playRanked needs a server with the option ranked');
    this.#answer.reject(error.code === 'malformed' ? unsupported : error);
    this.giveUp(error.code);
  }

  #beat(): void {
    this.#silentMs += 1000 / BEATS_A_SECOND;
    if (this.#silentMs <= (this.#id ? UNREACHABLE_MS : FIRST_ANSWER_MS)) return;
    if (!this.#id) this.#answer.reject(this.#failure);
    this.giveUp('unreachable');
  }

  #finish(verdict: Verdict): void {
    this.#socket.close();
    this.#answer.resolve();
    this.#resolveVerdict(verdict.users.length ? verdict : { ...verdict, users: this.terms?.users ?? [] });
  }
}
