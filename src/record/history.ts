import { HitconfirmError } from '../base/error.js';
import { MAX_HISTORY_TICKS, MAX_OBSTACLE } from '../protocol/limits.js';
import type { Game } from '../rollback/game.js';
import { cannotTravel } from '../rollback/state-limits.js';
import { isSerializable } from '../rollback/state-store.js';
import { keyOf, type PlayedMatch, RecordWriter } from './record-writer.js';
import { encodeRecord, LARGEST_RECORD, type MatchRecord, MOST_TICKS_A_RECORD } from './records.js';

/** The encoded records that lead from the start record to the confirmed moment. */
export interface Route {
  readonly records: readonly Uint8Array[];
  /** They are either one key with this state, or the inputs, because of this obstacle. */
  readonly state?: Uint8Array;
  readonly obstacle?: string;
}

/** A `routine` route is asked for again and again, in case a spectator comes. One for a `file` is checked by nobody. */
type Purpose = 'routine' | 'return' | 'resync' | 'file';

/** With no history to fall back on, a state that could not travel is tried again this often. */
const RETRY_TICKS: number = 3600;
const HISTORIES: WeakMap<object, unknown> = new WeakMap();

/** The history of a simulation, which must be followed from its first tick or state on. */
export function historyOf<Input, State>(
  game: Game<Input, State>,
  { info, simulation }: PlayedMatch<Input, State>,
): History<Input, State> {
  if (!HISTORIES.has(simulation)) HISTORIES.set(simulation, new History(game, { info, simulation }));
  return HISTORIES.get(simulation) as History<Input, State>;
}

/** For one who can be given neither the state nor inputs that lead to it. */
export function outOfReach(obstacle: string, why: string): string {
  const advice = 'Change the game so that its state can travel, or be there from the start';
  return `${obstacle.slice(0, 700)}. The inputs cannot rebuild the state either, since ${why}. ${advice}`;
}

export const DIVERGES: string = 'the game plays them differently now, as it does after a desync or a resync';

/** The records of a match since its start, or since the last state that was put in. They rebuild any state. */
export class History<Input, State> {
  readonly #game: Game<Input, State>;
  readonly #played: PlayedMatch<Input, State>;
  readonly #writer: RecordWriter<Input, State>;
  /** Or why there are none. */
  #records: Uint8Array[] | string = [];
  #bytes: number = 0;
  #first: number = 0;
  #obstacle: { readonly error: HitconfirmError; readonly tick: number } | undefined;
  /** The state that this peer has handed out in a resync, until the key that it belongs to. */
  #handedOut: Uint8Array | undefined;
  #isDoubted: boolean = false;
  #isKept: boolean = true;

  constructor(game: Game<Input, State>, played: PlayedMatch<Input, State>) {
    this.#game = game;
    this.#played = played;
    const add = (record: MatchRecord): void => this.#add(record);
    this.#writer = new RecordWriter(game, MOST_TICKS_A_RECORD, add, (): undefined => undefined);
  }

  /** Call it after every update. */
  follow(): void {
    if (this.#isKept) this.#writer.follow(this.#played, undefined);
  }

  forgo(): void {
    this.#isKept = false;
    this.#lose('this match does not keep them');
  }

  /** For a peer that keeps its own state in a resync after a desync. That state may be the one that went wrong. */
  doubt(): void {
    this.#isDoubted = true;
  }

  /** By the state if that arrives whole, or else by the inputs, or else by as much of the state as arrives. */
  route(purpose: Purpose): Route | HitconfirmError {
    const { simulation } = this.#played;
    this.follow();
    this.#writer.flush();
    const records = purpose === 'file' && this.#isDoubted ? 'there was a resync' : this.#records;
    const hasInputs = typeof records !== 'string';
    const known = purpose === 'routine' && this.#obstacle;
    const isKnown = known && (hasInputs || simulation.confirmed < known.tick + RETRY_TICKS);
    const found = isKnown ? known.error : this.#serialize(hasInputs && purpose !== 'resync');
    if (found instanceof Uint8Array) {
      this.#obstacle = undefined;
      if (purpose === 'resync') this.#handedOut = found.slice();
      return { records: [encodeRecord(keyOf(this.#game, simulation, found))], state: found };
    }
    if (!isKnown) this.#obstacle = { error: found, tick: simulation.confirmed };
    if (hasInputs) return { records: [...records], obstacle: found.message.slice(0, MAX_OBSTACLE) };
    return new HitconfirmError(found.code, outOfReach(found.message, records));
  }

  #serialize(mustBeWhole: boolean): Uint8Array | HitconfirmError {
    const { simulation } = this.#played;
    if (!isSerializable(this.#game)) return new HitconfirmError('invalid-state', 'The game has no serialize');
    try {
      const state = simulation.serializeConfirmed();
      if (!mustBeWhole || simulation.confirmedTravelsWhole()) return state;
      return new HitconfirmError('invalid-state', 'The state would arrive without the fields that skip names');
    } catch (error) {
      if (cannotTravel(error)) return error;
      throw error;
    }
  }

  #add(given: MatchRecord): void {
    if (given.type === 'start' || given.type === 'end') return;
    const record = given.type === 'key' ? { ...given, state: given.state ?? this.#handedOut } : given;
    if (record.type === 'key' && record.state) {
      this.#records = [];
      this.#bytes = 0;
      this.#first = record.tick;
      this.#handedOut = undefined;
      this.#isDoubted = false;
    } else if (record.type === 'key' && this.#played.info.peers.length === 1) {
      this.#lose('training has loaded a position or stepped a frame');
    }
    if (typeof this.#records === 'string') return;
    const bytes = encodeRecord(record);
    this.#records.push(bytes);
    this.#bytes += bytes.length;
    const isTooLong = record.type === 'ticks' && record.end - this.#first > MAX_HISTORY_TICKS;
    if (isTooLong || this.#bytes > LARGEST_RECORD) this.#lose('the match has outlasted the inputs that are kept');
  }

  #lose(why: string): void {
    this.#records = why;
    this.#obstacle = undefined;
  }
}
