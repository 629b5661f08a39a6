import { HitconfirmError } from '../base/error.js';
import { within } from '../context/input-delay.js';
import type { DelayRange } from '../context/options.js';
import { Command, type InputCodec, type PackedInput, sameInput } from '../input/codec.js';
import type { InputQueue } from '../rollback/input-queue.js';

const MOST_WAITING_COMMANDS: number = 16;

/**
 * Writes one local player's stream. A change of delay never touches what was sent: a longer one is bridged with the
 * held input, and a shorter one skips sampling until the match has caught up.
 */
export class LocalInput {
  readonly player: number;
  readonly #codec: InputCodec;
  readonly #stream: InputQueue;
  /** They wait for a tick each. */
  #commands: number[] = [];
  #range: DelayRange;
  #delay: number;

  constructor(player: number, codec: InputCodec, stream: InputQueue, range: DelayRange, delay: number) {
    this.player = player;
    this.#codec = codec;
    this.#stream = stream;
    this.#range = range;
    this.#delay = within(range, delay);
    for (let tick = 0; tick < this.#delay; tick++) stream.add(codec.neutral);
  }

  get range(): DelayRange {
    return this.#range;
  }

  get delay(): number {
    return this.#delay;
  }

  get waitingCommands(): readonly number[] {
    return this.#commands;
  }

  setDelay(range: DelayRange, delay: number = this.#delay): void {
    this.#range = range;
    this.#delay = within(range, delay);
  }

  command(command: number): void {
    if (this.#commands.at(-1) === command) return;
    const isGamesCall = command !== Command.ready && command !== Command.halt;
    if (isGamesCall && this.#commands.length >= MOST_WAITING_COMMANDS) {
      throw new HitconfirmError('rate-limit', `${MOST_WAITING_COMMANDS} commands are waiting, and one goes per tick`);
    }
    this.#commands.push(command);
  }

  needsSample(tick: number): boolean {
    return this.#stream.end <= tick + this.#delay;
  }

  /** Returns whether the input differs from the one before. */
  add(tick: number, values: unknown): boolean {
    const stream = this.#stream;
    const input = this.#codec.pack(values, this.#commands.length ? this.#commands[0] : Command.none);
    const { last } = stream;
    this.#commands.shift();
    while (stream.end < tick + this.#delay) stream.add(this.#codec.sustain(last));
    stream.add(input);
    return !sameInput(input, last);
  }

  /** Returns whether the hint has changed. After a change of delay, the next sample is not for the next tick of the stream. */
  hint(tick: number, values: unknown): boolean {
    const stream = this.#stream;
    if (stream.end !== tick + this.#delay) return false;
    const hint = this.#codec.hint(stream.last, this.#codec.pack(values, Command.none).bytes);
    if (hint && stream.hint ? sameInput(hint, stream.hint) : hint === stream.hint) return false;
    stream.setHint(hint);
    return true;
  }

  /**
   * Call it before a halt ends, which starts the stream anew, and then call what it returns. The halting tick played no
   * frame, so all that was sampled from there on is played next. A peer that joins another history has no such tick,
   * and goes on with what its player holds.
   */
  carryOver(haltTick: number | undefined): () => void {
    const [stream, codec] = [this.#stream, this.#codec];
    const held = codec.sustain(stream.last);
    const inputs: PackedInput[] = haltTick === undefined ? Array(this.#delay).fill(held) : [];
    for (let tick = haltTick ?? stream.end; tick < stream.end; tick++) {
      const input = stream.real(tick);
      const isSpent = tick === haltTick || input.command === Command.halt;
      inputs.push(isSpent ? codec.pack(input.data, Command.none) : input);
    }
    this.#commands = this.#commands.filter((command) => command !== Command.halt);
    return (): void => {
      for (const input of inputs) stream.add(input);
    };
  }
}
