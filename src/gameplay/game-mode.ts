import { isWhole, show } from '../base/error.js';
import type { InputSchema } from '../input/schema.js';
import type { Outcome } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import { Behaviour } from '../world/behaviour.js';
import { ancestry } from '../world/build-layout.js';
import type { BehaviourClass, Entity } from '../world/entity.js';
import { synced } from '../world/fields/synced.js';
import { invalid } from '../world/invalid.js';
import { MAX_NAME_LENGTH } from '../world/prefabs/prefab.js';
import { best } from './best.js';
import { GameState, MOST_BOTS, MOST_SEATS, type Phase } from './game-state.js';
import { NONE, PlayerState } from './player-state.js';
import { placeAt, SpawnPoint } from './spawn-point.js';

/** A day, which keeps every count of frames within 32 bits. */
export const MOST_SECONDS: number = 86_400;

/**
 * The rules, run alike on every peer. It acts first in each frame, on all that the last one did, so the order in which
 * players update never decides a result.
 */
export class GameMode<
  Schema = InputSchema<unknown>,
  State extends GameState = GameState,
  Player extends PlayerState = PlayerState,
  Types extends GameTypes = GameTypes,
> extends Behaviour<Schema, Types> {
  /** To use a subclass of a state, give it the same name: `static uses = { PlayerState: MyPlayerState }`. */
  static override uses: Readonly<Record<string, BehaviourClass>> = { GameState, PlayerState, SpawnPoint };
  static override fields: Readonly<Record<string, unknown>> = {
    teams: synced.int,
    countdownSeconds: synced.float.initially(3),
    roundSeconds: synced.float,
    roundOverSeconds: synced.float.initially(2),
    holdBetweenRounds: synced.boolean,
    botPrefab: synced.string(MAX_NAME_LENGTH),
    bots: synced.int,
    botsPerPlayer: synced.int,
    seatsUsed: synced.int,
  };

  /** How many. With 0, everyone is a team of their own. */
  declare teams: number;
  /** The wait before each round's play. Default 3. */
  declare countdownSeconds: number;
  /** 0 is no limit. */
  declare roundSeconds: number;
  /** The wait after each round. Default 2. */
  declare roundOverSeconds: number;
  /** Whether each round but the first waits for every peer's `match.ready()`. */
  declare holdBetweenRounds: boolean;
  /** The name of the prefab that is a bot's body. */
  declare botPrefab: string;
  /** How many bots there are, apart from those of `botsPerPlayer`. */
  declare bots: number;
  /** How many more bots there are for each player who has not left. */
  declare botsPerPlayer: number;
  declare private seatsUsed: number;

  /** The world's one `GameState`. */
  get state(): State {
    return this.world.first(GameState) as State;
  }

  /** Players, those who left included, and then bots. */
  get players(): readonly Player[] {
    return this.world.all(PlayerState) as readonly Player[];
  }

  /** By seat, by body, or by an entity that the player owns. */
  playerOf(who: number | Entity | null): Player | undefined {
    if (who == null) return undefined;
    if (typeof who === 'number') return this.players.find(({ seat }) => seat === who);
    return this.players.find(({ body }) => body === who) ?? this.players.find(({ player }) => player === who.owner);
  }

  /** Counts a death. The body stays for now, so that it can trade blows. False if they were dead, or play is stopped. */
  kill(victim: Player, killer?: Player | null): boolean {
    checkPlayer('kill', victim);
    if (killer != null) checkPlayer('kill', killer);
    if (!victim.alive || !this.state.playing) return false;
    victim.alive = false;
    victim.deaths++;
    victim.diedAt = this.world.frame;
    if (killer && killer.team !== victim.team) killer.kills++;
    this.state.record('kill', victim.seat, killer?.seat);
    this.onKill?.(victim, killer ?? undefined);
    this.#tally();
    return true;
  }

  /** Adds to the player's score and their team's. */
  addScore(player: Player, points: number): void {
    checkPlayer('addScore', player);
    player.score += points;
    this.addTeamScore(player.team, points);
    this.#tally();
  }

  /** Adds to a team's score, and to no player's. */
  addTeamScore(team: number, points: number): void {
    const { teamScores } = this.state;
    teamScores.set(this.#checkedTeam(team), (teamScores.get(team) ?? 0) + points);
  }

  /** Gives them a new body at a spawn point, in place of any that they have. */
  respawn(player: Player): void {
    checkPlayer('respawn', player);
    if (player.gone) return;
    player.body?.destroy();
    const points = this.world
      .all(SpawnPoint)
      .filter(({ team, enabled }) => enabled && (team === NONE || team === player.team));
    const point = points.length ? this.chooseSpawnPoint(player, points) : undefined;
    const body = this.spawnBody(player);
    if (point) placeAt(body, point);
    player.body = body;
    player.alive = true;
    player.respawnIn = 0;
    this.onSpawn?.(player, body);
    this.#tally();
  }

  /** Stops play, for `roundOverSeconds`. Without a team it is a draw. */
  endRound(team: number = NONE): void {
    if (!this.state.playing) return;
    this.state.winner = team === NONE ? NONE : this.#checkedTeam(team);
    this.#enter('roundOver');
  }

  /** Without a team it is a draw. */
  endMatch(team: number = NONE, reason?: string): void {
    if (this.state.phase === 'ended') return;
    this.state.winner = team === NONE ? NONE : this.#checkedTeam(team);
    const winners = this.players.filter((each) => each.team === team && !each.isBot && !each.gone);
    this.world.end(
      winners.map(({ player }) => player),
      reason,
    );
    this.#enter('ended');
  }

  /** The teams with the highest score, of those that someone still plays for. */
  leadingTeams(): number[] {
    return best(this.presentTeams(), (team) => this.state.teamScores.get(team) ?? 0);
  }

  /** Called on each frame of play, to end the round or the match if it is decided. */
  protected judge?(): void;
  /** Before the round's bodies are spawned: the time to put the stage back. */
  protected onRoundStart?(round: number): void;
  /** Called when a phase has begun. */
  protected onPhase?(phase: Phase): void;
  /** Called when a player or a bot has got a new body. */
  protected onSpawn?(player: Player, body: Entity): void;
  /** Called when `kill` has counted a death. */
  protected onKill?(victim: Player, killer: Player | undefined): void;

  /** The team with the best score wins. */
  protected onTimeUp(): void {
    const leaders = this.leadingTeams();
    this.endMatch(leaders.length === 1 ? leaders[0] : NONE, 'time');
  }

  /** Asked when the pause after a round is over. Unless this ends the match, another round starts. */
  protected afterRound?(): void;

  /** The smallest team. */
  protected chooseTeam(player: Player): number {
    if (!this.teams) return player.seat;
    const size = (team: number): number => this.players.filter((each) => each.team === team && !each.gone).length;
    return best([...Array(this.teams).keys()], (team) => -size(team))[0];
  }

  /** `points` are those that the player's team may use. They are dealt out in order of seat. */
  protected chooseSpawnPoint(player: Player, points: readonly SpawnPoint[]): SpawnPoint {
    const shared = points.some(({ team }) => team === NONE);
    const users = this.players.filter(({ team }) => shared || team === player.team);
    return points[users.indexOf(player) % points.length];
  }

  /** Makes a body, from the world's `player` prefab or from `botPrefab`. */
  protected spawnBody({ isBot, player }: Player): Entity {
    if (isBot && !this.botPrefab) throw invalid('The mode has bots, so it needs a botPrefab, or its own spawnBody');
    const body = isBot ? this.world.spawn(this.botPrefab) : this.world.spawnPlayer(player);
    if (body) return body;
    throw invalid('A world with a mode needs a player prefab, or the mode its own spawnBody');
  }

  /** Asked on every frame. Bots come and go to match it. */
  protected botBudget(players: number): number {
    return Math.max(0, Math.min(MOST_BOTS, this.bots + this.botsPerPlayer * players));
  }

  /** The teams that someone still plays for. */
  protected presentTeams(): number[] {
    return [...new Set(this.players.filter(({ gone }) => !gone).map(({ team }) => team))];
  }

  /** Seconds as a whole number of frames. */
  protected framesIn(seconds: number): number {
    return Math.round(seconds * this.world.tickRate);
  }

  override onSyncedStart(): void {
    checkRange('teams', this.teams, 0, MOST_SEATS);
    for (const name of ['countdownSeconds', 'roundSeconds', 'roundOverSeconds'] as const)
      checkRange(name, this[name], 0, MOST_SECONDS);
    if (this.world.all(GameMode).length > 1) throw invalid('A world can have only one GameMode');
    this.world.spawn(this.#classNamed('GameState', GameState));
    for (let team = 0; team < this.teams; team++) this.state.teamScores.set(team, 0);
    for (const player of this.world.players.keys()) this.#seatNewcomer(player);
    this.#balanceBots();
    this.#startRound();
  }

  /** Moves the phases and the clocks on. An override must call `super`. */
  override onPreSyncedUpdate(): void {
    for (const player of this.players) if (player.alive && !player.body) this.kill(player);
    for (const bot of this.#balanceBots()) this.admitBot(bot);
    this.#endIfAbandoned();
    this.#advancePhase();
    const { state } = this;
    state.phaseFrames++;
    if (state.playing) {
      state.matchFrames++;
      state.roundFrames++;
    } else this.world.allowDelayChange();
    this.#showClocks();
  }

  override onPlayerDisconnection(player: number): void {
    const leaver = this.players[player];
    leaver.gone = true;
    leaver.alive = false;
    leaver.respawnIn = 0;
    this.state.record('left', leaver.seat);
    this.#tally();
  }

  /** The match can also end without the mode, as by a forfeit. */
  override onGameEnded({ winners }: Outcome): void {
    if (this.state.phase === 'ended') return;
    const teams = new Set(winners.map((player) => this.players[player].team));
    this.state.winner = teams.size === 1 ? [...teams][0] : NONE;
    this.#enter('ended');
  }

  /** For a bot that comes once a round has begun. */
  protected admitBot(bot: Player): void {
    this.respawn(bot);
  }

  // Private at run time too, since a game's subclass may well want names such as these for itself.
  #advancePhase(): void {
    const { state } = this;
    if (state.playing) this.judge?.();
    if (state.playing && this.roundSeconds && state.roundFrames >= this.framesIn(this.roundSeconds)) this.onTimeUp();
    if (state.phase === 'roundOver' && state.phaseFrames >= this.framesIn(this.roundOverSeconds)) {
      this.afterRound?.();
      if (state.phase !== 'roundOver') return;
      this.#startRound();
      if (this.holdBetweenRounds) this.world.hold();
    } else if (state.phase === 'countdown' && state.phaseFrames >= this.framesIn(this.countdownSeconds)) {
      this.#enter('playing');
    }
  }

  #startRound(): void {
    const { state, players } = this;
    for (const player of players) {
      player.alive = false;
      player.body?.destroy();
      if (state.round && !player.isBot) this.world.removePlayer(player.player);
    }
    state.round++;
    state.roundFrames = 0;
    state.winner = NONE;
    this.onRoundStart?.(state.round);
    for (const player of players) this.respawn(player);
    this.#enter('countdown');
  }

  #enter(phase: Phase): void {
    const { state } = this;
    state.phase = phase;
    state.phaseFrames = 0;
    if (phase === 'ended') for (const player of this.players) player.respawnIn = 0;
    this.#showClocks();
    this.onPhase?.(phase);
  }

  #showClocks(): void {
    const { state } = this;
    const left = (seconds: number, frames: number): number =>
      Math.ceil(Math.max(0, this.framesIn(seconds) - frames) / this.world.tickRate);
    state.countdown = state.phase === 'countdown' ? left(this.countdownSeconds, state.phaseFrames) : 0;
    state.secondsLeft = this.roundSeconds ? left(this.roundSeconds, state.roundFrames) : NONE;
  }

  #endIfAbandoned(): void {
    if (!this.players.some(({ gone }) => gone)) return;
    const teams = this.presentTeams();
    if (teams.length === 1 && this.players.some(({ team }) => team !== teams[0])) this.endMatch(teams[0], 'forfeit');
  }

  /** Returns the bots that it added. */
  #balanceBots(): Player[] {
    const { state, players, world } = this;
    const budget = this.botBudget(players.filter(({ isBot, gone }) => !isBot && !gone).length);
    if (!isWhole(budget, 0, MOST_BOTS))
      throw invalid(`botBudget must return a whole number from 0 to ${MOST_BOTS}, not ${show(budget)}`);
    state.botBudget = budget;
    const seats = world.players.length + budget;
    if (players.length === seats) return [];
    for (const bot of players.slice(seats)) {
      if (!this.teams && bot.team === bot.seat) state.teamScores.delete(bot.team);
      bot.body?.destroy();
      bot.destroy();
    }
    const added = Array.from({ length: seats - players.length }, () => this.#seatNewcomer(NONE));
    this.#tally();
    return added;
  }

  #seatNewcomer(player: number): Player {
    const newcomer = this.world.spawn(this.#classNamed('PlayerState', PlayerState)) as Player;
    newcomer.seat = this.seatsUsed++;
    newcomer.player = player;
    const team = this.chooseTeam(newcomer);
    const { teamScores } = this.state;
    if (!this.teams && isWhole(team, 0, 2 ** 31 - 1) && !teamScores.has(team)) teamScores.set(team, 0);
    newcomer.team = this.#checkedTeam(team);
    return newcomer;
  }

  #tally(): void {
    const { state, players } = this;
    const ranked = [...players].sort((a, b) => b.score - a.score || b.kills - a.kills || a.deaths - b.deaths);
    state.aliveCount = players.filter(({ alive }) => alive).length;
    state.leaderboard.clear();
    for (const { seat } of ranked) state.leaderboard.push(seat);
  }

  #checkedTeam(team: number): number {
    const teams = [...this.state.teamScores].map(([each]) => each);
    if (teams.includes(team)) return team;
    throw invalid(`There is no team ${show(team)}: the teams are ${teams.join(', ')}`);
  }

  #classNamed<Base extends Behaviour>(name: string, base: BehaviourClass<Base>): BehaviourClass<Base> {
    const type = ancestry(this.constructor).reduce<BehaviourClass>((found, { uses }) => uses?.[name] ?? found, base);
    if (type === base || type.prototype instanceof base) return type as BehaviourClass<Base>;
    throw invalid(`The mode's uses.${name} must extend ${name}`);
  }
}

export function checkRange(option: string, value: number, least: number, most: number): void {
  if (value < least || value > most)
    throw invalid(`The mode's ${option} must be from ${least} to ${most}, not ${value}`);
}

function checkPlayer(method: string, player: unknown): void {
  if (!(player instanceof PlayerState))
    throw invalid(`${method} takes a PlayerState, such as mode.playerOf(entity) gives`);
}
