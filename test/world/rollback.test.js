import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as core from '../../src/index.js';
import { createNetwork } from '../../src/testing.js';
import * as worlds from '../../src/world.js';
import { census, churnGame, SETUP, stepWith } from './churn.js';

const game = churnGame(core, worlds);
const pads = fc.tuple(fc.nat(15), fc.nat(15));
const checksumOf = (world) => game.checksum(game.save(world));

test('random rollbacks across spawns, destroys, references, coroutines and draws equal the straight run', () => {
  let mostSpawned = 0;
  fc.assert(
    fc.property(
      fc.array(fc.tuple(pads, fc.array(pads, { maxLength: 8 }), fc.nat(8)), { minLength: 20, maxLength: 80 }),
      (ticks) => {
        const [straight, rolled] = [game.init(SETUP), game.init(SETUP)];
        const saves = [];
        for (const [tick, [real, guesses, depth]] of ticks.entries()) {
          saves[tick] = game.save(rolled, saves[tick - 9]);
          for (const guess of guesses) stepWith(game, rolled, guess);
          const from = Math.max(0, tick - depth);
          game.load(rolled, saves[from]);
          for (let again = from; again < tick; again++) stepWith(game, rolled, ticks[again][0]);
          for (const world of [straight, rolled]) stepWith(game, world, real);
          expect(census(rolled)).toEqual(census(straight));
          expect(checksumOf(rolled)).toBe(checksumOf(straight));
        }
        mostSpawned = Math.max(mostSpawned, straight.entities.at(-1).id);
      },
    ),
    { seed: 1, numRuns: 150 },
  );
  expect(mostSpawned).toBeGreaterThan(30);
});

test('it plays online without a desync', () => {
  const network = createNetwork({ conditions: { delay: 90, jitter: 20, loss: 0.1 } });
  const matches = network.play(game, { peers: 3, checksumInterval: 1 });
  network.run(30_000);
  for (const { stats, state } of matches) {
    expect(stats.peers.map(({ checksum }) => checksum)).toEqual(['equal', 'equal']);
    expect(stats.total.rollbacks).toBeGreaterThan(100);
    expect(state.entities.at(-1).id).toBeGreaterThan(300);
  }
});

test('the size of a snapshot follows the live entities', () => {
  const world = game.init(SETUP);
  const size = () => game.serialize(game.save(world)).length;
  const empty = size();
  for (let i = 0; i < 20; i++) stepWith(game, world, [2, 2]);
  const full = size();
  stepWith(game, world, [13, 0]);
  expect((size() - empty) / (full - empty)).toBeCloseTo(3 / 40);
});

test('damaged bytes are refused, or load into a world that can be read and saved', () => {
  const world = game.init(SETUP);
  for (let i = 0; i < 30; i++) stepWith(game, world, [i % 5, (i * 7) % 13]);
  const bytes = game.serialize(game.save(world));
  const outcomes = new Set();
  const edit = fc.tuple(fc.oneof(fc.nat(23), fc.integer({ min: 5000, max: bytes.length - 1 })), fc.nat(255));
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 6 }), fc.constantFrom(0, 0, 0, 3, 8), (edits, cut) => {
      const damaged = edits.reduce((result, [at, value]) => result.with(at, value), bytes).slice(0, bytes.length - cut);
      let snapshot;
      try {
        snapshot = game.deserialize(damaged);
      } catch (error) {
        outcomes.add(error.code);
        return;
      }
      game.load(world, snapshot);
      for (const { seen = [], marks = [] } of world.entities.flatMap(({ behaviours }) => behaviours))
        outcomes.add([...seen, ...marks].length <= 5);
      expect(Buffer.compare(game.serialize(game.save(world)), damaged)).toBe(0);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect([...outcomes].sort()).toEqual(['malformed', true]);
});

test('two loads in a row list the entities that are alive', () => {
  const world = game.init(SETUP);
  const early = game.save(world);
  stepWith(game, world, [2, 2]);
  const before = game.save(world);
  const ids = world.entities.map(({ id }) => id);
  // The same ids go to other spawns, so the first ones lose their objects.
  const other = game.init(SETUP);
  game.load(other, early);
  stepWith(game, other, [0, 2]);
  game.load(world, game.save(other));
  game.load(world, before);
  expect(world.entities.map((entity) => entity === world.entity(entity.id) && entity.id)).toEqual(ids);
});
