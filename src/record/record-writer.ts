import type { InputCodec, PackedInput } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import type { Game, MatchResult } from '../rollback/game.js';
import { outcomeText } from '../rollback/outcome-text.js';
import type { Ending, Simulation } from '../rollback/simulation.js';
import {
  type KeyRecord,
  keyRecord,
  type MatchInfo,
  type MatchRecord,
  packTicks,
  startRecord,
  type TicksRecord,
} from './records.js';

/** A match that is being played or watched. */
export interface PlayedMatch<Input, State> {
  readonly info: MatchInfo;
  readonly simulation: Simulation<Input, State>;
}

/** The input queues hold at least this much of the past. */
const REMEMBERED_TICKS: number = 120;

/** The records that lead from the start record to the confirmed moment. Without any, it is written from its origin. */
type Lead<Input, State> = (match: PlayedMatch<Input, State>) => readonly MatchRecord[] | undefined;

/** The confirmed moment. */
export function keyOf<Input, State>(
  game: Game<Input, State>,
  simulation: Simulation<Input, State>,
  state?: Uint8Array,
): KeyRecord {
  return keyRecord(codecOf(game.input), simulation.confirmedMoment(), state);
}

/** The ending's digest, unless the result came from outside the game, as when a match is closed at its last moment. */
export function digestOf(ending: Ending | undefined, result: MatchResult): number | undefined {
  return outcomeText(result) === outcomeText(ending?.outcome) ? ending?.digest : undefined;
}

/** Turns a match into records as its ticks are confirmed. */
export class RecordWriter<Input, State> {
  readonly #game: Game<Input, State>;
  readonly #codec: InputCodec;
  readonly #batch: number;
  readonly #write: (record: MatchRecord) => void;
  readonly #lead: Lead<Input, State>;
  #simulation: Simulation<Input, State> | undefined;
  #origin: Simulation<Input, State>['origin'];
  #ended: boolean = false;
  #next: number = 0;
  #rows: PackedInput[][] = [];
  #cuts: TicksRecord['cuts'][number][] = [];
  #checksums: number[] = [];

  /** `lead` is for a match that is joined late. The default says where that was, for a reader who has the rest. */
  constructor(
    game: Game<Input, State>,
    batch: number,
    write: (record: MatchRecord) => void,
    lead: Lead<Input, State> = ({ simulation }): MatchRecord[] => [keyOf(game, simulation)],
  ) {
    this.#lead = lead;
    this.#game = game;
    this.#codec = codecOf(game.input);
    this.#batch = batch;
    this.#write = write;
  }

  /** Leaves out a match that is over already. */
  leaveOut(match: PlayedMatch<Input, State> | undefined): void {
    this.#simulation = match?.simulation;
    this.#ended = true;
  }

  /** Call it after every update. */
  follow({ info, simulation }: PlayedMatch<Input, State>, result: MatchResult | undefined): void {
    // Rejoining after a split can take a peer back in time, which no record can follow.
    const wentBack = simulation.origin !== this.#origin && (simulation.origin?.moment.tick ?? this.#next) < this.#next;
    if (simulation !== this.#simulation || (wentBack && !this.#ended)) {
      if (simulation.over && (simulation.origin || simulation.confirmed > REMEMBERED_TICKS)) return;
      this.#begin(info, simulation);
    }
    if (this.#ended) return;
    const { origin, queues } = simulation;
    if (origin && origin !== this.#origin) {
      this.flush();
      this.#origin = origin;
      this.#next = origin.moment.tick;
      this.#write(keyRecord(this.#codec, origin.moment, origin.state));
    }
    while (this.#next < simulation.confirmed) {
      const tick = this.#next++;
      for (let player = 0; player < queues.length; player++) {
        const queue = queues[player];
        this.#rows[player].push(tick >= queue.cut ? this.#codec.neutral : queue.real(tick));
        if (queue.cut === tick) this.#cuts.push([player, tick, queue.cutKind]);
      }
      if (simulation.isChecked(tick)) this.#checksums.push(simulation.checksumOf(tick));
      if (this.#rows[0].length === this.#batch) this.flush();
    }
    if (simulation.over || result) this.flush();
    if (!result) return;
    this.#ended = true;
    this.#write({ type: 'end', tick: this.#next, result, digest: digestOf(simulation.ending, result) });
  }

  flush(): void {
    const count = this.#rows[0]?.length;
    if (!count) return;
    const record = { inputs: packTicks(this.#codec, this.#rows), cuts: this.#cuts, checksums: this.#checksums };
    this.#rows = this.#rows.map(() => []);
    this.#cuts = [];
    this.#checksums = [];
    this.#write({ type: 'ticks', tick: this.#next - count, end: this.#next, ...record });
  }

  #begin(info: MatchInfo, simulation: Simulation<Input, State>): void {
    const fromTheStart = !simulation.origin && simulation.confirmed <= REMEMBERED_TICKS;
    const lead = fromTheStart ? undefined : this.#lead({ info, simulation });
    this.flush();
    this.#simulation = simulation;
    this.#origin = lead && simulation.origin;
    this.#ended = false;
    this.#next = lead ? simulation.confirmed : 0;
    this.#rows = simulation.queues.map(() => []);
    this.#write(startRecord(this.#game, info));
    for (const record of lead ?? []) this.#write(record);
  }
}
