import { Behaviour } from '../world/behaviour.js';
import type { SyncedList, SyncedMap } from '../world/fields/collections.js';
import { synced } from '../world/fields/synced.js';
import { NONE } from './player-state.js';

export const MOST_BOTS: number = 56;
/** With the eight players that a match can have. */
export const MOST_SEATS: number = 64;

export type Phase = 'countdown' | 'playing' | 'roundOver' | 'ended';

/** One line of a kill feed. */
export interface GameEvent {
  /** Counts from 1. */
  readonly id: number;
  /** The frame on which it happened. */
  readonly frame: number;
  /** `kill`, `left`, or the game's own. */
  readonly kind: string;
  /** The seat of the one whom it befell, or -1. */
  readonly seat: number;
  /** The seat of the one who did it, or -1. */
  readonly by: number;
}

/** The facts about the match. Its mode writes them, and anything may read them. */
export class GameState extends Behaviour {
  static override fields: Readonly<Record<string, unknown>> = {
    phase: synced.oneOf(['countdown', 'playing', 'roundOver', 'ended']),
    phaseFrames: synced.int,
    round: synced.int,
    countdown: synced.int,
    matchFrames: synced.int,
    roundFrames: synced.int,
    secondsLeft: synced.int,
    winner: synced.int.initially(NONE),
    aliveCount: synced.int,
    botBudget: synced.int,
    teamScores: synced.map(synced.int, synced.int, MOST_SEATS),
    leaderboard: synced.list(synced.int, MOST_SEATS),
    events: synced.list(
      synced.record({ id: synced.int, frame: synced.int, kind: synced.string(16), seat: synced.int, by: synced.int }),
      8,
    ),
  };

  /** Where the round or the match stands. */
  declare phase: Phase;
  /** Frames of this phase so far, the current one included. */
  declare phaseFrames: number;
  /** Counts from 1. */
  declare round: number;
  /** Whole seconds until play starts, rounded up. */
  declare countdown: number;
  /** Frames of play in the match. It stands still in other phases. */
  declare matchFrames: number;
  /** Frames of play in this round. It stands still in other phases. */
  declare roundFrames: number;
  /** The round's timer, rounded up, or -1 if it has none. */
  declare secondsLeft: number;
  /** The team that won the round that is over, or the match that has ended. Otherwise -1. */
  declare winner: number;
  /** How many players and bots are alive. */
  declare aliveCount: number;
  /** How many bots the mode wants now. */
  declare botBudget: number;
  /** The score of each team, by its number. */
  declare readonly teamScores: SyncedMap<number, number>;
  /** Seats, by most score, then most kills, then fewest deaths. */
  declare readonly leaderboard: SyncedList<number>;
  /** The last eight, oldest first. */
  declare readonly events: SyncedList<GameEvent>;

  /** Whether the phase is `'playing'`. */
  get playing(): boolean {
    return this.phase === 'playing';
  }

  /** Adds to `events`. `kind` has up to 16 characters. */
  record(kind: string, seat: number = NONE, by: number = NONE): void {
    const { events } = this;
    const id = (events.at(-1)?.id ?? 0) + 1;
    if (events.length === events.capacity) events.removeAt(0);
    events.push({ id, frame: this.world.frame, kind, seat, by });
  }
}
