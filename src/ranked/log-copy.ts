import { ByteLog } from '../bytes/byte-log.js';
import type { InputCodec } from '../input/codec.js';
import { InputLog } from '../record/input-log.js';
import { KEY_STREAM, PIECE_BYTES, type Ranked } from '../wire/ranked.js';

/** A page's copy of the server's log, with its own input that is still on the way there. */
export class LogCopy {
  readonly logs: readonly InputLog[];
  /** How many ticks of each player the server has. */
  ends: readonly number[] = [0, 0];
  /** How many corrections this page has taken, or has no need of. */
  corrections: number = 0;
  /** The one that is on its way. */
  correction: Ranked<'log'>['correction'];
  #key: ByteLog = new ByteLog();
  readonly #player: number;
  readonly #size: number;
  /** How many of our ticks have gone out on the present socket. */
  #sent: number = 0;

  constructor(codec: InputCodec, player: number) {
    this.logs = [new InputLog(codec), new InputLog(codec)];
    this.#player = player;
    this.#size = codec.size;
  }

  get own(): InputLog {
    return this.logs[this.#player];
  }

  /** After a reload, a page must have all that it has logged before it adds to that. */
  get hasOwn(): boolean {
    return this.own.end >= this.ends[this.#player];
  }

  get has(): [number, number, number] {
    return [this.logs[0].length, this.logs[1].length, this.#key.length];
  }

  get unsent(): number {
    return this.own.end - this.#sent;
  }

  /** How many ticks of a player are both logged and here. */
  finalEnd(player: number): number {
    return Math.min(this.ends[player], this.logs[player].end);
  }

  /** On each new socket. */
  resume({ ends, corrections }: Ranked<'terms'>): void {
    this.ends = ends;
    this.#sent = ends[this.#player];
    this.corrections = Math.max(this.corrections, corrections);
  }

  /** Returns false if something before it was lost. */
  hear({ ends, pieces, correction }: Ranked<'log'>): boolean {
    this.ends = ends;
    this.correction = correction && correction.number > this.corrections ? correction : undefined;
    return pieces.every(([stream, offset, bytes]) =>
      stream === KEY_STREAM
        ? !this.correction || this.#key.write(offset, bytes)
        : this.logs[stream].write(offset, bytes),
    );
  }

  /** Once all of a correction has come. Its `key` is empty if the page is to play the log again. */
  takeCorrection(): { readonly tick: number; readonly key: Uint8Array } | undefined {
    const { correction } = this;
    if (!correction || this.#key.length < correction.size) return undefined;
    const key = this.#key.read(0);
    this.corrections = correction.number;
    this.correction = undefined;
    this.#key = new ByteLog();
    return { tick: correction.tick, key };
  }

  takeBatch(): Pick<Ranked<'inputs'>, 'from' | 'inputs'> {
    const from = this.#sent;
    const count = Math.min(Math.max(0, this.unsent), Math.floor(PIECE_BYTES / this.#size));
    this.#sent += count;
    return { from, inputs: this.own.read(from * this.#size, count * this.#size) };
  }
}
