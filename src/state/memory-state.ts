import { checkKeys, invalid } from '../base/error.js';
import { CUSTODY, type Custody } from '../rollback/custody.js';
import type { StateKeeper } from '../rollback/game.js';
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

const turns: WeakMap<Memory, object> = /* @__PURE__ */ new WeakMap();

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
  const custody: Custody<object> = {
    adopt(state: object): boolean {
      newest = fitting(memoryOf(state), ranges);
      return fixed !== undefined;
    },
    turn: fixed && turnOf(fixed),
  };
  return Object.assign(members as SnapshotFunctions, { [CUSTODY]: (): Custody<object> => custody });
}

function turnOf(memory: Memory): object {
  if (!turns.has(memory)) turns.set(memory, {});
  return turns.get(memory) as object;
}

function fitting(memory: Memory, ranges: readonly Range[]): Memory {
  const { length } = bytesOf(memory);
  const outside = ranges.find(({ start, end }) => start >= length || (Number.isFinite(end) && end > length));
  if (!outside || canGrow(memory)) return memory;
  throw invalid(`The range from ${outside.start} does not fit in ${length} bytes`);
}
