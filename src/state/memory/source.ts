import { HitconfirmError, invalid, show } from '../../base/error.js';

/** A `WebAssembly.Memory`, a buffer, or a view of one. */
export type Memory =
  { readonly buffer: ArrayBufferLike; grow(pages: never): unknown } | ArrayBufferLike | ArrayBufferView;

type Growable = { readonly buffer: ArrayBufferLike; grow(pages: number | bigint): unknown };

const PAGE_BYTES: number = 65_536;

/** By tag, so that objects of another realm (an iframe, a test sandbox) count. */
function tagOf(value: unknown): unknown {
  return (value as { [Symbol.toStringTag]?: string } | undefined)?.[Symbol.toStringTag];
}

export function canGrow(memory: unknown): memory is Extract<Memory, { grow: unknown }> {
  return tagOf(memory) === 'WebAssembly.Memory';
}

export function viewOf(data: unknown): Uint8Array | undefined {
  const isBuffer = tagOf(data) === 'ArrayBuffer' || tagOf(data) === 'SharedArrayBuffer';
  if (!isBuffer && !ArrayBuffer.isView(data)) return undefined;
  const view = data as ArrayBufferView;
  // No view can be made of a detached buffer.
  if (!view.byteLength) return new Uint8Array();
  return isBuffer ? new Uint8Array(data as ArrayBuffer) : new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** Made afresh each time, because growing a memory detaches its buffer. */
export function bytesOf(memory: Memory): Uint8Array {
  if (canGrow(memory)) return new Uint8Array(memory.buffer);
  const bytes = viewOf(memory);
  if (bytes?.length) return bytes;
  if (bytes) {
    const advice = 'If it belongs to a WebAssembly.Memory that grew, give memoryState that memory itself';
    throw new HitconfirmError('invalid-state', `The buffer is empty or detached. ${advice}`);
  }
  const rule = 'memoryState takes a WebAssembly.Memory, a buffer or a view of one';
  throw invalid(`${rule}, not ${show(memory)}`);
}

/** A 64-bit memory takes its pages as a BigInt, and has no other way of showing what it is. */
function growBy(memory: Growable, pages: number): void {
  try {
    memory.grow(pages);
  } catch (error) {
    if ((error as Error).name !== 'TypeError') throw error;
    memory.grow(BigInt(pages));
  }
}

export function growTo(memory: Memory, size: number): void {
  const { length } = bytesOf(memory);
  if (length >= size) return;
  try {
    growBy(memory as Growable, Math.ceil((size - length) / PAGE_BYTES));
  } catch (cause) {
    throw new HitconfirmError('invalid-state', `The memory cannot grow to the ${size} bytes of a saved state`, {
      cause,
    });
  }
}
