import { HitconfirmError } from '../base/error.js';
import { hashWords } from '../bytes/hash.js';
import { pathStep } from '../rollback/plain/properties.js';

/**
 * A match plays on a copy of plain state, so nothing should change what `init` returned. Gives a function that throws
 * if something has.
 */
export function watchOriginal(original: unknown): () => void {
  const before = leavesOf(original);
  return (): void => {
    for (const [path, leaf] of leavesOf(original)) {
      if (Object.is(before.get(path), leaf)) continue;
      const problem = `${path} was changed from outside. The match plays on a copy of what init returns, and misses that`;
      const advice =
        'Use memoryState for WebAssembly memory or a buffer, or objectState for objects, from hitconfirm/state';
      throw new HitconfirmError('invalid-state', `${problem}. ${advice}`);
    }
  };
}

/** Each primitive, and a hash of each typed array, by its path. */
function leavesOf(state: unknown): Map<string, unknown> {
  const leaves = new Map<string, unknown>();
  const seen = new Set<object>();
  const walk = (value: unknown, path: string): void => {
    if (typeof value !== 'object' || !value) leaves.set(path, value);
    else if (ArrayBuffer.isView(value)) leaves.set(path, hashView(value));
    else if (!seen.has(value)) {
      seen.add(value);
      for (const [key, item] of Object.entries(value)) walk(item, path + pathStep(key));
    }
  };
  walk(state, 'state');
  return leaves;
}

function hashView({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
  const words = new Int32Array(Math.ceil(byteLength / 4));
  // A view of a memory that has grown is detached, and has no bytes.
  if (byteLength) new Uint8Array(words.buffer).set(new Uint8Array(buffer, byteOffset, byteLength));
  return hashWords(words);
}
