import { HitconfirmError } from '../../src/base/error.js';
import { sameBytes } from '../../src/bytes/bits.js';
import { encode } from '../../src/bytes/msgpack.js';
import { type InputCodec, sameInput } from '../../src/input/codec.js';
import { codecOf } from '../../src/input/schema.js';
import { differences } from '../../src/protocol/handshake.js';
import {
  encodeRecord,
  type KeyRecord,
  type StartRecord,
  startRecord,
  type TicksRecord,
} from '../../src/record/records.js';
import type { Game } from '../../src/rollback/game.js';
import type { MatchTerms } from '../../src/wire/ranked.js';
import { Absences } from './absence.js';
import { AgreedRecord, checksumsIn, cutsIn, type OpenTicks, openTicks } from './agreed-record.js';
import { PlayerStream, type StreamFault } from './player-stream.js';

export type Parting = StreamFault | 'records-differ';

/**
 * Compares the two players' records of a match tick by tick, without simulating. What both have sent is agreed, and
 * the records part at their first difference. Each record is unpacked once, so the work is bounded by the streams' limits.
 */
export class RecordComparison {
  readonly streams: readonly PlayerStream[];
  readonly #game: Game<unknown, unknown>;
  readonly #codec: InputCodec;
  readonly #terms: MatchTerms;
  readonly #absences: readonly Absences[];
  /** By player: the record that was unpacked last. */
  readonly #open: (OpenTicks | undefined)[] = [undefined, undefined];
  #agreed: AgreedRecord | undefined;
  #lastKey: KeyRecord | undefined;
  /** One record drops a player on the next tick and the other does not, which a return may yet explain. */
  #contested: boolean = false;
  #difference: Parting | undefined;

