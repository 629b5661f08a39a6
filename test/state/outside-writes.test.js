import { describe, expect, test } from 'vitest';
import { openReplay, recordReplay, verifyReplay } from '../../src/index.js';
import { memoryState, objectState } from '../../src/state.js';
import { warnings } from '../support/console.js';
import { duel, gameOf, local } from '../support/small-games.js';

class Sprite {}
const scene = (more) =>
  gameOf({
    init: () => ({ x: 0, boat: { x: 0 }, sparks: [{ age: 0 }], keys: new Set(), grid: new Uint8Array(4), ...more?.() }),
    step: (state, pads) => (state.x += 1 + pads[0].a + pads[1].a + state.boat.x + state.keys.size + state.grid[1]),
    ...objectState({ skip: (value) => value instanceof Sprite }),
  });

describe('a write from outside the rules', () => {
  test.each([
    ['boat.x', (state) => state.boat.x++],
    ['boat.x', (state) => delete state.boat.x],
    ['boat.sail', (state) => (state.boat.sail = 1)],
    ['boat.x', (state) => (state.boat = { x: 5 })],
    ['sparks[1]', (state) => state.sparks.push({ age: 0 })],
    ['keys[0]', (state) => state.keys.add('left')],
    ['grid[1]', (state) => (state.grid[1] = 9)],
  ])('to %s is undone before the next tick, and reported once', (path, write) => {
    const said = warnings();
    const game = scene();
    const { match, play } = local(game);
    const recording = recordReplay(match);
    write(match.state);
    play(200, write);
    expect([match.state.x, verifyReplay(game, recording.bytes()).ok]).toEqual([match.frame, true]);
    expect(said).toEqual([expect.stringContaining(`hitconfirm: ${path} was changed from outside the rules`)]);
  });

  test('is undone online and in a replay, and a single one is reported beside one that is made on every frame', () => {
    const said = warnings();
    const game = scene();
    const { network, matches, recording, expectSound } = duel(game);
    matches[0].on('updated', () => matches[0].state && matches[0].state.boat.x++);
    network.run(3000);
    matches[0].state.sparks[0].age = 7;
    network.run(3000);
    expectSound();
    expect(said.map((line) => line.split(' ')[1])).toEqual(['boat.x', 'sparks[0].age']);
    const replay = openReplay(game, recording.bytes());
    for (let tick = 10; tick < 300; tick += 10) {
      replay.seek(tick);
      replay.state.boat.x = 50;
    }
    expect(replay.tick).toBe(290);
  });

  test('may give an object its sprite', () => {
    const said = warnings();
    const { play } = local(scene(() => ({ sprite: undefined })));
    let made = 0;
    play(100, (state) => {
      state.sprite ??= ++made && new Sprite();
      state.boat.sprite ??= ++made && new Sprite();
    });
    expect([made, said]).toEqual([2, []]);
  });

  const memory = new Uint8Array(64);
  test.each([
    ['plain state', gameOf({ init: () => ({ boat: { x: 0 } }) }), {}, 'boat.x'],
    ['a save interval', scene(), { saveInterval: 5 }, 'boat.x'],
    ['a large state', scene(() => ({ map: new Uint8Array(2 ** 23) })), {}, 'boat.x'],
    ['a memory', gameOf({ init: () => ({ boat: {} }), ...memoryState(memory) }), {}, 'memory.0x0[3]'],
  ])('is found by sampling with %s', (_, game, options, path) => {
    const said = warnings();
    local(game, options).play(100, (state) => state.boat.x++ + memory[3]++);
    expect(said).toEqual([expect.stringContaining(`${path} was changed from outside the rules`)]);
    expect(said[0]).toMatch(/will desync/);
  });
});

test('a write that begins between two samples is still named before its desync ends the match', () => {
  const said = warnings();
  const { network, matches } = duel(gameOf({ init: () => ({ boat: { x: 0 } }) }));
  matches[0].on('updated', () => matches[0].tick > 116 && matches[0].state.boat.x++);
  network.run(4000);
  expect([matches[0].result.reason, matches[0].tick < 160]).toEqual(['desync', true]);
  expect(said).toEqual([expect.stringContaining('boat.x was changed')]);
});

describe('matches that share objects', () => {
  const kinds = {
    roots() {
      const tally = { n: 0 };
      const step = (_, pads) => (tally.n += 1 + pads[0].a + 2 * pads[1].a);
      const init = () => Object.assign(tally, { n: 0 }) && {};
      return [gameOf({ init, step, ...objectState({ roots: { tally } }) }), tally];
    },
    'one state object'() {
      const tally = { n: 0 };
      const step = (_, pads) => (tally.n += 1 + pads[0].a + 2 * pads[1].a);
      return [gameOf({ init: () => Object.assign(tally, { n: 0 }), step, ...objectState() }), tally];
    },
  };

  test.each(Object.keys(kinds))('through %s take turns: two peers, a practice match and a replay', (kind) => {
    const said = warnings();
    const [game, tally] = kinds[kind]();
    const { network, matches, recording, expectSound } = duel(game);
    const practice = local(game);
    for (let round = 1; round <= 6; round++) {
      network.run(1000);
      practice.play(10);
      expect(practice.match.state && tally.n).toBe(practice.match.frame);
      const shown = matches[0].state && tally.n;
      expect(verifyReplay(game, recording.bytes()).ok).toBe(true);
      expect(tally.n).toBe(shown);
    }
    expectSound();
    expect(said).toEqual([]);
  });
});

test('skip is told whose property it is', () => {
  class Camera {
    position = { x: 0 };
  }
  const keeper = objectState({ skip: (_, key, owner) => key === 'position' && owner instanceof Camera });
  const state = { camera: new Camera(), fighter: { position: { x: 0 } } };
  const snapshot = keeper.save(state);
  state.camera.position = { x: 1 };
  state.fighter.position.x = 1;
  keeper.load(state, snapshot);
  expect([state.camera.position.x, state.fighter.position.x]).toEqual([1, 0]);
});
