import { type Range, spansIn } from './ranges.js';
import type { MemorySnapshot } from './snapshot.js';

type Blocks = Record<string, Uint8Array>;

const BLOCK_BYTES: number = 4096;

/**
 * Shows snapshots as blocks, each under its address. A block that equals that of the snapshot shown before is the same
 * object, so that a comparison of megabytes looks only into the blocks that differ.
 */
export function memoryInspector(ranges: readonly Range[]): (snapshot: MemorySnapshot) => { memory: Blocks } {
  let last: WeakRef<Blocks> | undefined;
  return ({ size, bytes }: MemorySnapshot): { memory: Blocks } => {
    const earlier = last?.deref();
    const memory: Blocks = {};
    for (const { start, end, at } of spansIn(ranges, size)) {
      for (let address = start; address < end; address += BLOCK_BYTES) {
        const name = `0x${address.toString(16)}`;
        const block = new Uint8Array(Math.min(BLOCK_BYTES, end - address));
        const from = at + address - start;
        block.set(bytes.subarray(from, from + block.length));
        memory[name] = earlier?.[name] && areEqual(earlier[name], block) ? earlier[name] : block;
      }
    }
    last = new WeakRef(memory);
    return { memory };
  };
}

function areEqual(a: Uint8Array, b: Uint8Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}
