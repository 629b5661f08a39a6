export { hashBytes } from './state/memory/hash.js';
export { type MemoryStateOptions, memoryState } from './state/memory-state.js';
export { type ObjectStateOptions, objectState } from './state/object-state.js';
export { randomFloat } from './state/random-float.js';
