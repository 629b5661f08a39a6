import type { InputSchema } from '../input/schema.js';
import type { GameTypes } from '../rollback/game-types.js';
import { synced } from '../world/fields/synced.js';
import { best } from './best.js';
import { checkRange, GameMode } from './game-mode.js';
import type { GameState } from './game-state.js';
import { NONE, type PlayerState } from './player-state.js';

const MOST_ROUNDS: number = 1000;

/** The last team standing takes the round. Scores count rounds won. */
export class Rounds<
  Schema = InputSchema<unknown>,
  State extends GameState = GameState,
  Player extends PlayerState = PlayerState,
  Types extends GameTypes = GameTypes,
> extends GameMode<Schema, State, Player, Types> {
  static override fields: Readonly<Record<string, unknown>> = {
    toWin: synced.int.initially(2),
    maxRounds: synced.int,
    drawsScore: synced.boolean,
    roundSeconds: synced.float.initially(99),
  };

  /** 2 is a best of three. Teams that get there together play on until one leads. */
  declare toWin: number;
  /** After this many the leader wins, or it is a draw. 0 is no limit. */
  declare maxRounds: number;
  /** Whether a double KO, or a tie when time is up, is a round for each side. Otherwise it is one for neither. */
  declare drawsScore: boolean;

  override onSyncedStart(): void {
    checkRange('toWin', this.toWin, 1, MOST_ROUNDS);
    checkRange('maxRounds', this.maxRounds, 0, MOST_ROUNDS);
    super.onSyncedStart();
  }

  /** Scores the round for a team, or without one for nobody. */
  override endRound(team: number = NONE): void {
    if (this.state.playing && team !== NONE) this.#award(team);
    super.endRound(team);
  }

  /** When time is up, the team whose living members have the highest sum wins. Return their health, for instance. */
  protected standing(_player: Player): number {
    return 1;
  }

  protected override judge(): void {
    const living = teamsOf(this.players.filter(({ alive }) => alive));
    // A team with no rivals plays until it falls, or time is up.
    if (living.length === 1 && teamsOf(this.players).length > 1) this.#decide(living);
    if (living.length) return;
    const present = this.players.filter(({ gone }) => !gone);
    const lastToFall = teamsOf(best(present, ({ diedAt }) => diedAt));
    this.#decide(teamsOf(this.players).length > 1 ? lastToFall : []);
  }

  protected override onTimeUp(): void {
    const living = this.players.filter(({ alive }) => alive);
    const total = (team: number): number =>
      living.reduce((sum, player) => sum + (player.team === team ? this.standing(player) : 0), 0);
    this.#decide(best(teamsOf(living), total));
  }

  protected override afterRound(): void {
    const { teamScores, round } = this.state;
    const leaders = this.leadingTeams();
    const leader = leaders.length === 1 ? leaders[0] : NONE;
    if ((teamScores.get(leader) ?? 0) >= this.toWin || round === this.maxRounds) this.endMatch(leader);
  }

  /** Once play has begun, it waits for the next round. */
  protected override admitBot(bot: Player): void {
    if (this.state.phase === 'countdown') super.admitBot(bot);
  }

  #decide(teams: readonly number[]): void {
    if (teams.length > 1 && this.drawsScore) for (const team of teams) this.#award(team);
    this.endRound(teams.length === 1 ? teams[0] : NONE);
  }

  #award(team: number): void {
    const members = this.players.filter((player) => player.team === team && !player.gone);
    for (const member of members) this.addScore(member, 1);
    // The team has won one round, however many members it has.
    this.addTeamScore(team, 1 - members.length);
  }
}

function teamsOf(players: readonly PlayerState[]): number[] {
  return [...new Set(players.map(({ team }) => team))];
}
