import type { BitReader, BitWriter } from '../bytes/bits.js';
import { Command, type InputCodec } from '../input/codec.js';
import { ChecksumExchange } from '../protocol/checksum-exchange.js';
import type { ClockComparison } from '../protocol/clock-comparison.js';
import { CLOCK_STEPS } from '../protocol/header.js';
import { InputExchange } from '../protocol/input-exchange.js';
import type { SectionStatus } from '../protocol/input-section.js';
import type { InputQueue } from '../rollback/input-queue.js';
import { HintExchange } from './hint-exchange.js';
import type { Peer } from './peer.js';
import type { Roster } from './roster.js';

/** What a session sees of the tick loop. */
export interface RunningMatch {
  /** Counted from 1 in each session. */
  readonly number: number;
  readonly firstTick: number;
  readonly period: number;
  readonly peerOf: readonly number[];
  readonly queues: readonly InputQueue[];
  readonly packet: MatchPacket;
  /** Whether it has confirmed its end or a halt. */
  readonly over: boolean;
  /** A mask of the peers whose input it is waiting for. */
  readonly blockers: number;
  readonly clockStopped: boolean;
  clock(now: number): number;
}

/** 16 bits of whole ticks, which the receiver completes from its own clock, and 6 of fraction. */
const CLOCK_BITS: number = 22;
const CLOCK_RANGE: number = 2 ** CLOCK_BITS;
/** No peer that plays with us is this many ticks away. */
const FURTHEST_CLOCK: number = 256;

/** The part of a datagram that belongs to a match: the sender's clock, a checksum, acknowledgements, inputs, hints. */
export class MatchPacket {
  readonly inputs: InputExchange;
  readonly checksums: ChecksumExchange;
  /** By the index of each peer whose state differs: the tick by which it did. */
  readonly desyncs: Map<number, number> = new Map();
  readonly #hints: HintExchange;
  readonly #roster: Roster;
  #remoteClock: number = 0;
  #remoteStopped: boolean = false;

  constructor(roster: Roster, codec: InputCodec, queues: readonly InputQueue[], peerOf: readonly number[]) {
    const { context } = roster;
    this.#roster = roster;
    this.inputs = new InputExchange(codec, queues, peerOf, context.self, context.terms.rollbackWindow);
    this.#hints = new HintExchange(context, codec, queues, peerOf);
    this.checksums = new ChecksumExchange(context.terms.checksumInterval, (peer, tick) => {
      if (!roster.sharesHistory(context.peerAt(peer))) return;
      this.desyncs.set(peer, tick);
      context.tally.second.desyncs++;
      context.events.emit('desync', { peer: context.ids[peer], tick });
    });
  }

  write(writer: BitWriter, to: Peer, forwarded: number, clock: number, stopped: boolean): void {
    const steps = Math.round(clock * CLOCK_STEPS);
    const base = Math.floor(steps / CLOCK_STEPS);
    writer.write(steps & (CLOCK_RANGE - 1), CLOCK_BITS);
    writer.flag(stopped);
    this.checksums.write(writer, to.index, base);
    this.inputs.write(writer, to.index, base, forwarded);
    this.#hints.write(writer);
  }

  /** Changes nothing until `apply`, except to ban a peer that has cheated. */
  read(reader: BitReader, from: Peer, clock: number): boolean {
    const status = this.#readParts(reader, from, clock);
    if (status === 'rewritten') from.ban('rewrote-input');
    else if (status === 'ok' && !this.#mayHalt && this.inputs.found(from.index, Command.halt)) from.ban('halting');
    return status === 'ok' && !from.banned;
  }

  /** A hint in a datagram that another has overtaken is out of date. */
  apply(from: Peer, isNewest: boolean): void {
    this.inputs.apply(from.index);
    if (isNewest) this.#hints.apply(from, this.inputs.ends);
    this.checksums.apply(from.index);
  }

  compareClocks(clocks: ClockComparison, clock: number, now: number): void {
    clocks.sample(clock, this.#remoteClock, this.#remoteStopped, now);
  }

  /** A halt is for a resync, or for a player's return, and nobody is away without our own word. */
  get #mayHalt(): boolean {
    const { context, agreement } = this.#roster;
    return context.terms.allowResync || (context.terms.rejoinTimeout > 0 && agreement.suspects !== 0);
  }

  #readParts(reader: BitReader, from: Peer, clock: number): SectionStatus {
    const own = Math.round(clock * CLOCK_STEPS);
    const ahead = ((reader.read(CLOCK_BITS) - own) << (32 - CLOCK_BITS)) >> (32 - CLOCK_BITS);
    if (Math.abs(ahead) > FURTHEST_CLOCK * CLOCK_STEPS) return 'invalid';
    this.#remoteClock = (own + ahead) / CLOCK_STEPS;
    this.#remoteStopped = reader.flag();
    const base = Math.floor(this.#remoteClock);
    this.checksums.read(reader, base);
    const status = this.inputs.read(reader, from.index, base, this.#roster.wanted);
    this.#hints.read(reader, from);
    return reader.finished ? status : 'invalid';
  }
}
