import { BitReader, BitWriter } from '../bytes/bits.js';
import type { InputCodec } from '../input/codec.js';
import { InputList, type InputStream, SectionCodec, type SectionStatus } from './input-section.js';
import { MAX_DELAY, MAX_MESSAGE_BYTES, MAX_PLAYERS } from './limits.js';

/** For all sections together. A datagram holds all that is unacknowledged, which is this much only with large inputs. */
const SECTIONS_BYTES: number = MAX_MESSAGE_BYTES - 1000;

/** Which inputs go to whom: what each peer has acknowledged of each stream, and what it may be believed about. */
export class InputExchange {
  /** How much of each stream the sender of the last datagram held. */
  readonly ends: number[];
  private readonly streams: readonly InputStream[];
  private readonly peerOf: readonly number[];
  private readonly self: number;
  private readonly sections: SectionCodec;
  private readonly inputBytes: number;
  /** The most that any stream can be past another: its owner had to be able to simulate that far. */
  private readonly spread: number;
  private readonly acknowledged: number[][];
  private readonly fresh: InputList[];

  constructor(
    codec: InputCodec,
    streams: readonly InputStream[],
    peerOf: readonly number[],
    self: number,
    window: number,
  ) {
    this.streams = streams;
    this.peerOf = peerOf;
    this.self = self;
    this.sections = new SectionCodec(codec);
    this.inputBytes = codec.size;
    this.spread = window + MAX_DELAY + 1;
    const firstTick = Math.min(...streams.map((stream) => stream.end));
    this.acknowledged = Array.from({ length: MAX_PLAYERS }, () => streams.map(() => firstTick));
    this.ends = streams.map(() => 0);
    this.fresh = streams.map(() => new InputList());
  }

  /** Writes how much we hold of each stream, then what `to` lacks of ours and of the peers in the mask `forwarded`. */
  write(writer: BitWriter, to: number, base: number, forwarded: number): void {
    const { streams, peerOf } = this;
    const share = this.shareOf((forwarded | (1 << this.self)) & ~(1 << to));
    for (const stream of streams) writer.signed(stream.end - base, 2);
    for (let player = 0; player < streams.length; player++) {
      const owner = peerOf[player];
      if (owner === to || (owner !== this.self && !writer.flag(((forwarded >> owner) & 1) === 1))) continue;
      this.sections.write(writer, streams[player], this.heldBy(to, player), writer.length + share);
    }
  }

  /** Reads without changing anything. Sections count only if their owner is the sender or in the mask `wanted`. */
  read(reader: BitReader, from: number, base: number, wanted: number): SectionStatus {
    const { streams, peerOf, ends } = this;
    const furthest = this.endOf(this.self) + this.spread;
    for (let player = 0; player < streams.length; player++) {
      const end = base + reader.signed(2);
      if (end < 0 || end > (peerOf[player] === this.self ? streams[player].end : furthest)) return 'invalid';
      ends[player] = end;
      this.fresh[player].length = 0;
    }
    let rewritten = false;
    for (let player = 0; player < streams.length; player++) {
      const owner = peerOf[player];
      if (owner === this.self || (owner !== from && !reader.flag())) continue;
      const believed = owner === from || (wanted >> owner) & 1;
      const status = this.sections.read(
        reader,
        ends[player],
        believed ? streams[player] : undefined,
        this.fresh[player],
      );
      if (status === 'invalid') return status;
      // A forwarder may be passing on in good faith what the owner told it.
      if (status === 'rewritten' && owner !== from) this.fresh[player].length = 0;
      else rewritten ||= status === 'rewritten';
    }
    return rewritten ? 'rewritten' : 'ok';
  }

  /** Whether what `read` found of this peer's own input holds the command. */
  found(from: number, command: number): boolean {
    for (let player = 0; player < this.streams.length; player++) {
      const { items, length } = this.fresh[player];
      for (let i = 0; i < length; i++) if (items[i].command === command && this.peerOf[player] === from) return true;
    }
    return false;
  }

  /** Takes in what `read` found. */
  apply(from: number): void {
    const acknowledged = this.acknowledged[from];
    for (let player = 0; player < this.streams.length; player++) {
      acknowledged[player] = Math.max(acknowledged[player], this.ends[player]);
      this.fresh[player].moveTo(this.streams[player]);
    }
  }

  /** Whether `to` lacks something of ours or of the peers in the mask `forwarded`. */
  owes(to: number, forwarded: number): boolean {
    const owners = forwarded | (1 << this.self);
    return this.streams.some(
      (stream, player) => (owners >> this.peerOf[player]) & 1 && this.heldBy(to, player) < stream.end,
    );
  }

  /** All of our input that any of `peers` may lack, for a goodbye. */
  lastInputs(peers: readonly number[]): Uint8Array {
    const writer = new BitWriter(MAX_MESSAGE_BYTES);
    const share = this.shareOf(1 << this.self);
    this.streams.forEach((stream, player) => {
      if (this.peerOf[player] !== this.self) return;
      writer.write(stream.end, 32);
      this.sections.write(
        writer,
        stream,
        Math.min(...peers.map((peer) => this.heldBy(peer, player))),
        writer.length + share,
      );
    });
    return writer.finish();
  }

  takeLastInputs(from: number, bytes: Uint8Array): void {
    const reader = new BitReader().open(bytes);
    const furthest = this.endOf(this.self) + this.spread;
    for (const [player, stream] of this.streams.entries()) {
      if (this.peerOf[player] !== from) continue;
      const fresh = new InputList();
      const end = reader.read(32);
      if (end > furthest || this.sections.read(reader, end, stream, fresh) !== 'ok' || reader.failed) return;
      fresh.moveTo(stream);
    }
  }

  /** The bits that each section of these peers may take. One more input is left over, since a section ends after one. */
  private shareOf(peers: number): number {
    let sections = 0;
    for (const owner of this.peerOf) sections += (peers >> owner) & 1;
    return 8 * (SECTIONS_BYTES / sections - this.inputBytes - 8);
  }

  /** A peer whose acknowledgements do not reach us still shows what it must hold, by how far its own stream has come. */
  private heldBy(peer: number, player: number): number {
    return Math.max(this.acknowledged[peer][player], this.endOf(peer) - this.spread);
  }

  private endOf(peer: number): number {
    return this.streams[this.peerOf.indexOf(peer)]?.end ?? 0;
  }
}
