import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defineGame, defineInput, recordReplay, spectate } from '../../src/index.js';
import { diffStates } from '../../src/rollback/state-diff.js';
import { hashBytes, memoryState, randomFloat } from '../../src/state.js';
import { createNetwork, syncTest } from '../../src/testing.js';

const PAGE = 65_536;
const input = defineInput({ fire: 'button' });
const section = (id, ...bytes) => [id, bytes.length, ...bytes];
const name = (text) => [text.length, ...Buffer.from(text)];
const body = (...code) => [code.length + 2, 0, ...code, 0x0b];
/** Exports a memory of one page, `add(address, amount)` for a word in it, and `grow(pages)`. */
const module = new WebAssembly.Module(
  Uint8Array.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, 2, 0x60, 2, 0x7f, 0x7f, 0, 0x60, 1, 0x7f, 1, 0x7f),
    ...section(3, 2, 0, 1),
    ...section(5, 1, 0, 1),
    ...section(7, 3, ...name('memory'), 2, 0, ...name('add'), 0, 0, ...name('grow'), 0, 1),
    ...section(10, 2, ...body(0x20, 0, 0x20, 0, 0x28, 2, 0, 0x20, 1, 0x6a, 0x36, 2, 0), ...body(0x20, 0, 0x40, 0)),
  ]),
);
const instantiate = () => new WebAssembly.Instance(module).exports;
const pagesOf = ({ memory }) => memory.buffer.byteLength / PAGE;
function addInPage(core, page, amount) {
  if (pagesOf(core) <= page) core.grow(page + 1 - pagesOf(core));
  core.add(page * PAGE + 8, amount);
}
function step(core, inputs, frame) {
  core.add(0, 1 + inputs[0].fire + 2 * inputs[1].fire);
  if (frame.number >= 30) addInPage(core, 1, 1);
  if (frame.number === 100 && !inputs[1].fire) addInPage(core, 3, 7);
}
const gameOn = (core) => defineGame({ version: '1', input, init: () => core, step, ...memoryState(core.memory) });

test('peers and a late spectator agree, though one memory grew on a wrong guess', () => {
  const network = createNetwork({ conditions: { delay: 60 } });
  const cores = [instantiate(), instantiate(), instantiate()];
  const matches = network.play((peer) => gameOn(cores[peer]), {
    inputDelay: 0,
    checksumInterval: 1,
    spectators: true,
    input: (peer) => () => ({ fire: peer === 1 && matches[1].frame >= 99 }),
  });
  network.run(8000);
  const spectator = spectate({ game: gameOn(cores[2]), transport: network.transport('s'), peers: ['0', '1'] });
  const desyncs = [];
  spectator.on('desync', (event) => desyncs.push(event));
  network.drive(spectator);
  network.run(4000);
  expect(cores.slice(0, 2).map(pagesOf)).toEqual([4, 2]);
  expect(matches.map(({ stats }) => stats.total.desyncs)).toEqual([0, 0]);
  expect(desyncs).toEqual([]);
  expect(spectator.frame).toBeGreaterThan(600);
  expect(new Int32Array(cores[2].memory.buffer, PAGE + 8)[0]).toBe(spectator.frame - 30);
});

test('a memory that init makes passes syncTest', () => {
  const game = defineGame({ version: '1', input, init: instantiate, step, ...memoryState((core) => core.memory) });
  expect(syncTest(game, { ticks: 120 }).ticks).toBe(120);
});

