import { HitconfirmError, invalid, show } from '../base/error.js';
import { crc16, hashEachByte } from '../bytes/hash.js';
import { joined } from '../protocol/bulk-channel.js';
import { damaged, decodeRecord, encodeRecord, LARGEST_RECORD, type MatchRecord } from '../record/records.js';

export const FORMAT_VERSION: number = 1;
/** A day at 60 ticks a second. A few bytes can declare hours of idle ticks, and all of them are simulated. */
export const LONGEST_REPLAY: number = 5_184_000;
const MAGIC: readonly number[] = [0x48, 0x43, 0x52, 0x50];
/** The record's length, a check of that length, and a hash of the record. */
const FRAME_HEADER: number = 10;

export function fileHeader(): Uint8Array {
  return Uint8Array.of(...MAGIC, FORMAT_VERSION);
}

export function framed(record: MatchRecord): Uint8Array {
  const body = encodeRecord(record);
  const frame = joined([new Uint8Array(FRAME_HEADER), body]);
  const view = new DataView(frame.buffer);
  view.setUint32(0, body.length);
  view.setUint16(4, crc16(frame.subarray(0, 4), 0, 0xffff));
  view.setInt32(6, hashEachByte(body, body.length));
  return frame;
}

/** The records of a file that a user has given to the function `caller`. The first is the start. */
export function readWhole(file: Uint8Array | ArrayBuffer, caller: string): MatchRecord[] {
  const view = file instanceof ArrayBuffer ? new Uint8Array(file) : file;
  if (!ArrayBuffer.isView(view)) throw invalid(`${caller} takes the bytes of a file, not ${show(file)}`);
  const reader = new ReplayReader();
  const records = [...reader.read(new Uint8Array(view.buffer, view.byteOffset, view.byteLength))];
  reader.finish();
  const ticks = records.reduce((sum, record) => sum + (record.type === 'ticks' ? record.end - record.tick : 0), 0);
  if (ticks > LONGEST_REPLAY)
    throw invalid(`The replay has ${ticks} ticks, and at most ${LONGEST_REPLAY} can be opened`);
  return records;
}

/** Reads a replay piece by piece, in bounded memory. The length has its own check, so damage is never taken for a cut. */
export class ReplayReader {
  /** Whether the file has its last record, rather than being cut off. */
  complete: boolean = false;
  /** How many bytes have been turned into records. */
  offset: number = 0;
  private pending: Uint8Array = new Uint8Array(0);
  private tick: number | undefined;

  *read(bytes: Uint8Array): Generator<MatchRecord> {
    this.pending = this.pending.length ? joined([this.pending, bytes]) : bytes;
    if (!this.offset) this.readHeader();
    while (this.offset && this.pending.length >= FRAME_HEADER) {
      const { pending } = this;
      const view = new DataView(pending.buffer, pending.byteOffset);
      const length = view.getUint32(0);
      const where = `at byte ${this.offset}`;
      if (view.getUint16(4) !== crc16(pending.subarray(0, 4), 0, 0xffff)) throw damaged(`a length is wrong ${where}`);
      if (length > LARGEST_RECORD)
        throw damaged(`a record ${where} declares ${length} bytes, and ${LARGEST_RECORD} is the most`);
      if (pending.length < FRAME_HEADER + length) break;
      const body = pending.subarray(FRAME_HEADER, FRAME_HEADER + length);
      if (view.getInt32(6) !== hashEachByte(body, length)) throw damaged(`a record ${where} does not match its hash`);
      this.consume(FRAME_HEADER + length);
      yield this.inOrder(decodeRecord(body), where);
    }
    if (this.complete && this.pending.length) throw damaged('something follows its end');
    // The caller may reuse its buffer.
    this.pending = new Uint8Array(this.pending);
  }

  /** Call it after the last piece. */
  finish(): void {
    if (this.tick === undefined)
      throw new HitconfirmError('malformed', 'The replay is empty, or is cut off before its first record');
  }

  private readHeader(): void {
    const { pending } = this;
    if (MAGIC.some((byte, i) => i < pending.length && pending[i] !== byte))
      throw new HitconfirmError('malformed', 'This is not a hitconfirm replay');
    if (pending.length <= MAGIC.length) return;
    const version = pending[MAGIC.length];
    if (version > FORMAT_VERSION) {
      throw new HitconfirmError(
        'newer-format',
        `The replay has format version ${version}, and this hitconfirm reads up to ${FORMAT_VERSION}. Update hitconfirm`,
      );
    }
    if (version < 1) throw damaged('its format version is 0');
    this.consume(MAGIC.length + 1);
  }

  private consume(bytes: number): void {
    this.pending = this.pending.subarray(bytes);
    this.offset += bytes;
  }

  private inOrder(record: MatchRecord, where: string): MatchRecord {
    const { tick } = this;
    const follows =
      record.type === 'start'
        ? tick === undefined
        : record.tick === tick || (record.type === 'key' && record.state && record.tick > (tick ?? record.tick));
    if (!follows || this.complete) throw damaged(`a record ${where} is out of order`);
    this.tick = record.type === 'start' ? 0 : record.type === 'ticks' ? record.end : record.tick;
    this.complete = record.type === 'end';
    return record;
  }
}
