import { checkKeys, checkOption, invalid, show } from '../base/error.js';
import { BaseMatch } from '../match/base-match.js';
import type { Match } from '../match/match.js';
import type { Simulation, TickWatcher } from '../rollback/simulation.js';
import { Track } from './track.js';

type Places = Readonly<Record<string, readonly number[]>>;

export interface SmoothOptions {
  /** Which numbers of each list are angles, in radians. For `[x, y, heading]` it is `[2]`. */
  readonly angles?: readonly number[];
}

/** Nobody is drawing, as in a hidden tab, so it stops reading until somebody does. */
const UNDRAWN_TICKS: number = 60;

/**
 * Returns a function for `render` that says where to draw things. It blends between ticks, and fades what a rollback has
 * corrected. `read` gives a list of numbers for each thing, under any key, and must not change the state.
 */
export function smooth<Input, State, Read extends Places>(
  match: Match<Input, State>,
  read: (state: State) => Read,
  options: SmoothOptions = {},
): () => Read {
  const { angles = [] } = options;
  checkOption('The first argument of smooth', match, 'a match', match instanceof BaseMatch);
  checkOption('The second argument of smooth', read, 'a function', typeof read === 'function');
  checkKeys('option of smooth', options, ['angles']);
  checkOption(
    'angles',
    angles,
    'a list of indices, such as [2]',
    Array.isArray(angles) && angles.every(Number.isInteger),
  );
  const smoother = new Smoother(match as Match<Input, State> & BaseMatch<Input, State>, read, angles);
  return (): Read => smoother.draw() as Read;
}

class Smoother<Input, State> implements TickWatcher {
  readonly #match: Match<Input, State> & BaseMatch<Input, State>;
  readonly #read: (state: State) => Places;
  readonly #angles: readonly number[];
  readonly #tracks: Record<string, Track> = Object.create(null);
  readonly #drawn: Record<string, readonly number[]> = Object.create(null);
  #watched: Simulation<Input, State> | undefined;
  #readings: number = 0;
  #readTick: number = 0;
  #undrawn: number = 0;

  constructor(
    match: Match<Input, State> & BaseMatch<Input, State>,
    read: (state: State) => Places,
    angles: readonly number[],
  ) {
    this.#match = match;
    this.#read = read;
    this.#angles = angles;
  }

  draw(): Places {
    const { state, played, alpha } = this.#match;
    const simulation = played?.simulation;
    if (simulation && (simulation !== this.#watched || simulation.over)) {
      this.jumped();
      this.#take(state as State, Number.NaN, true);
      this.#settle(0);
      this.#watched = simulation;
      simulation.watchers = [...simulation.watchers, this];
    }
    this.#undrawn = 0;
    for (const key in this.#tracks) this.#tracks[key].draw(alpha);
    return this.#drawn;
  }

  simulated(isNew: boolean): void {
    const { state, tick } = this.#watched as Simulation<Input, State>;
    try {
      this.#take(state, tick, isNew);
      if (isNew) this.#settle(0);
    } catch {
      // It must not cost the match. `draw` reads again, and throws if the state that is drawn has the same fault.
      this.jumped();
    }
    if (isNew && ++this.#undrawn > UNDRAWN_TICKS) this.jumped();
  }

  rolledBack(depth: number): void {
    this.#settle(depth);
  }

  jumped(): void {
    if (this.#watched) this.#watched.watchers = this.#watched.watchers.filter((watcher) => watcher !== this);
    this.#watched = undefined;
  }

  /** A `tick` of NaN has nothing to do with what was read before. */
  #take(state: State, tick: number, isNew: boolean): void {
    const places = this.#read(state);
    const followsLast = tick === (this.#readTick || tick - 1) + 1;
    this.#readTick = tick;
    this.#readings++;
    for (const key in places) {
      const values = places[key];
      if (!Array.isArray(values)) throw invalid(`smooth needs a list of numbers for ${show(key)}, not ${show(values)}`);
      if (this.#tracks[key]?.drawn.length !== values.length) {
        this.#tracks[key] = new Track(values, this.#angles);
        this.#drawn[key] = this.#tracks[key].drawn;
      }
      const track = this.#tracks[key];
      const isTeleported = track.move(values, followsLast && track.readAt === this.#readings - 1);
      track.readAt = this.#readings;
      if (isNew && (isTeleported || !followsLast)) track.snap();
      else if (isNew) track.fade();
    }
  }

  /** Forgets what has gone. After a rollback of this `depth`, the rest is corrected. */
  #settle(depth: number): void {
    for (const key in this.#tracks) {
      if (this.#tracks[key].readAt !== this.#readings) {
        delete this.#tracks[key];
        delete this.#drawn[key];
      } else if (depth) this.#tracks[key].correct(depth);
    }
  }
}
