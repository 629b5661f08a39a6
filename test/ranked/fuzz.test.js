import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RecordComparison } from '../../signaling/ranked/record-comparison.js';
import { resimulate } from '../../signaling/ranked/resimulate.js';
import { decode, encode } from '../../src/bytes/msgpack.js';
import { verifyReplay } from '../../src/index.js';
import { encodeRecord, startRecord } from '../../src/record/records.js';
import { FIRST_FLOW } from '../../src/rollback/flow.js';
import { MAX_RANKED_BYTES, readRankedClientMessage } from '../../src/wire/ranked.js';
import { watchedGame } from '../support/table.js';
import { recorded } from './recorded.js';
import { endingAt, TERMS } from './refereed-table.js';

const game = watchedGame({}, endingAt(120));
const recordsOf = (batch) => recorded(game, TERMS, { ticks: 120, batch }).records;
const STREAMS = [7, 15].map((batch) => recordsOf(batch).map(encodeRecord));
const [START] = recordsOf(15);
const keyAt = (tick) => encodeRecord({ type: 'key', tick, frame: 0, flow: FIRST_FLOW, checksum: 0, lastPlayed: [] });

/** Puts another value somewhere inside a decoded one. */
function replaced(value, [step, ...path], other) {
  const keys = value && typeof value === 'object' && !ArrayBuffer.isView(value) ? Object.keys(value) : [];
  if (step === undefined || !keys.length) return other;
  const key = keys[step % keys.length];
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: replaced(value[key], path, other) });
}

const anyValue = fc.oneof(fc.nat(250), fc.jsonValue({ maxDepth: 2 }), fc.uint8Array(), fc.double());
/** Functions from well-formed bytes to damaged ones. */
const damage = fc.oneof(
  fc.tuple(fc.nat(), fc.nat(7)).map(
    ([at, bit]) =>
      (bytes) =>
        bytes.map((byte, i) => byte ^ ((i === at % bytes.length) << bit)),
  ),
  fc.nat().map((at) => (bytes) => bytes.slice(0, at % bytes.length)),
  fc.uint8Array().map((noise) => () => noise),
  fc.tuple(fc.array(fc.nat(), { minLength: 1, maxLength: 3 }), anyValue).map(
    ([path, other]) =>
      (bytes) =>
        encode(replaced(decode(bytes), path, other)),
  ),
);
/** Functions from a record to those that are sent in its place. */
const edit = fc.oneof(
  { weight: 4, arbitrary: damage.map((change) => (bytes) => [change(bytes)]) },
  fc.constantFrom(
    () => [],
    (bytes) => [bytes, bytes],
  ),
  fc.nat(130).map((tick) => (bytes) => [bytes, keyAt(tick)]),
  fc.nat(130).map((tick) => (bytes) => [bytes, encodeRecord(START), keyAt(tick)]),
);
const edits = fc.array(fc.tuple(fc.nat(), edit), { maxLength: 3 });
const order = fc.array(fc.nat(1), { maxLength: 40, size: 'max' });

function edited(stream, changes) {
  return stream.flatMap((bytes, i) => changes.find(([at]) => at % stream.length === i)?.[1](bytes) ?? [bytes]);
}

/** `turns` says whose record comes next. The rest follow. */
function compared(streams, turns, streamBytes = 2 ** 20) {
  const comparison = new RecordComparison(game, TERMS, streamBytes);
  const left = streams.map((stream) => [...stream]);
  for (const player of turns) if (left[player].length) comparison.add(player, left[player].shift(), 1e6);
  for (const player of [0, 1]) for (const bytes of left[player]) comparison.add(player, bytes, 1e6);
  return comparison;
}

test('true streams agree in whatever pieces and order they come', () => {
  const { inputsHash } = verifyReplay(game, compared(STREAMS, []).replay());
  const agrees = (first, second, turns) => {
    const comparison = compared(
      [first, second].map((batch) => recordsOf(batch).map(encodeRecord)),
      turns,
    );
    expect(comparison.parting).toBeUndefined();
    expect(verifyReplay(game, comparison.replay())).toMatchObject({ ok: true, ticks: 120, inputsHash });
  };
  const batch = fc.integer({ min: 1, max: 130 });
  fc.assert(fc.property(batch, batch, order, agrees), { seed: 1, numRuns: 100 });
});

test('whatever becomes of one stream, nothing throws, and the replay is a beginning of the true match', () => {
  const partings = new Set();
  const isTrue = (liar, changes, turns) => {
    const comparison = compared(STREAMS.with(liar, edited(STREAMS[liar], changes)), turns);
    partings.add(comparison.parting);
    if (!comparison.replay()) return;
    const { replay, state } = resimulate(game, { replay: comparison.replay(), stallTicks: 100 });
    const { ok, ticks } = verifyReplay(game, replay);
    expect(ok).toBe(true);
    expect(state).toEqual(recorded(game, TERMS, { ticks }).simulation.state);
  };
  fc.assert(fc.property(fc.nat(1), edits, order, isTrue), { seed: 2, numRuns: 1500 });
  expect([...partings]).toEqual(
    expect.arrayContaining([undefined, 'records-differ', 'malformed-stream', 'other-terms']),
  );
});

test('two players who send the same damage get a replay that verifies', () => {
  const verifies = (changes, turns) => {
    const stream = edited(STREAMS[1], changes);
    const replay = compared([stream, stream], turns).replay();
    if (replay) expect(verifyReplay(game, resimulate(game, { replay, stallTicks: 100 }).replay).ok).toBe(true);
  };
  fc.assert(fc.property(edits, order, verifies), { seed: 3, numRuns: 1500 });
});

test('a stream is bounded in bytes, and in records that wait for the other', () => {
  expect(compared(STREAMS, [], 400).parting).toBe('stream-too-large');
  const start = encodeRecord(startRecord(game, START));
  expect(compared([[start, ...Array(4096).fill(keyAt(0))], []], []).parting).toBeUndefined();
  expect(compared([[start, ...Array(4097).fill(keyAt(0))], []], []).parting).toBe('stream-too-large');
});

test("a client's message is either refused, or read as one that reads the same again", () => {
  const messages = [
    { type: 'login', game: 'g', gameVersion: '1', code: 'ABCDE', token: 't', id: 'match' },
    { type: 'records', from: 3, records: STREAMS[0].slice(0, 3) },
    { type: 'dispute', why: 'desync' },
    { type: 'packet', data: Uint8Array.of(1, 2), reliable: true },
    ...['quit', 'overdue', 'ping'].map((type) => ({ type })),
  ];
  for (const message of messages) expect(readRankedClientMessage(encode(message))).toEqual(message);
  const counts = { refused: 0, read: 0 };
  const isSafe = (message, change) => {
    const read = readRankedClientMessage(change(encode(message)));
    counts[read ? 'read' : 'refused']++;
    if (read) expect(readRankedClientMessage(encode(read))).toEqual(read);
  };
  fc.assert(fc.property(fc.constantFrom(...messages), damage, isSafe), { seed: 4, numRuns: 5000 });
  expect(Math.min(counts.read, counts.refused)).toBeGreaterThan(100);
  const tooLarge = { type: 'records', from: 0, records: [new Uint8Array(MAX_RANKED_BYTES)] };
  expect(readRankedClientMessage(encode(tooLarge))).toBeUndefined();
});
