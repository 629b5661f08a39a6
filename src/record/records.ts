// A match as data: what replays store, spectators receive and a returning player is handed. docs/replays.md has the
// format. Everything that is read here is untrusted.
import { HitconfirmError, isWhole } from '../base/error.js';
import { BitReader, BitWriter } from '../bytes/bits.js';
import { decode, encode, isRecord } from '../bytes/msgpack.js';
import { Command, type InputCodec, type PackedInput } from '../input/codec.js';
import { codecOf, signatureOf } from '../input/schema.js';
import { differences } from '../protocol/handshake.js';
import { InputList, type InputStream, SectionCodec } from '../protocol/input-section.js';
import { MAX_NAME, MAX_PLAYERS } from '../protocol/limits.js';
import { FIRST_FLOW, type Flow } from '../rollback/flow.js';
import type { Game, MatchResult } from '../rollback/game.js';
import { CUT_KINDS, type CutKind } from '../rollback/input-queue.js';
import type { Moment, Premise } from '../rollback/simulation.js';

export const MOST_TICKS_A_RECORD: number = 240;
export const LARGEST_RECORD: number = 16 * 2 ** 20;
const LAST_TICK: number = 2 ** 31 - 1;

/** Who plays what. `id` is the same for all who hold this match, and differs for a rematch. */
export interface Opening extends Premise {
  readonly id: number;
  readonly peers: readonly string[];
}

export interface StartRecord extends Opening {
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

export function startRecord<Input, State>(game: Game<Input, State>, opening: Opening): StartRecord {
  const { id, peers, setup, peerOf, checksumInterval, rejoinTicks } = opening;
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
  };
}

/** Throws unless the record is of this very game. */
export function checkSameGame<Input, State>(game: Game<Input, State>, start: StartRecord, what: string): void {
  const comparable = ({ game, content, input }: StartRecord): object => ({
    'game version': game,
    'content hash': content,
    input,
  });
  const found = differences(comparable(startRecord(game, start)), comparable(start));
  if (found.length)
    throw new HitconfirmError('mismatch', `${what} is of another game: ${found.slice(0, 5).join('; ')}`);
}

export function keyRecord<Input>(codec: InputCodec, moment: Moment<Input>, state: Uint8Array | undefined): KeyRecord {
  const { tick, frame, flow, checksum } = moment;
  return {
    type: 'key',
    tick,
    frame,
    flow,
    checksum,
    state,
    lastPlayed: moment.lastPlayed.map((data) => codec.pack(data, Command.none).bytes),
  };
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
  const rows = Array.from({ length: players }, () => {
    const row = new InputList();
    if (sections.read(reader, end - tick, streamOver(codec, []), row) !== 'ok' || row.length !== end - tick)
      throw damaged('an input is impossible');
    return row.items;
  });
  if (!reader.finished) throw damaged('its inputs have the wrong length');
  return rows;
}

function streamOver(codec: InputCodec, inputs: readonly PackedInput[]): Omit<InputStream, 'add'> {
  return { end: inputs.length, real: (tick: number): PackedInput => inputs[tick] ?? codec.neutral };
}

/** Ticks, which are nearly all of a replay, are a bare list. */
export function encodeRecord(record: MatchRecord): Uint8Array {
  if (record.type !== 'ticks') return encode(record);
  return encode([record.tick, record.end - record.tick, record.inputs, record.cuts, record.checksums]);
}

export function decodeRecord(bytes: Uint8Array): MatchRecord {
  const value = decode(bytes);
  const record = Array.isArray(value)
    ? readTicks(value)
    : isRecord(value)
      ? READERS.get(value.type)?.(value)
      : undefined;
  if (!record) throw damaged('a record has the wrong shape');
  return record;
}

type Entries = Record<string, unknown>;

const isTick = (value: unknown): value is number => isWhole(value, 0, LAST_TICK);
const isWord = (value: unknown): value is number => isWhole(value, 0, 2 ** 32 - 1);
const isPlayer = (value: unknown): value is number => isWhole(value, 0, MAX_PLAYERS - 1);
const isBytes = (value: unknown): value is Uint8Array => value instanceof Uint8Array;
const isText = (value: unknown): value is string => typeof value === 'string';

