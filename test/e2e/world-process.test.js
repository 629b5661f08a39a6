import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as core from '../../dist/index.js';
import * as worlds from '../../dist/world.js';
import { census, churnGame, SETUP, stepWith } from '../world/churn.js';

const urlOf = (path) => JSON.stringify(new URL(path, import.meta.url));
const CONTINUE = `
  import { readFileSync } from 'node:fs';
  import * as core from ${urlOf('../../dist/index.js')};
  import * as worlds from ${urlOf('../../dist/world.js')};
  import { census, churnGame, SETUP, stepWith } from ${urlOf('../world/churn.js')};
  const { saves, ticks } = JSON.parse(readFileSync(0));
  const game = churnGame(core, worlds);
  console.log(JSON.stringify(saves.map((saved, from) => {
    const world = game.init(SETUP);
    game.load(world, game.deserialize(Buffer.from(saved, 'base64')));
    for (const pads of ticks.slice(from)) stepWith(game, world, pads);
    return [game.checksum(game.save(world)), census(world)];
  })));`;

test('a world serialised at any tick goes on identically in a fresh process', () => {
  const ticks = fc.sample(fc.tuple(fc.noBias(fc.nat(15)), fc.noBias(fc.nat(4))), { seed: 1, numRuns: 200 });
  const game = churnGame(core, worlds);
  const world = game.init(SETUP);
  const saves = ticks.map((pads) => {
    const saved = Buffer.from(game.serialize(game.save(world))).toString('base64');
    stepWith(game, world, pads);
    return saved;
  });
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', CONTINUE], {
    input: JSON.stringify({ saves, ticks }),
  });
  expect(world.entities.at(-1).id).toBeGreaterThan(100);
  expect(`${output}`.trim()).toBe(JSON.stringify(ticks.map(() => [game.checksum(game.save(world)), census(world)])));
});
