// Replays hold these bytes and hashes, so every later release must read the same and give the same.
import { expect, test } from 'vitest';
import { hashBytes, memoryState, objectState } from '../../src/state.js';

class Shot {
  constructor(owner) {
    this.owner = owner;
    this.hit = this.hit.bind(this);
  }
  hit() {}
}
const MOVES = Object.freeze({ jab: Object.freeze({ damage: 1 }) });
const init = () => ({ fighter: { health: 100 }, url: new URL('a:b'), later: null });
function playOn(state) {
  const { fighter, url } = state;
  state.later = [new Shot(fighter), new Map([[fighter, MOVES.jab]]), new Set(['é', -0.5, 3n]), new Date(5)];
  state.later.push(Int16Array.of(1, -2), Shot.prototype.hit, url, undefined, true);
  return state;
}

test('a graph of objects in format 1', () => {
  const keeper = objectState({ classes: { Shot }, roots: { MOVES } });
  const [played, loaded] = [init(), init()];
  keeper.save(played);
  const snapshot = keeper.save(playOn(played));
  const stored = [
    'ktwAgJECBQEJkQInpm9iamVjdKZvYmplY3QApm9iamVjdKZvYmplY3QBpm9iamVjdKZvYmplY3QCpWFycmF5pWFycmF5/6ZvYmplY3SqY2xhc3',
    'MgU2hvdP+jbWFwo21hcP+jc2V0o3NldP+kZGF0ZaRkYXRl/6VieXRlc6pJbnQxNkFycmF5/6hjb25zdGFudKZvYmplY3QDqGNvbnN0YW50oAao',
    'Y29uc3RhbnSpYm91bmQgaGl0/6hjb25zdGFudKZvYmplY3QEkQIvAAOnZmlnaHRlcpECAQKjdXJskQIBpTAudXJspWxhdGVykQIBAwABpU1PVk',
    'VTkQIBCQABpmhlYWx0aGQJkQIBBJECAQWRAgEGkQIBB5ECAQiRAgEKkQIBpTAudXJskQXDAAACpW93bmVykQIBAqNoaXSRAgELApECAQKRAgEM',
    'AAOiw6nLv+AAAAAAAACRoTMAAQUAAACRAgGRAwCRkqpJbnQxNkFycmF5xAQBAP7/',
  ].join('');
  keeper.load(loaded, keeper.deserialize(Buffer.from(stored, 'base64')));
  expect([snapshot, keeper.save(loaded)].map(keeper.checksum)).toEqual([1217568979, 1217568979]);
  expect(loaded.later[1].get(loaded.fighter)).toBe(MOVES.jab);
});

test('a block of memory in format 1', () => {
  const filled = Uint8Array.from({ length: 45 }, (_, i) => 3 * i + 1);
  const memory = new Uint8Array(45);
  const keeper = memoryState(memory);
  keeper.load(
    {},
    keeper.deserialize(Buffer.from('LQAAAAEEBwoNEBMWGRwfIiUoKy4xNDc6PUBDRklMT1JVWFteYWRnam1wc3Z5fH+ChQ==', 'base64')),
  );
  expect([memory, keeper.checksum(keeper.save({})), hashBytes(memory)]).toEqual([filled, 1312200457, 1312200457]);
});
