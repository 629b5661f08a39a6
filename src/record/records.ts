// A match as data: what replays store, spectators receive and a returning player is handed.
// docs/reference/replay-format.md has the format. Everything that is read here is untrusted.
import * as v from 'valibot';
import { HitconfirmError } from '../base/error.js';
import { BitReader, BitWriter } from '../bytes/bits.js';
import { decode, encode } from '../bytes/msgpack.js';
import { BYTES, list, optional, RECORD, readValue, text, UINT32, whole } from '../bytes/shapes.js';
import { Command, type InputCodec, type PackedInput } from '../input/codec.js';
import { codecOf, signatureOf } from '../input/schema.js';
import { differences, identityOfGame } from '../protocol/handshake.js';
import { InputList, type InputStream, SectionCodec } from '../protocol/input-section.js';
import { MAX_NAME, MAX_PLAYERS } from '../protocol/limits.js';
import { EDITION, FIRST_EDITION } from '../rollback/edition.js';
import type { Game, MatchResult } from '../rollback/game.js';
import { CUT_KINDS, type CutKind } from '../rollback/input-queue.js';
import type { Moment, SimulationSetup } from '../rollback/simulation.js';
import { MAX_STATE_BYTES } from '../rollback/state-limits.js';
import { PLAYER, STORED_FLOW, storeFlow, TICK } from './stored-flow.js';

export const MOST_TICKS_A_RECORD: number = 240;
export const LARGEST_RECORD: number = MAX_STATE_BYTES + 2 ** 16;

/** Who plays what. `id` is the same for all who play or watch this match, and differs for a rematch. */
export interface MatchInfo extends SimulationSetup {
  readonly id: number;
  readonly peers: readonly string[];
}

export interface StartRecord extends MatchInfo {
  readonly type: 'start';
  readonly game: string;
  readonly content: unknown;
  readonly input: Readonly<Record<string, unknown>>;
}

/** The match goes on from here. Without `state`, from the state that it has reached. */
export interface KeyRecord extends Omit<Moment<never>, 'lastPlayed'> {
  readonly type: 'key';
  readonly lastPlayed: readonly Uint8Array[];
  readonly state: Uint8Array | undefined;
}

/** Confirmed ticks from `tick` up to `end`. */
export interface TicksRecord {
  readonly type: 'ticks';
  readonly tick: number;
  readonly end: number;
  readonly inputs: Uint8Array;
  readonly cuts: readonly (readonly [player: number, tick: number, kind: CutKind])[];
  /** Of the ticks that are multiples of the interval. */
  readonly checksums: readonly number[];
}

export interface EndRecord {
  readonly type: 'end';
  readonly tick: number;
  readonly result: MatchResult;
  /** Absent if the match did not end inside the simulation, as when it was closed. */
  readonly digest: number | undefined;
}

export type MatchRecord = StartRecord | KeyRecord | TicksRecord | EndRecord;

export function damaged(why: string): HitconfirmError {
  return new HitconfirmError('malformed', `The record of the match is damaged: ${why}`);
}

export function startRecord<Input, State>(game: Game<Input, State>, info: MatchInfo): StartRecord {
  const { id, peers, setup, peerOf, checksumInterval, rejoinTicks, stallTicks, edition = EDITION } = info;
  return {
    type: 'start',
    game: game.version,
    content: game.contentHash,
    input: signatureOf(game.input),
    id,
    peers,
    setup,
    peerOf,
    checksumInterval,
    rejoinTicks,
    edition,
    ...(stallTicks !== undefined && { stallTicks }),
  };
}

/** Throws unless the record is of this very game. */
export function checkSameGame<Input, State>(game: Game<Input, State>, start: StartRecord, what: string): void {
  const found = differences(identityOfGame(startRecord(game, start)), identityOfGame(start));
  if (found.length)
    throw new HitconfirmError('mismatch', `${what} is of another game: ${found.slice(0, 5).join('; ')}`);
}

export function keyRecord<Input>(codec: InputCodec, moment: Moment<Input>, state: Uint8Array | undefined): KeyRecord {
  const { tick, frame, flow, checksum } = moment;
  const lastPlayed = moment.lastPlayed.map((data) => codec.pack(data, Command.none).bytes);
  return { type: 'key', tick, frame, flow, checksum, state, lastPlayed };
}

export function momentOf<Input, State>(game: Game<Input, State>, key: KeyRecord, players: number): Moment<Input> {
  const codec = codecOf(game.input);
  const inputs = key.lastPlayed.map((bytes) => (bytes.length === codec.size ? codec.unpack(bytes) : undefined));
  if (inputs.length !== players || inputs.includes(undefined)) throw damaged('an input is impossible');
  return { ...key, lastPlayed: inputs.map((input) => input?.data as Input) };
}

