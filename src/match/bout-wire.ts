import type { BitReader, BitWriter } from '../bytes/bits.js';
import type { InputCodec } from '../input/codec.js';
import { ChecksumExchange } from '../protocol/checksum-exchange.js';
import { CLOCK_STEPS } from '../protocol/header.js';
import { InputExchange } from '../protocol/input-exchange.js';
import type { InputStream, SectionVerdict } from '../protocol/input-section.js';
import type { Party } from './party.js';
import type { Peer } from './peer.js';

/** 16 bits of whole ticks, which the receiver completes from its own clock, and 6 of fraction. */
const CLOCK_BITS: number = 22;
const CLOCK_RANGE: number = 2 ** CLOCK_BITS;
/** No peer that plays with us is this many ticks away. */
const FURTHEST_CLOCK: number = 256;

/** The part of a datagram that belongs to a bout: the sender's clock, a checksum, acknowledgements and inputs. */
export class BoutWire {
  readonly inputs: InputExchange;
  readonly checksums: ChecksumExchange;
  private readonly party: Party;
  private remoteClock: number = 0;
  private remoteStopped: boolean = false;

  constructor(party: Party, codec: InputCodec, streams: readonly InputStream[], peerOf: readonly number[]) {
    this.party = party;
    this.inputs = new InputExchange(codec, streams, peerOf, party.self, party.config.rollbackWindow);
    this.checksums = new ChecksumExchange(party.config.checksumInterval, (peer, tick) => {
      // One whom we have given up may have given us up first, and its last checksum is then of another history.
      if (!party.isMember(party.peerAt(peer))) return;
      party.tally.second.desyncs++;
      party.events.emit('desync', { peer: party.ids[peer], tick });
    });
    for (const peer of party.peers) peer.clocks.reset();
  }

  write(writer: BitWriter, to: Peer, clock: number, stopped: boolean): void {
    const steps = Math.round(clock * CLOCK_STEPS);
    const base = Math.floor(steps / CLOCK_STEPS);
    writer.write(steps & (CLOCK_RANGE - 1), CLOCK_BITS);
    writer.flag(stopped);
    this.checksums.write(writer, to.index, base);
    this.inputs.write(writer, to.index, base, to.wants);
  }

  /** Changes nothing until `apply`. */
  read(reader: BitReader, from: Peer, clock: number): SectionVerdict {
    const own = Math.round(clock * CLOCK_STEPS);
    const ahead = ((reader.read(CLOCK_BITS) - own) << (32 - CLOCK_BITS)) >> (32 - CLOCK_BITS);
    if (Math.abs(ahead) > FURTHEST_CLOCK * CLOCK_STEPS) return 'invalid';
    this.remoteClock = (own + ahead) / CLOCK_STEPS;
    this.remoteStopped = reader.flag();
    const base = Math.floor(this.remoteClock);
    this.checksums.read(reader, base);
    const verdict = this.inputs.read(reader, from.index, base, this.party.wants);
    return reader.finished ? verdict : 'invalid';
  }

  apply(from: Peer, clock: number, now: number): void {
    this.inputs.apply(from.index);
    this.checksums.apply(from.index);
    from.clocks.sample(clock, this.remoteClock, this.remoteStopped, now);
  }
}