test('only the ranges are restored and hashed, also after travelling', () => {
  const contents = fc.array(fc.constantFrom(0, 0, 0, 9), { minLength: 41, maxLength: 41 });
  const isSaved = (at) => (at >= 2 && at < 5) || at >= 11;
  fc.assert(
    fc.property(contents, contents, (first, second) => {
      const bytes = Uint8Array.from([1, ...first]).subarray(1);
      const keeper = memoryState(bytes, { ranges: [{ start: 11 }, { start: 2, end: 5 }] });
      const saved = keeper.save({});
      const copy = keeper.deserialize(keeper.serialize(saved));
      bytes.set(second);
      const isSame = first.every((byte, at) => !isSaved(at) || byte === second[at]);
      expect(keeper.checksum(keeper.save({})) === keeper.checksum(saved)).toBe(isSame);
      keeper.load({}, copy);
      expect([...bytes]).toEqual(first.map((byte, at) => (isSaved(at) ? byte : second[at])));
      expect(keeper.checksum(keeper.save({}, copy))).toBe(keeper.checksum(saved));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a difference in megabytes is named by its address', () => {
  const bytes = new Uint8Array(8 * 2 ** 20).fill(1);
  const { save, inspect } = memoryState(bytes);
  const before = save({});
  bytes[0x703000 + 20] = 2;
  expect(diffStates(inspect(before), inspect(save({})))).toEqual([{ path: 'memory.0x703000[20]', ours: 1, theirs: 2 }]);
});

test('bytes from a peer load or are refused as malformed', () => {
  const { deserialize, load } = memoryState(new ArrayBuffer(8));
  const sized = fc.uint8Array({ maxLength: 10 }).map((rest) => Uint8Array.of(8, 0, 0, 0, ...rest));
  fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), sized), (bytes) => {
      if (bytes.slice(0, 4).join() === '8,0,0,0' && bytes.length <= 12) load({}, deserialize(bytes));
      else expect(() => deserialize(bytes)).toThrow(expect.objectContaining({ code: 'malformed' }));
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(() => memoryState(instantiate().memory).deserialize(Uint8Array.of(0, 0, 0, 255))).toThrow(/may grow to/);
});

test.each([
  [{}, undefined, /takes a WebAssembly.Memory/],
  [new ArrayBuffer(8), [{ start: 4, end: 9 }], /does not fit in 8 bytes/],
  [new ArrayBuffer(8), [{ start: 0, end: 5 }, { start: 4 }], /overlap at 4/],
  [new ArrayBuffer(8), [[0, 4]], /must be { start, end }/],
])('bad arguments are named: %#', (memory, ranges, message) => {
  expect(() => memoryState(memory, { ranges })).toThrow(message);
});

test('the buffer of a memory that grew is an error', () => {
  const core = instantiate();
  const { save } = memoryState(core.memory.buffer);
  core.grow(1);
  expect(() => save({})).toThrow(/detached/);
});

test('peers that share a memory take turns with it, and play as if each had its own', () => {
  const resetting = (core) => ({ ...gameOn(core), init: () => new Uint8Array(core.memory.buffer).fill(0) && core });
  const [shared, own] = [resetting(instantiate()), () => resetting(instantiate())].map((game) => {
    const network = createNetwork({ conditions: { delay: 60 } });
    const [match] = network.play(game);
    const recording = recordReplay(match);
    network.run(3000);
    expect([match.stats.total.rollbacks > 5, match.stats.total.desyncs]).toEqual([true, 0]);
    return recording.bytes();
  });
  expect(shared).toEqual(own);
});

test('peers that share a memory which the game saves by itself are an error', () => {
  const core = instantiate();
  const { save, load, checksum } = memoryState(core.memory);
  const network = createNetwork();
  network.play(defineGame({ version: '1', input, init: () => core, step, save, load, checksum }));
  expect(() => network.run(3000)).toThrow(/share one state.*\(peer\) =>/);
});

test('syncTest points to memoryState for a view that is written from outside', () => {
  const core = instantiate();
  const init = () => ({ heap: new Uint8Array(core.memory.buffer) });
  const game = defineGame({ version: '1', input, init, step: () => core.add(0, 1) });
  expect(() => syncTest(game)).toThrow(/state\.heap was changed from outside.*memoryState/);
});

test('hashBytes sees every byte and the length, wherever the bytes lie', () => {
  const hashes = [];
  for (let length = 0; length < 70; length++) {
    for (let changed = -1; changed < length; changed++) {
      const bytes = new Uint8Array(length).map((_, at) => at === changed);
      expect(hashBytes(Uint8Array.of(7, ...bytes).subarray(1))).toBe(hashBytes(bytes.buffer));
      hashes.push(hashBytes(bytes));
    }
  }
  expect(new Set(hashes).size).toBe(hashes.length);
});

test('randomFloat fills the unit square evenly, and rolls back with plain state', () => {
  const generator = { seed: 0 };
  const counts = Array(100).fill(0);
  const digit = () => Math.floor(10 * randomFloat(generator));
  for (let i = 0; i < 100_000; i++) counts[10 * digit() + digit()]++;
  expect(counts.filter((count) => !(Math.abs(count - 1000) < 130))).toEqual([]);
  const roll = (state) => {
    state.roll = randomFloat(state);
  };
  syncTest(defineGame({ version: '1', input, init: ({ seed }) => ({ seed }), step: roll }), { ticks: 60 });
  expect(() => randomFloat({ seed: 0.5 })).toThrow(/this seed is 0.5/);
});