/** Each player's inputs as a section that begins from the unset input, so that a record stands alone. */
export function packTicks(codec: InputCodec, rows: readonly (readonly PackedInput[])[]): Uint8Array {
  const writer = new BitWriter(rows.length * (rows[0].length + 1) * (codec.size + 4));
  const sections = new SectionCodec(codec);
  for (const row of rows) sections.write(writer, streamOver(codec, row), 0, Number.POSITIVE_INFINITY);
  return writer.finish();
}

export function unpackTicks(
  codec: InputCodec,
  { tick, end, inputs, cuts }: TicksRecord,
  players: number,
): PackedInput[][] {
  if (cuts.some(([player]) => player >= players)) throw damaged('a player leaves who is not in the match');
  const reader = new BitReader().open(inputs);
  const sections = new SectionCodec(codec);
  const empty = streamOver(codec, []);
  const rows: PackedInput[][] = [];
  while (rows.length < players) {
    const row = new InputList();
    if (sections.read(reader, end - tick, empty, row) !== 'ok' || row.length !== end - tick)
      throw damaged('an input is impossible');
    rows.push(row.items);
  }
  if (!reader.finished) throw damaged('its inputs have the wrong length');
  return rows;
}

function streamOver(codec: InputCodec, inputs: readonly PackedInput[]): Omit<InputStream, 'add'> {
  return { end: inputs.length, real: (tick: number): PackedInput => inputs[tick] ?? codec.neutral };
}

/** Ticks, which are nearly all of a replay, are a bare list. */
export function encodeRecord(record: MatchRecord): Uint8Array {
  if (record.type === 'key') return encode({ ...record, flow: storeFlow(record.flow) });
  if (record.type === 'start') return encode(record);
  if (record.type === 'end') {
    // Whoever plays the record finds `endedBy` in its inputs.
    const { endedBy: _endedBy, ...result } = record.result;
    return encode({ ...record, result });
  }
  return encode([record.tick, record.end - record.tick, record.inputs, record.cuts, record.checksums]);
}

export function decodeRecord(bytes: Uint8Array): MatchRecord {
  const value = decode(bytes);
  const record = Array.isArray(value) ? readTicks(value) : readValue(OTHER_RECORD, value);
  if (!record || (record.type === 'start' && !seatsFit(record))) throw damaged('a record has the wrong shape');
  if (record.type === 'start' && (record.edition ?? EDITION) > EDITION)
    throw new HitconfirmError('newer-format', 'The match was recorded by a later hitconfirm. Update hitconfirm');
  return record;
}

const ANY = optional(v.unknown());
const CUT = v.tuple([PLAYER, TICK, v.picklist(CUT_KINDS)]);
const TICKS_RECORD = v.tuple([TICK, whole(1, MOST_TICKS_A_RECORD), BYTES, list(CUT, MAX_PLAYERS), v.array(UINT32)]);
const OTHER_RECORD: v.GenericSchema<unknown, MatchRecord> = v.variant('type', [
  v.object({
    type: v.literal('start'),
    game: v.string(),
    content: ANY,
    input: RECORD,
    id: UINT32,
    peers: list(v.string(), MAX_PLAYERS),
    setup: v.object({
      seed: UINT32,
      tickRate: v.pipe(v.number(), v.minValue(10), v.maxValue(240)),
      settings: ANY,
      players: list(v.object({ name: text(0, MAX_NAME), data: ANY }), MAX_PLAYERS),
    }),
    peerOf: list(PLAYER, MAX_PLAYERS),
    checksumInterval: TICK,
    rejoinTicks: TICK,
    stallTicks: v.optional(TICK),
    edition: v.optional(TICK, FIRST_EDITION),
  }),
  v.object({
    type: v.literal('key'),
    tick: TICK,
    frame: TICK,
    flow: STORED_FLOW,
    checksum: UINT32,
    lastPlayed: list(BYTES, MAX_PLAYERS),
    state: optional(BYTES),
  }),
  v.object({
    type: v.literal('end'),
    tick: TICK,
    result: v.object({ winners: v.array(PLAYER), reason: v.string(), frame: TICK, majority: v.boolean() }),
    digest: optional(UINT32),
  }),
]);

function readTicks(value: unknown): TicksRecord | undefined {
  const parts = readValue(TICKS_RECORD, value);
  if (!parts) return undefined;
  const [tick, count, inputs, cuts, checksums] = parts;
  const fits = checksums.length <= count && cuts.every(([, at]) => at >= tick && at < tick + count);
  return fits ? { type: 'ticks', tick, end: tick + count, inputs, cuts, checksums } : undefined;
}

function seatsFit({ peers, peerOf, setup }: StartRecord): boolean {
  return peerOf.length > 0 && peerOf.length === setup.players.length && peerOf.every((peer) => peer < peers.length);
}
