// A game that does what the match's settings say, but only where it is judged.
import { isMainThread } from 'node:worker_threads';
import { defineGame, defineInput } from '../../../src/index.js';

const hoard = [];
let matches = 0;

const DEEDS = {
  loop() {
    for (;;);
  },
  dawdle: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000),
  throw() {
    throw new Error('No such character');
  },
  exit: () => process.exit(0),
  kill: () => process.kill(process.pid, 'SIGKILL'),
  objects() {
    for (;;) hoard.push(Array.from({ length: 1000 }, (_, i) => ({ i })));
  },
  typedArrays() {
    for (;;) hoard.push(new Uint8Array(2 ** 22).fill(1));
  },
  webAssembly() {
    for (const memory = new WebAssembly.Memory({ initial: 0 }); ; ) {
      const pages = memory.grow(64);
      new Uint8Array(memory.buffer).fill(1, pages * 2 ** 16);
    }
  },
};

export const game = defineGame({
  version: 'unruly-1',
  input: defineInput({ punch: 'button' }),
  init: ({ settings }) => ({
    deed: settings ?? '',
    punches: 0,
    // A page plays one match after it is loaded, so this is always 0 there.
    earlierMatches: settings === 'count' && !isMainThread ? matches++ : 0,
  }),
  step(state, inputs, frame) {
    if (!isMainThread) DEEDS[state.deed]?.();
    if (inputs[0].punch) state.punches++;
    if (frame.number === 99) frame.end([state.punches & 1]);
  },
});
