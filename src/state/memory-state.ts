import { checkKeys, HitconfirmError } from '../base/error.js';
import { FIXED_MEMORY } from '../rollback/fixed-memory.js';
import type { StateKeeper } from '../rollback/game.js';
import { AFTER_INIT } from '../rollback/state-store.js';
import { hashBytes } from './memory/hash.js';
import { memoryInspector } from './memory/inspect.js';
import { checkedRanges, type Range } from './memory/ranges.js';
import {
  deserializeMemory,
  loadMemory,
  type MemorySnapshot,
  saveMemory,
  serializeMemory,
  usedBytes,
} from './memory/snapshot.js';
import { bytesOf, canGrow, type Memory } from './memory/source.js';
import type { SnapshotFunctions } from './object-state.js';

export interface MemoryStateOptions {
  /** The parts to save, in bytes. `end` is not included, and by default is the end of the memory, however it grows. */
  readonly ranges?: readonly { readonly start: number; readonly end?: number }[];
}

/**
 * Saves, restores, hashes and serialises a `WebAssembly.Memory`, a buffer or a view of one. Spread it into `defineGame`.
 * If `init` makes a new memory for each match, give a function that finds it in the state.
 */
export function memoryState(
  // biome-ignore lint/suspicious/noExplicitAny: the type of the state cannot be inferred through a spread
  memory: Memory | ((state: any) => Memory),
  options: MemoryStateOptions = {},
): SnapshotFunctions {
  checkKeys('option of memoryState', options, ['ranges']);
  const ranges = checkedRanges(options.ranges ?? [{ start: 0 }]);
  const fixed = typeof memory === 'function' ? undefined : fitting(memory, ranges);
  const memoryOf = typeof memory === 'function' ? memory : (): Memory => memory;
  /** `deserialize` is given no state, so it checks sizes against the memory of the newest match. */
  let newest = fixed;
  const members: StateKeeper<object, MemorySnapshot> = {
    save: (state, into) => saveMemory(memoryOf(state), ranges, into),
    load: (state, snapshot) => loadMemory(memoryOf(state), ranges, snapshot),
    checksum: (snapshot) => hashBytes(usedBytes(snapshot)),
    inspect: memoryInspector(ranges),
    serialize: serializeMemory,
    deserialize: (bytes) => deserializeMemory(bytes, ranges, newest),
  };
  return Object.assign(members as SnapshotFunctions, {
    [FIXED_MEMORY]: fixed,
    [AFTER_INIT](state: object): void {
      newest = fitting(memoryOf(state), ranges);
    },
  });
}

function fitting(memory: Memory, ranges: readonly Range[]): Memory {
  const { length } = bytesOf(memory);
  const outside = ranges.find(({ start, end }) => start >= length || (Number.isFinite(end) && end > length));
  if (!outside || canGrow(memory)) return memory;
  throw new HitconfirmError('invalid-option', `The range from ${outside.start} does not fit in ${length} bytes`);
}
