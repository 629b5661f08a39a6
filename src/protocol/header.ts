import type { BitReader, BitWriter } from '../bytes/bits.js';
import { crc16 } from '../bytes/hash.js';

export const NONE: number = -1;
/** Clocks travel in 64ths of a tick: on a LAN the whole latency is a sixteenth. */
export const CLOCK_STEPS: number = 64;
const HOLD_STEPS_PER_MS: number = 4;
const LOSS_STEPS: number = 200;

/** The part of a datagram that is about the link rather than the match. Sets of peers are bit masks. */
export class Header {
  sequence: number = 0;
  /** Whether the next four are present. */
  hasReport: boolean = false;
  /** The newest sequence number received, or NONE, and how many milliseconds ago that was. */
  echo: number = NONE;
  hold: number = 0;
  /** How far the sender's clock is past the clocks that it receives, in ticks, or NaN. */
  lead: number = Number.NaN;
  loss: number = 0;
  /** Whose messages the sender asks to have forwarded, and to whom its own link is closed for good. */
  wants: number = 0;
  closed: number = 0;
  /** For each peer, the newest sign of life that the sender knows of and passes on, or NONE. */
  readonly pulses: number[];
  /** Which match on these connections the rest belongs to, from 1. With 0 there is no rest. */
  match: number = 0;

  constructor(peers: number) {
    this.pulses = new Array(peers).fill(NONE);
  }

  write(writer: BitWriter): void {
    writer.reset().write(0, 16);
    writer.write(this.sequence, 8);
    if (writer.flag(this.hasReport)) {
      if (writer.flag(this.echo !== NONE)) {
        writer.write(this.echo, 8);
        writer.count(Math.round(this.hold * HOLD_STEPS_PER_MS), 6);
      }
      if (writer.flag(!Number.isNaN(this.lead))) writer.signed(Math.round(this.lead * CLOCK_STEPS), 9);
      writer.count(Math.round(this.loss * LOSS_STEPS), 1);
    }
    const peers = this.pulses.length;
    if (peers > 2) {
      writer.write(this.wants, peers);
      writer.write(this.closed, peers);
      for (const pulse of this.pulses) if (writer.flag(pulse !== NONE)) writer.write(pulse, 16);
    }
    writer.count(this.match, 1);
  }

  read(reader: BitReader): void {
    reader.read(16);
    this.sequence = reader.read(8);
    this.hasReport = reader.flag();
    if (this.hasReport) {
      this.echo = reader.flag() ? reader.read(8) : NONE;
      this.hold = this.echo === NONE ? 0 : reader.count(6) / HOLD_STEPS_PER_MS;
      this.lead = reader.flag() ? reader.signed(9) / CLOCK_STEPS : Number.NaN;
      this.loss = Math.min(1, reader.count(1) / LOSS_STEPS);
    }
    const peers = this.pulses.length;
    if (peers > 2) {
      this.wants = reader.read(peers);
      this.closed = reader.read(peers);
      for (let peer = 0; peer < peers; peer++) this.pulses[peer] = reader.flag() ? reader.read(16) : NONE;
    }
    this.match = reader.count(1);
  }
}

/** The check is salted with the sender's session, so it also turns away packets of an earlier match object. */
export function seal(datagram: Uint8Array, session: number): Uint8Array {
  const check = crc16(datagram, 2, session);
  datagram[0] = check;
  datagram[1] = check >> 8;
  return datagram;
}

export function isSealed(datagram: Uint8Array, session: number): boolean {
  return datagram.length > 3 && (datagram[0] | (datagram[1] << 8)) === crc16(datagram, 2, session);
}
