import { type InputCodec, type PackedInput, sameInput } from '../input/codec.js';

/** One player's input on one tick, as this peer knows it. */
export interface SyncedData<Input> {
  /** The index of the player. */
  readonly player: number;
  /** The tick that the input is for. */
  readonly tick: number;
  /** The real input, or the guess that stands in for it. */
  readonly input: Input;
  /** A guess: the real input has not arrived. */
  readonly fake: boolean;
  /** The real input contradicted a guess, which takes a rollback to mend. */
  readonly dirty: boolean;
}

export const CUT_KINDS = ['quit', 'lost', 'away'] as const;
export type CutKind = (typeof CUT_KINDS)[number];

/** Peers that play together are never more than two windows and two delays apart, which is well under this. */
const CAPACITY: number = 512;
export const HISTORY: number = 256;

/** One player's stream of real inputs, and the guesses that stood in for them. */
export class InputQueue {
  /** How many real inputs there are. They have no gaps. */
  end: number = 0;
  /** Inputs from here on are not final, because the peers are agreeing where this stream stops. */
  private heldAt: number = Number.POSITIVE_INFINITY;
  /** The tick from which the player is gone or away, and how that came about. */
  cut: number = Number.POSITIVE_INFINITY;
  cutKind: CutKind = 'lost';
  /** The earliest simulated tick that used something other than what is now known. */
  firstDirty: number = Number.POSITIVE_INFINITY;
  /** The first tick that has not been simulated. */
  simulated: number = 0;
  /** What the player's hand holds for the tick `end`, which has not been sampled yet. Guesses follow it. */
  hint: PackedInput | undefined;
  private readonly codec: InputCodec;
  private readonly inputs: PackedInput[];
  private readonly dirty: Uint8Array = new Uint8Array(CAPACITY);
  private first: number = 0;

  constructor(codec: InputCodec) {
    this.codec = codec;
    this.inputs = new Array(CAPACITY).fill(codec.neutral);
  }

  /** The first tick whose input may still change. */
  get finalEnd(): number {
    return this.cut <= this.end ? Number.POSITIVE_INFINITY : Math.min(this.end, this.heldAt);
  }

  get last(): PackedInput {
    return this.real(this.end - 1);
  }

  /** How many ticks have been simulated on a guess. */
  get guessed(): number {
    return Math.max(0, Math.min(this.simulated, this.cut) - this.end);
  }

  /** The real input of a recent tick; before the stream's first, the unset input. */
  real(tick: number): PackedInput {
    return tick < this.first ? this.codec.neutral : this.inputs[tick % CAPACITY];
  }

  add(input: PackedInput): void {
    const tick = this.end++;
    const slot = tick % CAPACITY;
    const wrong = tick < this.simulated && !sameInput(this.inputs[slot], input);
    this.inputs[slot] = input;
    this.hint = undefined;
    this.dirty[slot] = wrong ? 1 : 0;
    if (wrong) this.firstDirty = Math.min(this.firstDirty, tick);
  }

  setHint(hint: PackedInput | undefined): void {
    if (this.guessed && hint !== this.hint) this.firstDirty = Math.min(this.firstDirty, this.end);
    this.hint = hint;
  }

  /** The input to simulate with. A guess waits in the slot of the real input, to be compared with it. */
  use(tick: number): PackedInput {
    if (tick >= this.simulated) this.simulated = tick + 1;
    if (tick >= this.cut) return this.codec.neutral;
    if (tick >= this.end) this.inputs[tick % CAPACITY] = this.codec.predict(this.last, tick - this.end + 1, this.hint);
    return this.inputs[tick % CAPACITY];
  }

  /** Forgets everything, and begins a new stream at `tick`. */
  restart(tick: number): void {
    this.first = this.end = this.simulated = tick;
    this.hint = undefined;
    this.cut = this.heldAt = this.firstDirty = Number.POSITIVE_INFINITY;
  }

  holdAt(tick: number): void {
    this.heldAt = Math.min(this.heldAt, tick);
  }

  /** For a stream of which only the first so many inputs are vouched for. */
  setFinalEnd(tick: number): void {
    this.heldAt = tick;
  }

  /** Takes back the inputs from a tick on, which were not final. */
  truncate(tick: number): void {
    this.end = tick;
    if (tick < this.simulated) this.firstDirty = Math.min(this.firstDirty, tick);
  }

  cutAt(tick: number, kind: CutKind): void {
    this.cut = tick;
    this.cutKind = kind;
    if (tick < this.simulated) this.firstDirty = Math.min(this.firstDirty, tick);
  }

  describe(player: number, tick: number): SyncedData<unknown> | undefined {
    if (!Number.isInteger(tick) || tick < Math.max(this.first, this.simulated - HISTORY)) return undefined;
    if (tick >= Math.max(this.simulated, this.end)) return undefined;
    if (tick >= this.cut) return { player, tick, input: this.codec.neutral.data, fake: false, dirty: false };
    const fake = tick >= this.end;
    return { player, tick, input: this.real(tick).data, fake, dirty: !fake && this.dirty[tick % CAPACITY] === 1 };
  }
}