function isList<Item>(
  value: unknown,
  isItem: (item: unknown) => item is Item,
  most: number = MAX_PLAYERS,
): value is Item[] {
  return Array.isArray(value) && value.length <= most && value.every(isItem);
}

function readTicks([tick, count, inputs, cuts, checksums]: unknown[]): TicksRecord | undefined {
  if (!isTick(tick) || !isWhole(count, 1, MOST_TICKS_A_RECORD) || !isBytes(inputs)) return undefined;
  const isCut = (cut: unknown): cut is TicksRecord['cuts'][number] =>
    Array.isArray(cut) && isPlayer(cut[0]) && isWhole(cut[1], tick, tick + count - 1) && CUT_KINDS.includes(cut[2]);
  return isList(cuts, isCut) && isList(checksums, isWord, count)
    ? { type: 'ticks', tick, end: tick + count, inputs, cuts, checksums }
    : undefined;
}

function readStart({
  game,
  content,
  input,
  id,
  peers,
  setup,
  peerOf,
  checksumInterval,
  rejoinTicks,
}: Entries): StartRecord | undefined {
  const isSeat = (seat: unknown): seat is { name: string; data: unknown } =>
    isRecord(seat) && isText(seat.name) && seat.name.length <= MAX_NAME;
  if (!isText(game) || !isRecord(input) || !isWord(id) || !isList(peers, isText) || !isList(peerOf, isPlayer))
    return undefined;
  if (
    !isRecord(setup) ||
    !isTick(checksumInterval) ||
    !isTick(rejoinTicks) ||
    peerOf.some((peer) => peer >= peers.length)
  )
    return undefined;
  const { seed, players, settings, tickRate } = setup;
  if (
    !isWord(seed) ||
    !isWhole(tickRate, 10, 240) ||
    !isList(players, isSeat) ||
    !isWhole(players.length, 1, MAX_PLAYERS)
  )
    return undefined;
  if (players.length !== peerOf.length) return undefined;
  const read = {
    seed,
    tickRate,
    settings: settings ?? undefined,
    players: players.map(({ name, data }) => ({ name, data: data ?? undefined })),
  };
  return {
    type: 'start',
    game,
    content: content ?? undefined,
    input,
    id,
    peers,
    setup: read,
    peerOf,
    checksumInterval,
    rejoinTicks,
  };
}

function readFlow(given: unknown): Flow | undefined {
  if (!isRecord(given)) return undefined;
  const flow: Entries = { ...FIRST_FLOW };
  for (const [name, blank] of Object.entries(FIRST_FLOW)) {
    const value = given[name] ?? undefined;
    const fits = Array.isArray(blank)
      ? isList(value, isTick)
      : typeof blank === 'number'
        ? isTick(value)
        : value === blank ||
          (name === 'pausedBy' ? isPlayer(value) : name !== 'halted' && blank === false && value === true);
    if (!fits) return undefined;
    flow[name] = value;
  }
  return flow as unknown as Flow;
}

function readKey({ tick, frame, flow: givenFlow, checksum, lastPlayed, state }: Entries): KeyRecord | undefined {
  const flow = readFlow(givenFlow);
  if (!isTick(tick) || !isTick(frame) || !flow || !isWord(checksum) || !isList(lastPlayed, isBytes)) return undefined;
  return state === null || isBytes(state)
    ? { type: 'key', tick, frame, flow, checksum, lastPlayed, state: state ?? undefined }
    : undefined;
}

function readEnd({ tick, result, digest }: Entries): EndRecord | undefined {
  if (!isTick(tick) || !isRecord(result) || !(digest === null || isWord(digest))) return undefined;
  const { winners, reason, frame, majority } = result;
  if (!isList(winners, isPlayer, 64) || !isText(reason) || !isTick(frame) || typeof majority !== 'boolean')
    return undefined;
  return { type: 'end', tick, result: { winners, reason, frame, majority }, digest: digest ?? undefined };
}

const READERS: ReadonlyMap<unknown, (entries: Entries) => MatchRecord | undefined> = /* @__PURE__ */ new Map<
  unknown,
  (entries: Entries) => MatchRecord | undefined
>([
  ['start', readStart],
  ['key', readKey],
  ['end', readEnd],
]);
