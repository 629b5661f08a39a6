import { HitconfirmError } from '../base/error.js';
import { isPassing } from '../lobby/back-off.js';
import { SERVER_TIMEOUT_MS } from '../lobby/cancellable.js';
import type { RelayServer } from '../transport/relay/socket.js';
import type {
  RankedClientMessage,
  RankedLogin,
  RankedPacket,
  RankedServerMessage,
  RankedTerms,
  Verdict,
} from '../wire/ranked.js';
import { RecordStream } from './record-stream.js';
import { RankedSocket } from './socket.js';

export type LastWord = Extract<RankedClientMessage, { type: 'quit' | 'dispute' }>;

/** For a server that answers, and yet gives no verdict. */
const LONGEST_WAIT_AFTER_LAST_WORD_MS: number = 300_000;

/** All that one player and the server's referee say to each other, from the login to the verdict. */
export class RefereeLink {
  readonly socket: RankedSocket;
  readonly records: RecordStream = new RecordStream((message): void => this.socket.send(message));
  /** Resolves when there are `terms`, or a verdict without any. Rejects if the server refuses, or cannot be reached. */
  readonly answered: Promise<void>;
  /** It never rejects. If `answered` does, this is `void`. */
  readonly verdict: Promise<Verdict>;
  /** As this page first had them. */
  terms: RankedTerms | undefined;
  /** Whether `verdict` has resolved. */
  isOver: boolean = false;
  onPacket: ((packet: RankedPacket) => void) | undefined;
  onBeat: (() => void) | undefined;
  #id: string | undefined;
  #isOverdue: boolean = false;
  #lastWord: LastWord | undefined;
  #lastWordAt: number = Number.POSITIVE_INFINITY;
  /** Whether the present connection has had the terms. */
  #isAdmitted: boolean = false;
  #answer!: { resolve(): void; reject(error: HitconfirmError): void };
  #resolveVerdict!: (verdict: Verdict) => void;

  /** A page that has reloaded knows the match's `id`. */
  constructor(server: RelayServer, id: string | undefined) {
    this.#id = id;
    this.answered = new Promise((resolve, reject): void => {
      this.#answer = { resolve, reject };
    });
    this.verdict = new Promise((resolve): void => {
      this.#resolveVerdict = resolve;
    });
    this.socket = new RankedSocket(server, {
      login: (): RankedLogin => ({ type: 'login', ...server.login, id: this.#id }),
      opened: (): void => {
        this.#isAdmitted = false;
        this.records.suspend();
        if (!this.terms && this.#lastWord) this.socket.send(this.#lastWord);
      },
      message: (message: RankedServerMessage): void => this.#receive(message),
      beat: (silentMs: number): void => this.#beat(silentMs),
    });
  }

  /** Only the first counts. It follows the records, on this connection and on every later one. */
  say(word: LastWord): void {
    if (this.#lastWord) return;
    this.#lastWord = word;
    this.#lastWordAt = performance.now();
    if (this.#isAdmitted || !this.terms) this.socket.send(word);
  }

  sayOverdue(): void {
    this.#isOverdue = true;
    if (this.#isAdmitted) this.socket.send({ type: 'overdue' });
  }

  sendPacket(data: Uint8Array, reliable: boolean): void {
    if (this.#isAdmitted) this.socket.send({ type: 'packet', data, reliable });
  }

  /** Hangs up without the server's verdict, which this page will then never learn. */
  giveUp(reason: string): void {
    this.#finish({ id: this.#id ?? '', users: this.terms?.users ?? [], outcome: 'void', winners: [], reason });
  }

  #receive(message: RankedServerMessage): void {
    if (message.type === 'terms') this.#admit(message);
    else if (message.type === 'packet') this.onPacket?.(message);
    else if (message.type === 'ack') {
      if (this.#isAdmitted) this.records.acknowledge(message.received);
    } else if (message.type === 'verdict') {
      const { verdict } = message;
      this.#finish(verdict.users.length ? verdict : { ...verdict, users: this.terms?.users ?? [] });
    } else this.#refused(new HitconfirmError(message.code, message.message));
  }

  #admit(terms: RankedTerms): void {
    this.terms ??= terms;
    this.#id = terms.id;
    this.#isAdmitted = true;
    this.records.resume(terms.received);
    if (this.#isOverdue) this.sayOverdue();
    if (this.#lastWord) this.socket.send(this.#lastWord);
    this.#answer.resolve();
  }

  /** Once the match is on, only another page of this player's makes it stop trying: to stay away is to lose. */
  #refused(error: HitconfirmError): void {
    if (this.terms ? error.code !== 'replaced' : isPassing(error)) return;
    // A server that has no ranked matches takes the login for a signaling message.
    const unsupported = new HitconfirmError('unsupported', 'playRanked needs a server with the option ranked');
    this.#answer.reject(error.code === 'malformed' ? unsupported : error);
    this.giveUp(error.code);
  }

  #beat(silentMs: number): void {
    const isGone = silentMs > SERVER_TIMEOUT_MS + (this.terms?.options.rejoinTimeout ?? 0);
    if (isGone && !this.#id) {
      this.#answer.reject(new HitconfirmError('signaling-unreachable', 'The server does not answer playRanked'));
    }
    if (isGone || performance.now() - this.#lastWordAt > LONGEST_WAIT_AFTER_LAST_WORD_MS) this.giveUp('unreachable');
    else this.onBeat?.();
  }

  #finish(verdict: Verdict): void {
    this.isOver = true;
    this.socket.close();
    this.#answer.resolve();
    this.#resolveVerdict(verdict);
  }
}
