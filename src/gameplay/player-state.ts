import { Behaviour } from '../world/behaviour.js';
import type { Entity } from '../world/entity.js';
import { synced } from '../world/fields/synced.js';

/** In a field that holds a seat, a player or a team: there is none. */
export const NONE: number = -1;

/** The facts about one player or bot. It has no owner, so that it outlives their body and their leaving. */
export class PlayerState extends Behaviour {
  static override fields: Readonly<Record<string, unknown>> = {
    seat: synced.int,
    player: synced.int.initially(NONE),
    team: synced.int.initially(NONE),
    body: synced.ref(),
    alive: synced.boolean,
    gone: synced.boolean,
    score: synced.int,
    kills: synced.int,
    deaths: synced.int,
    diedAt: synced.int.initially(NONE),
    respawnIn: synced.int,
  };

  /** A player's is their number. Bots get the numbers after those, and none is used twice. */
  declare seat: number;
  /** The player's number, or -1 for a bot. */
  declare player: number;
  /** Without teams it is the seat. */
  declare team: number;
  /** The entity that they play as, or null while they have none. */
  declare body: Entity | null;
  /** True from a spawn until they are killed or leave. */
  declare alive: boolean;
  /** Whether the player has left the match. */
  declare gone: boolean;
  /** What `addScore` has given them in this match. */
  declare score: number;
  /** How many of other teams they have killed. */
  declare kills: number;
  /** How often they have been killed. */
  declare deaths: number;
  /** The frame of the last death, or -1. */
  declare diedAt: number;
  /** Whole seconds, rounded up, or 0 when no respawn is due. */
  declare respawnIn: number;

  /** Whether no player has this seat. */
  get isBot(): boolean {
    return this.player === NONE;
  }
}
