import { checkSaved } from '../../rollback/state-limits.js';
import { lengthOf, type Range, spansIn } from './ranges.js';
import { bytesOf, canGrow, growTo, type Memory } from './source.js';

export interface MemorySnapshot {
  /** Of the whole memory. */
  readonly size: number;
  /** The ranges, one after another. Zeros at the end may be left out. */
  readonly bytes: Uint8Array;
}

const HEADER_BYTES: number = 4;
/** How far a peer's bytes can make a memory grow. */
const MAX_GROWN_BYTES: number = 256 * 2 ** 20;

export function saveMemory(memory: Memory, ranges: readonly Range[], into?: MemorySnapshot): MemorySnapshot {
  const live = bytesOf(memory);
  const spans = spansIn(ranges, live.length);
  const length = lengthOf(spans);
  const fits = into?.size === live.length && into.bytes.length === length;
  const snapshot = fits ? into : { size: live.length, bytes: new Uint8Array(length) };
  for (const { start, end, at } of spans) snapshot.bytes.set(live.subarray(start, end), at);
  return snapshot;
}

/** A memory cannot shrink, so the pages that it has gained since are cleared, as new pages would be. */
export function loadMemory(memory: Memory, ranges: readonly Range[], { size, bytes }: MemorySnapshot): void {
  growTo(memory, size);
  const live = bytesOf(memory);
  for (const { start, end, at } of spansIn(ranges, live.length)) {
    const saved = bytes.subarray(at, at + end - start);
    live.set(saved, start);
    live.fill(0, start + saved.length, end);
  }
}

/** Without the zeros at the end, by which a memory that grew on a wrong guess differs from one that did not. */
export function usedBytes({ bytes }: MemorySnapshot): Uint8Array {
  const words = new Int32Array(bytes.buffer, 0, bytes.length >>> 2);
  let end = bytes.length;
  while (end % 4 && !bytes[end - 1]) end--;
  if (end % 4) return bytes.subarray(0, end);
  let count = end / 4;
  while (count > 3 && !(words[count - 1] | words[count - 2] | words[count - 3] | words[count - 4])) count -= 4;
  end = 4 * count;
  while (end && !bytes[end - 1]) end--;
  return bytes.subarray(0, end);
}

export function serializeMemory(snapshot: MemorySnapshot): Uint8Array {
  const used = usedBytes(snapshot);
  const bytes = new Uint8Array(HEADER_BYTES + used.length);
  new DataView(bytes.buffer).setUint32(0, snapshot.size, true);
  bytes.set(used, HEADER_BYTES);
  return bytes;
}

/** `memory` is that of this game, if it has one yet. */
export function deserializeMemory(bytes: Uint8Array, ranges: readonly Range[], memory?: Memory): MemorySnapshot {
  checkSaved(bytes.length >= HEADER_BYTES, 'it is cut short');
  const size = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const own = memory ? bytesOf(memory).length : 0;
  if (memory && !canGrow(memory)) checkSaved(size === own, `its memory has ${size} bytes, and this one has ${own}`);
  checkSaved(
    size <= Math.max(own, MAX_GROWN_BYTES),
    `its memory has ${size} bytes, and may grow to ${MAX_GROWN_BYTES}`,
  );
  checkSaved(bytes.length - HEADER_BYTES <= lengthOf(spansIn(ranges, size)), 'it is longer than its memory');
  return { size, bytes: new Uint8Array(bytes.subarray(HEADER_BYTES)) };
}