  constructor(game: Game<unknown, unknown>, terms: MatchTerms, streamBytes: number) {
    this.#game = game;
    this.#codec = codecOf(game.input);
    this.#terms = terms;
    this.#absences = [new Absences(0, terms), new Absences(1, terms)];
    const fitsTerms = (start: StartRecord): boolean => !differences(this.#underTerms(start), start).length;
    const rules = { maxBytes: streamBytes, checksumInterval: terms.checksumInterval, fitsTerms };
    this.streams = [new PlayerStream(rules), new PlayerStream(rules)];
  }

  get agreedTicks(): number {
    return this.#agreed?.tick ?? 0;
  }

  /** Why the records have parted, if they have. */
  get parting(): Parting | undefined {
    return this.#difference ?? this.streams[0].fault ?? this.streams[1].fault;
  }

  add(player: number, record: Uint8Array, mostTicks: number): void {
    this.streams[player].add(record, mostTicks);
    if (this.#difference) return;
    const agreed = this.#agreed ?? this.#compareStarts();
    try {
      while (agreed && !this.#difference && (this.#compareHeads(agreed) || this.#bridgeAbsence(agreed)));
    } catch (error) {
      if (!(error instanceof HitconfirmError)) throw error;
      this.#difference = 'malformed-stream';
    }
  }

  /** The agreed ticks as a replay. There is none unless the starts agree. */
  replay(): Uint8Array | undefined {
    return this.#agreed?.bytes();
  }

  /** The agreed ticks, followed by all that this player alone has sent, if that goes on from them. */
  replayBy(player: number): Uint8Array | undefined {
    const { segments } = this.streams[player];
    if (!this.#agreed || segments.length > 1) return undefined;
    const replay = this.#agreed.copy();
    try {
      for (const record of segments[0].records) {
        if (record.type === 'key') replay.addKey(record);
        else replay.addTicks(openTicks(this.#codec, record), record.end);
      }
    } catch (error) {
      if (!(error instanceof HitconfirmError)) throw error;
      return undefined;
    }
    return replay.bytes();
  }

  /** The start that the server's terms ask for. The players bring only their ids, names and picks. */
  #underTerms({ id, peers, setup: { players } }: StartRecord): StartRecord {
    const { seed, settings, tickRate, checksumInterval, rejoinTimeout } = this.#terms;
    const rejoinTicks = Math.ceil((rejoinTimeout * tickRate) / 1000);
    const setup = { seed, players, settings, tickRate };
    return startRecord(this.#game, { id, peers, setup, peerOf: [0, 1], checksumInterval, rejoinTicks });
  }

  #compareStarts(): AgreedRecord | undefined {
    const [first, second] = this.streams.map(({ start }) => start);
    if (!first || !second) return undefined;
    // As bytes, since a game can tell the order of the keys in a pick.
    const [ours, theirs] = [first, second].map(({ peers, setup }) => encode([peers, setup.players]));
    if (!equalBytes(ours, theirs)) this.#difference = 'records-differ';
    else this.#agreed = new AgreedRecord(this.#codec, this.#underTerms({ ...first, id: this.#terms.seed }));
    return this.#agreed;
  }

  /** Takes one step, if both have sent what comes next. */
  #compareHeads(agreed: AgreedRecord): boolean {
    for (const stream of this.streams) {
      if (stream.head?.type !== 'key' || !sameKey(stream.head, this.#lastKey)) continue;
      stream.dropHead();
      return true;
    }
    const [first, second] = [this.streams[0].head, this.streams[1].head];
    if (!first || !second || this.#contested) return false;
    if (first.type === 'ticks' && second.type === 'ticks') this.#compareTicks(agreed, first, second);
    else if (first.type === 'key' && second.type === 'key' && sameKey(first, second)) this.#addKey(agreed, first);
    else this.#difference = 'records-differ';
    return true;
  }

  #compareTicks(agreed: AgreedRecord, first: TicksRecord, second: TicksRecord): void {
    const [ours, theirs] = [this.#opened(0, first), this.#opened(1, second)];
    const [from, to] = [agreed.tick, Math.min(first.end, second.end)];
    let end = to;
    if (!this.#sameTicks(ours, theirs, from, to)) {
      for (end = from; this.#sameTicks(ours, theirs, end, end + 1); ) end++;
      const cuts = [...cutsIn(first, end, end + 1), ...cutsIn(second, end, end + 1)];
      this.#contested = cuts.some(([, , kind]) => kind === 'away');
      if (!this.#contested) this.#difference = 'records-differ';
    }
    agreed.addTicks(ours, end);
    if (end === first.end) this.streams[0].dropHead();
    if (end === second.end) this.streams[1].dropHead();
  }

  #sameTicks(ours: OpenTicks, theirs: OpenTicks, from: number, to: number): boolean {
    for (let player = 0; player < 2; player++) {
      const [here, there] = [ours.rows[player], theirs.rows[player]];
      for (let tick = from; tick < to; tick++)
        if (!sameInput(here[tick - ours.record.tick], there[tick - theirs.record.tick])) return false;
    }
    const interval = this.#terms.checksumInterval;
    const checksums = checksumsIn(theirs.record, from, to, interval);
    if (checksumsIn(ours.record, from, to, interval).some((checksum, i) => checksum !== checksums[i])) return false;
    const [here, there] = [cutsIn(ours.record, from, to), cutsIn(theirs.record, from, to)];
    return here.length === there.length && here.every((cut, i) => `${cut}` === `${there[i]}`);
  }

  /**
   * A player who comes back has no record of the ticks that it missed, and may have recorded a few with inputs that
   * never arrived. So the other's record stands in up to the key of the return, within the bounds of absence.ts. The
   * resimulation checks every key, so nobody can bring in a state of their own.
   */
  #bridgeAbsence(agreed: AgreedRecord): boolean {
    for (let absent = 0; absent < 2; absent++) {
      const [stream, witness] = [this.streams[absent], this.streams[1 - absent]];
      const [before, after] = stream.segments;
      const key = after?.records[0] as KeyRecord | undefined;
      if (!key || (stream.head && !this.#contested) || witness.segments[0].end < key.tick) continue;
      const gap = witness.segments[0].records
        .filter(({ tick }) => tick < key.tick)
        .map((record) => (record.type === 'key' ? record : this.#opened(1 - absent, record)));
      if (!this.#absences[absent].allows({ from: agreed.tick, to: key.tick, before, after, gap })) {
        this.#difference = 'records-differ';
        return false;
      }
      for (const part of gap) {
        if ('type' in part) this.#addKey(agreed, part);
        else agreed.addTicks(part, Math.min(part.record.end, key.tick));
        if ('type' in part || part.record.end <= key.tick) witness.dropHead();
      }
      stream.dropSegment();
      this.#addKey(agreed, key);
      this.#contested = false;
      return true;
    }
    return false;
  }

  /** The key is then dropped from either stream when it comes to its head. */
  #addKey(agreed: AgreedRecord, key: KeyRecord): void {
    agreed.addKey(key);
    this.#lastKey = key;
  }

  #opened(player: number, record: TicksRecord): OpenTicks {
    if (this.#open[player]?.record !== record) this.#open[player] = openTicks(this.#codec, record);
    return this.#open[player];
  }
}

function sameKey(key: KeyRecord, other: KeyRecord | undefined): boolean {
  return key.tick === other?.tick && equalBytes(encodeRecord(key), encodeRecord(other));
}

function equalBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && sameBytes(a, b, a.length);
}
