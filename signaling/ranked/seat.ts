import { TokenBucket } from '../../src/base/token-bucket.js';
import { ByteLog } from '../../src/bytes/byte-log.js';
import { Command, type InputCodec } from '../../src/input/codec.js';
import { InputLog } from '../../src/record/input-log.js';
import type { PlayerSetup } from '../../src/rollback/game.js';
import { KEY_STREAM, PIECE_BYTES, type Ranked } from '../../src/wire/ranked.js';

/** Of one stream, sent and not yet acknowledged. So a long log or a large state never fills a socket's buffer. */
const WINDOW_BYTES: number = 12 * PIECE_BYTES;
const BYTES_A_SECOND: number = 512 * 1024;
/** In game time. The clock waits for a page long before it could report a contradiction this late. */
const KEPT_ARRIVALS_MS: number = 5000;

/** All that the referee knows of one player, but for its standing with the clock. */
export class Seat {
  readonly log: InputLog;
  pick: PlayerSetup | undefined;
  /** Counts this player's pages, from 1. */
  page: number = 0;
  /** Why it has abandoned the match, unless the log shows that the game had ended by then. */
  fault: string | undefined;
  /** What its page last said, and when. */
  said: Ranked<'inputs'> | undefined;
  saidAt: number = 0;
  toldAt: number = Number.NEGATIVE_INFINITY;
  corrections: number = 0;
  /** The last correction, until the page has taken it. */
  correction: { readonly number: number; readonly tick: number; readonly size: number } | undefined;
  #key: ByteLog = new ByteLog();
  /** How much of each stream has gone out on its present socket. */
  #sent: number[] = [0, 0, 0];
  /** By stream. They outlast a socket, or logging in again and again would draw the whole log each time. */
  readonly #rates: readonly TokenBucket[] = [0, 1, KEY_STREAM].map(
    () => new TokenBucket(BYTES_A_SECOND, BYTES_A_SECOND),
  );
  readonly #codec: InputCodec;
  readonly #one: Uint8Array;
  readonly #arrivals: { readonly from: number; readonly end: number; readonly time: number }[] = [];

  constructor(codec: InputCodec) {
    this.#codec = codec;
    this.#one = new Uint8Array(codec.size);
    this.log = new InputLog(codec);
  }

  /** A new socket is sent nothing until its page has said what it has. */
  connected(isNewPage: boolean): void {
    this.said = undefined;
    this.#sent = [0, 0, 0];
    if (!isNewPage) return;
    this.page++;
    this.#endCorrection();
  }

  hear(message: Ranked<'inputs'>, now: number): void {
    if (message.corrections >= this.corrections) this.#endCorrection();
    this.said = message;
    this.saidAt = now;
  }

  /** Logs what is new, up to the tick `limit`. Returns the fault, if there is one. `time` is the game time. */
  append({ from, inputs }: Ranked<'inputs'>, limit: number, time: number): string | undefined {
    const { log } = this;
    const { size } = this.#codec;
    const before = log.end;
    let fault = inputs.length % size ? 'bad-input' : undefined;
    for (let at = (before - from) * size; at < inputs.length && !fault; at += size) {
      for (let byte = 0; byte < size; byte++) this.#one[byte] = inputs[at + byte];
      const input = this.#codec.unpack(this.#one);
      if (!input || input.command === Command.halt) fault = 'bad-input';
      else if (input.command === Command.end) fault = 'ended';
      else if (log.end >= limit) fault = 'too-early';
      else log.add(input);
    }
    if (log.end > before) this.#arrivals.push({ from: before, end: log.end, time });
    if (this.#arrivals[1]?.time < time - KEPT_ARRIVALS_MS) this.#arrivals.shift();
    return fault;
  }

  /** The game time at which a recent tick's input came. */
  arrivalOf(tick: number): number | undefined {
    return this.#arrivals.find(({ from, end }) => from <= tick && tick < end)?.time;
  }

  /** Without a key, the page is to play the log again. */
  correct(tick: number, key: Uint8Array | undefined): void {
    this.#endCorrection();
    if (key) this.#key.write(0, key);
    this.correction = { number: ++this.corrections, tick, size: this.#key.length };
  }

  /** The next piece of each stream that its page lacks. */
  takePieces(logs: readonly ByteLog[], now: number): Ranked<'log'>['pieces'] {
    const pieces: [number, number, Uint8Array][] = [];
    for (let stream = 0; this.said && stream <= KEY_STREAM; stream++) {
      const source = logs[stream] ?? this.#key;
      const has = this.said.has[stream];
      const from = Math.max(has, this.#sent[stream]);
      if (from >= source.length || from - has >= WINDOW_BYTES) continue;
      const bytes = source.read(from, PIECE_BYTES);
      if (!this.#rates[stream].take(now, bytes.length)) continue;
      this.#sent[stream] = from + bytes.length;
      pieces.push([stream, from, bytes]);
    }
    return pieces;
  }

  #endCorrection(): void {
    if (!this.correction) return;
    this.correction = undefined;
    this.#key = new ByteLog();
    this.#sent[KEY_STREAM] = 0;
  }
}
