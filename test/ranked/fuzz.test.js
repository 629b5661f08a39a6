import { expect, test } from 'vitest';
import { encode } from '../../src/bytes/msgpack.js';
import { seededRandom } from '../../src/testing/random.js';
import { readPageMessage, readRefereeMessage } from '../../src/wire/ranked.js';
import { gameOf, table } from './table.js';

const ODD = [0, 1, -1, 0.5, 2 ** 31, 2 ** 32 - 1, 1e300, Number.NaN, '', true, null, undefined, [], {}, [0, 0]];

/** The message with one of its values replaced, at any depth. */
function mutated(value, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  if (value instanceof Uint8Array) return Uint8Array.from({ length: 40 * random() }, () => 256 * random());
  if (typeof value === 'number' && random() < 0.5) return Math.max(0, Math.round(value + 200 * random() - 100));
  if (typeof value !== 'object' || !value || random() < 0.1) return pick(ODD);
  const key = pick(Object.keys(value));
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, key && { [key]: mutated(value[key], random) });
}

/** Ann hits all the time. Each message from Bo's page, and each to it, passes through `change`. */
function match(seed, change) {
  const at = table({ game: gameOf(180), seed, rejoinTimeout: 2000, limits: { startMs: 2000, loadMs: 2000 } });
  const hear = at.referee.hear.bind(at.referee);
  at.referee.hear = (player, message, now) => {
    const heard = player ? change.toServer?.(message) : message;
    return hear(player, heard ?? message, now);
  };
  const [ann, bo] = [at.open(0, { hands: () => ({ hit: true }) }), at.open(1, { hands: () => ({}) })];
  bo.onMatch = (own) => {
    const hear = own.hear.bind(own);
    own.hear = (message, now) => hear(change.toPage?.(message) ?? message, now);
  };
  return { ann, bo, report: at.finish() };
}

test('the parsers never throw, and give back only what they would take again', () => {
  const random = seededRandom(1, 'parsers');
  const samples = [];
  const keep = (read) => (message) => void samples.push([read, message]);
  match(1, { toServer: keep(readPageMessage), toPage: keep(readRefereeMessage) });
  const taken = [0, 0];
  for (let count = 0; count < 5000; count++) {
    const [read, message] = samples[Math.floor(random() * samples.length)];
    const bytes = new Uint8Array(encode(count % 2 ? mutated(message, random) : message));
    if (count % 2 === 0) bytes[Math.floor(random() * bytes.length)] = 256 * random();
    const heard = read(count % 10 ? bytes : bytes.subarray(0, random() * bytes.length));
    if (heard) expect(read(new Uint8Array(encode(heard)))).toEqual(heard);
    taken[heard ? 1 : 0]++;
  }
  expect(Math.min(...taken)).toBeGreaterThan(500);
});

const sometimes = (read, random) => (message) =>
  random() < 0.15 ? read(new Uint8Array(encode(mutated(message, random)))) : undefined;

test('no message that passes the parser gets a loser a win or an escape', () => {
  for (let seed = 0; seed < 30; seed++) {
    const { report } = match(seed, { toServer: sometimes(readPageMessage, seededRandom(seed, 'up')) });
    expect(report?.winners, `seed ${seed}`).toEqual(['ann']);
  }
});

test("a page outlives a server's wrong numbers, and ends with the verdict", () => {
  for (let seed = 0; seed < 30; seed++) {
    const change = sometimes(readRefereeMessage, seededRandom(seed, 'down'));
    // The start record and the pieces of the log are bytes that the server has checked, and are taken on its word.
    const toPage = (message) => {
      const changed = message.type === 'log' && change(message);
      return changed ? { ...changed, pieces: message.pieces } : message;
    };
    const { bo, report } = match(seed, { toPage });
    expect([report?.winners, bo.match.result?.winners], `seed ${seed}`).toEqual([['ann'], [0]]);
  }
});
