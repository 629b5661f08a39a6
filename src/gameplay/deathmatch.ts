import type { InputSchema } from '../input/schema.js';
import type { GameTypes } from '../rollback/game-types.js';
import { synced } from '../world/fields/synced.js';
import { best } from './best.js';
import { checkRange, GameMode, MOST_SECONDS } from './game-mode.js';
import type { GameState } from './game-state.js';
import type { PlayerState } from './player-state.js';
import { type SpawnPoint, squaredDistance } from './spawn-point.js';

/** One long round in which kills score and the dead come back. */
export class Deathmatch<
  Schema = InputSchema<unknown>,
  State extends GameState = GameState,
  Player extends PlayerState = PlayerState,
  Types extends GameTypes = GameTypes,
> extends GameMode<Schema, State, Player, Types> {
  static override fields: Readonly<Record<string, unknown>> = {
    toWin: synced.int.initially(10),
    respawnSeconds: synced.float.initially(3),
    roundSeconds: synced.float.initially(300),
  };

  /** The score that wins, or 0 for none. Teams that get there together play on until one leads. */
  declare toWin: number;
  /** How long the dead wait for a new body. Default 3. */
  declare respawnSeconds: number;

  override onSyncedStart(): void {
    checkRange('toWin', this.toWin, 0, 2 ** 31 - 1);
    checkRange('respawnSeconds', this.respawnSeconds, 0, MOST_SECONDS);
    super.onSyncedStart();
  }

  /** Also brings the dead back. An override must call `super`. */
  override onPreSyncedUpdate(): void {
    super.onPreSyncedUpdate();
    if (!this.state.playing) return;
    for (const player of this.players) {
      if (player.alive || player.gone) continue;
      player.body?.destroy();
      const wait = player.diedAt + this.framesIn(this.respawnSeconds) - this.world.frame;
      if (wait > 0) player.respawnIn = Math.ceil(wait / this.world.tickRate);
      else this.respawn(player);
    }
  }

  /** A point for killing an enemy, and one off for killing oneself or a teammate. */
  protected override onKill(victim: Player, killer: Player | undefined): void {
    if (killer) this.addScore(killer, killer.team === victim.team ? -1 : 1);
  }

  protected override judge(): void {
    const [leader, rival] = this.leadingTeams();
    if (this.toWin && rival === undefined && (this.state.teamScores.get(leader) ?? 0) >= this.toWin)
      this.endMatch(leader);
  }

  /** During play, the one farthest from the nearest enemy. */
  protected override chooseSpawnPoint(player: Player, points: readonly SpawnPoint[]): SpawnPoint {
    if (!this.state.playing) return super.chooseSpawnPoint(player, points);
    const enemies = this.players.flatMap(({ alive, team, body }) => (alive && team !== player.team && body) || []);
    const safest = best(points, ({ entity }) => Math.min(...enemies.map((enemy) => squaredDistance(entity, enemy))));
    return super.chooseSpawnPoint(player, safest);
  }
}
