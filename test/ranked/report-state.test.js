import { expect, test } from 'vitest';
import { game as fighter } from '../../examples/fighter/game.js';
import { resimulate } from '../../signaling/ranked/resimulate.js';
import { defineGame, defineInput, verifyReplay } from '../../src/index.js';
import { fx } from '../../src/math.js';
import { loadPhysics2D } from '../../src/physics2d.js';
import { memoryState, objectState } from '../../src/state.js';
import { jobOf } from './jobs.js';

const gameOf = (members) => defineGame({ version: '1', input: defineInput({ punch: 'button' }), ...members });

function stateAfter100Ticks(game) {
  const { replay, state } = resimulate(game, jobOf(game, 100));
  expect(verifyReplay(game, replay)).toMatchObject({ ok: true, ticks: 100 });
  expect(structuredClone(state)).toStrictEqual(state);
  return state;
}

test('plain state is given as it is', () => {
  const game = gameOf({ init: () => ({ clock: [0], cells: new Int16Array(2) }), step: (state) => state.clock[0]++ });
  expect(stateAfter100Ticks(game)).toEqual({ clock: [100], cells: new Int16Array(2) });
});

test("a world gives its components' fields", () => {
  const fighters = Object.entries(stateAfter100Ticks(fighter)).filter(([name]) => name.startsWith('Fighter#'));
  expect(fighters.map(([, { health }]) => typeof health)).toEqual(['number', 'number']);
});

test('objects with classes and circles become plain ones', () => {
  class Scene {
    clock = 0;
    hero = { scene: this };
  }
  const game = gameOf({
    init: () => new Scene(),
    step: (scene) => scene.clock++,
    ...objectState({ classes: { Scene } }),
  });
  expect(JSON.stringify(stateAfter100Ticks(game))).toContain('"clock":100');
});

function memoryGame(bytes) {
  const memory = new Uint8Array(bytes);
  const init = () => {
    memory.fill(0);
    return {};
  };
  return gameOf({ init, step: () => memory[1]++, ...memoryState(memory) });
}

test('memory is given in blocks', () => {
  expect(stateAfter100Ticks(memoryGame(4))).toEqual({ memory: { '0x0': Uint8Array.of(0, 100, 0, 0) } });
});

test('a physics game gives its data and its bodies', async () => {
  const physics = await loadPhysics2D();
  const init = ({ tickRate }) => {
    const world = physics.createWorld({ tickRate });
    world.setBody(1, { colliders: [{ shape: 'circle', radius: fx(1) }] });
    return { physics: world, data: { score: 3 } };
  };
  const state = stateAfter100Ticks(gameOf({ ...physics.keeper, init, step: (each) => each.physics.step() }));
  expect(state.data).toEqual({ score: 3 });
  expect(state['Body#1'].position.y).toBeLessThan(0);
});

test('a state that is too large, or is not data, is left out', () => {
  expect(stateAfter100Ticks(memoryGame(2 ** 20 + 1))).toBeUndefined();
  const keeper = { save: () => ({ restore() {} }), load() {}, checksum: () => 1 };
  expect(stateAfter100Ticks(gameOf({ init: () => ({}), step() {}, ...keeper }))).toBeUndefined();
});
