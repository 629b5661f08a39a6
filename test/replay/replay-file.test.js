import { expect, test } from 'vitest';
import { HitconfirmError } from '../../src/base/error.js';
import { crc16, hashEachByte } from '../../src/bytes/hash.js';
import * as hitconfirm from '../../src/index.js';
import { encodeRecord } from '../../src/record/records.js';
import { fileHeader, ReplayReader } from '../../src/replay/replay-file.js';
import { seededRandom } from '../../src/testing/random.js';
import { fixtureGame } from '../fixtures/replay-game.js';
import { fileOf, game, readFixture, recordsOf, verified } from './replay-support.js';

const { openReplay } = hitconfirm;
const file = readFixture();
const records = recordsOf(file);
const end = records.at(-1);
const SIGNATURE_BYTES = 'HCRP'.length;

function frameOf(body, length = body.length) {
  const header = Buffer.alloc(10);
  header.writeUInt32BE(length);
  header.writeUInt16BE(crc16(header.subarray(0, 4), 0, 0xffff), 4);
  header.writeInt32BE(hashEachByte(body, body.length), 6);
  return Buffer.concat([header, body]);
}

test('the version 1 fixture opens, and holds every type of record', () => {
  expect(new Set(records.map(({ type }) => type))).toEqual(new Set(['start', 'ticks', 'key', 'end']));
  expect(records.flatMap(({ cuts }) => cuts ?? [])).toHaveLength(1);
  for (const form of [file, file.buffer, new DataView(file.buffer)]) {
    const replay = openReplay(game, form);
    replay.seek(replay.length);
    expect([replay.complete, replay.result.reason, replay.frame]).toEqual([true, 'points', 500]);
  }
});

test('it reads the same a byte at a time, from a buffer that is reused', () => {
  const reader = new ReplayReader();
  const piece = new Uint8Array(1);
  expect([...file].flatMap((byte) => [...reader.read(piece.fill(byte))])).toEqual(records);
});

test('cut at any length, it plays up to the cut and says so', () => {
  const whole = openReplay(game, file);
  // The file's header, and the first frame.
  const shortest = 5 + 10 + new DataView(file.buffer).getUint32(5);
  for (let length = 0; length < shortest; length++)
    expect(() => openReplay(game, file.subarray(0, length))).toThrow('cut off before its first record');
  for (let length = shortest; length < file.length; length++) {
    const cut = openReplay(game, file.subarray(0, length));
    for (const replay of [cut, whole]) replay.seek(cut.length);
    expect([cut.complete, cut.result.reason, cut.state]).toEqual([false, 'cut-off', whole.state]);
  }
});

/** A file begins with its signature and its format version. */
function complaintAbout(changed, at) {
  if (at < SIGNATURE_BYTES) return 'not a hitconfirm replay';
  return at === SIGNATURE_BYTES && changed[at] > file[at] ? 'Update hitconfirm' : 'damaged';
}

test('any flipped bit is an error', () => {
  for (let bit = 0; bit < 8 * file.length; bit++) {
    const changed = file.slice();
    changed[bit >> 3] ^= 1 << (bit & 7);
    expect(() => openReplay(game, changed), `bit ${bit}`).toThrow(complaintAbout(changed, bit >> 3));
  }
});

const withCut = (cut) => fileOf([records[0], { ...records[1], cuts: [cut] }]);
test.each([
  ['a newer format', file.with(4, 2), 'format version 2'],
  ['an absurd size', Buffer.concat([fileHeader(), frameOf(Buffer.alloc(0), 2 ** 32 - 1)]), 'declares 4294967295 bytes'],
  ['a missing record', fileOf(records.toSpliced(1, 1)), 'out of order'],
  ['bytes after the end', Buffer.concat([file, Buffer.alloc(1)]), 'follows its end'],
  ['a departure of nobody', withCut([3, 5, 'quit']), 'not in the match'],
  ['a departure outside its record', withCut([0, 500, 'quit']), 'wrong shape'],
  ['a forged winner', fileOf(records.with(-1, { ...end, result: { ...end.result, winners: [0, 1] } })), 'differs'],
  ['a forged draw', fileOf(records.with(-1, { ...end, result: { ...end.result, winners: [] } })), 'differs'],
  ['a win before the end', fileOf([...records.slice(0, 2), { ...end, tick: 120, digest: undefined }]), 'differs'],
])('%s is refused', (_, bytes, message) => expect(() => openReplay(game, bytes)).toThrow(message));

test('a loss that is cut short and called a draw is not decided', () => {
  const draw = { ...end, tick: 120, digest: undefined, result: { ...end.result, winners: [] } };
  expect(verified(fileOf([...records.slice(0, 2), draw])).decided).toBe(false);
});

test('another version is named, and changed rules give the first bad tick', () => {
  expect(() => openReplay(fixtureGame(hitconfirm, { version: '2' }), file)).toThrow(/another game.*game version/);
  const step = (state, inputs, frame) => {
    game.step(state, inputs, frame);
    if (frame.number === 40) state.scores[0]++;
  };
  expect(verified(file, fixtureGame(hitconfirm, { step })).badTick).toBe(60);
});

test('fuzzed records with valid frames are refused with our own error, or else play and seek', () => {
  const random = seededRandom(1, 'replay');
  const below = (limit) => Math.floor(random() * limit);
  const bodies = records.map(encodeRecord);
  const outcomes = new Set();
  for (let round = 0; round < 3000; round++) {
    const at = below(bodies.length);
    const body = [...bodies[at]];
    for (let edits = 1 + below(2); edits > 0; edits--) {
      const byte = [below(256), below(8), 0xc0, 0x90, 0xff][below(5)];
      body.splice(below(body.length), below(8) ? 1 : below(3), byte);
    }
    const bytes = Buffer.concat([fileHeader(), ...bodies.with(at, Uint8Array.from(body)).map((one) => frameOf(one))]);
    // What a game does with settings or a state that it never made is its own affair.
    const guard =
      (call) =>
      (...args) => {
        try {
          return call(...args);
        } catch {
          throw new HitconfirmError('invalid-game', 'The game threw');
        }
      };
    let replay;
    try {
      replay = openReplay(fixtureGame(hitconfirm, { init: guard(game.init), step: guard(game.step) }), bytes);
    } catch (error) {
      expect(error, `round ${round}: ${error.stack}`).toBeInstanceOf(HitconfirmError);
      outcomes.add(error.code);
      continue;
    }
    for (const tick of [replay.length, 310, replay.length]) replay.seek(tick);
    expect([replay.status, verified(bytes).badTick], `round ${round}`).toEqual(['ended', undefined]);
    outcomes.add('opened');
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(['opened', 'malformed', 'mismatch', 'diverged']));
});
