import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { defineGame, defineInput, openReplay, readReplayInfo } from '../../src/index.js';
import { flowGame } from '../fixtures/flow-game.js';
import { fixtureGame } from '../fixtures/replay-game.js';

const library = { defineGame, defineInput };
const game = fixtureGame(library);
const read = (name) => readFileSync(`test/fixtures/${name}`);
const flows = readdirSync('test/fixtures/flow-v1').filter((name) => name.endsWith('.hcr'));

function expectSameAsOpened(game, bytes) {
  const { firstTick, length, complete, players } = openReplay(game, bytes);
  const names = players.map(({ name }) => ({ name }));
  expect(readReplayInfo(bytes)).toMatchObject({ version: game.version, firstTick, length, complete, players: names });
}

it.each(flows)('says of %s what opening it shows', (name) =>
  expectSameAsOpened(flowGame(library), read(`flow-v1/${name}`)),
);

it('reads a whole file, and one that is cut off', () => {
  const bytes = read('replay-v1.hcr');
  expectSameAsOpened(game, bytes);
  expectSameAsOpened(game, bytes.subarray(0, bytes.length >> 1));
});

it('refuses a damaged file, and what is no file', () => {
  const bytes = read('replay-v1.hcr');
  bytes[30] ^= 1;
  expect(() => readReplayInfo(bytes)).toThrow(expect.objectContaining({ code: 'malformed' }));
  expect(() => readReplayInfo('match.hcr')).toThrow('readReplayInfo takes the bytes of a file');
});
