import type { BitReader, BitWriter } from '../bytes/bits.js';
import type { InputCodec, PackedInput } from '../input/codec.js';
import { flipsBetween, readFlips, writeFlips } from '../protocol/hint-codec.js';
import type { InputQueue } from '../rollback/input-queue.js';
import type { MatchContext } from './match-context.js';
import type { Peer } from './peer.js';

/** Each may cost a rollback. A hand that moves a stick and two buttons in one tick needs three. */
const MOST_HINTS_A_TICK: number = 3;
const NO_FLIPS: readonly number[] = [];

/** What a peer has hinted for one tick of one player, kept until the real input shows whether it was true. */
interface Claim {
  readonly tick: number;
  /** In order. Undefined stands for one that took the others back. */
  readonly hints: (PackedInput | undefined)[];
  newest: string;
  /** How many ticks had to be simulated again for them. Undefined if they were not believed. */
  cost: number | undefined;
}

/**
 * The hints in a datagram: for each of the sender's players, what the hand holds for the first tick that has no input
 * yet. A hint only ever changes a guess. It is never forwarded, and never repeated once the real input is there.
 */
export class HintExchange {
  readonly #context: MatchContext;
  readonly #codec: InputCodec;
  readonly #queues: readonly InputQueue[];
  readonly #peerOf: readonly number[];
  /** By player. */
  readonly #read: number[][];
  readonly #claims: (Claim | undefined)[] = [];

  constructor(context: MatchContext, codec: InputCodec, queues: readonly InputQueue[], peerOf: readonly number[]) {
    this.#context = context;
    this.#codec = codec;
    this.#queues = queues;
    this.#peerOf = peerOf;
    this.#read = queues.map(() => []);
  }

  write(writer: BitWriter): void {
    const { bits, hintable } = this.#codec;
    for (let player = 0; player < this.#queues.length; player++) {
      if (this.#peerOf[player] !== this.#context.self) continue;
      const { hint, last } = this.#queues[player];
      writeFlips(writer, hint ? flipsBetween(last.bytes, hint.bytes, hintable) : NO_FLIPS, bits);
    }
  }

  read(reader: BitReader, from: Peer): void {
    for (let player = 0; player < this.#queues.length; player++) {
      if (this.#peerOf[player] === from.index) readFlips(reader, this.#read[player], this.#codec.bits);
    }
  }

  /** Only for the newest datagram, once its input is in. `ends` says how far each stream had come at the sender. */
  apply(from: Peer, ends: readonly number[]): void {
    for (let player = 0; player < this.#queues.length; player++) {
      if (this.#peerOf[player] !== from.index) continue;
      const queue = this.#queues[player];
      const claim = this.#claims[player];
      if (claim && claim.tick < queue.end) this.#judge(from, player, claim);
      const hasNews = this.#read[player].length > 0 || this.#claims[player] !== undefined;
      if (hasNews && ends[player] === queue.end && this.#context.terms.hints) this.#take(from, player);
    }
  }

  #take(from: Peer, player: number): void {
    const queue = this.#queues[player];
    const flips = this.#read[player];
    this.#claims[player] ??= { tick: queue.end, hints: [], newest: '', cost: undefined };
    const claim = this.#claims[player];
    if (claim.newest === flips.join() || claim.hints.length === MOST_HINTS_A_TICK) return;
    claim.newest = flips.join();
    const bytes = queue.last.bytes.slice();
    for (const position of flips) bytes[position >> 3] ^= 1 << (position & 7);
    const hint = this.#codec.hint(queue.last, bytes);
    claim.hints.push(hint);
    // One that is not believed is still judged, so that a peer who goes on lying is never believed again.
    if (!from.hintsAreTrusted(this.#context.clock.awake)) return;
    // It costs nothing more if those ticks are to be simulated again anyway.
    claim.cost = (claim.cost ?? 0) + (queue.firstDirty > queue.end ? queue.guessed : 0);
    queue.setHint(hint);
  }

  #judge(from: Peer, player: number, { tick, hints, cost }: Claim): void {
    const queue = this.#queues[player];
    const isFalse = hints.some((hint) => hint && !this.#codec.bearsOut(queue.real(tick - 1), hint, queue.real(tick)));
    const counts = from.tally.second;
    this.#claims[player] = undefined;
    if (!hints.some(Boolean)) return;
    counts.hintsReceived++;
    if (isFalse) from.noteFalseHint(this.#context.clock.awake);
    else if (cost !== undefined && queue.firstDirty > tick) {
      // Input that another peer forwarded may have come long before this datagram.
      const depth = Math.min(queue.simulated - tick, this.#context.terms.rollbackWindow);
      counts.ticksSavedByHints += Math.max(0, depth - cost);
    }
  }
}
