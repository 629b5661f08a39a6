import { checkKeys, HitconfirmError, isText, isWhole, show } from '../base/error.js';
import { codecOf, type InputSchema } from '../input/schema.js';
import type { EmitArguments, GameTypes, PlayerData } from './game-types.js';

/** What a player brings to a match. It comes from their machine, so check `data` before you rely on it. */
export interface PlayerSetup<Types extends GameTypes = GameTypes> {
  /** The name from their `localPlayers`, or empty. */
  readonly name: string;
  /** Their picks, such as character and colour. */
  readonly data: PlayerData<Types>;
}

/** What `init` receives, the same on every peer. `Setup<Duel>` gives a game its `GameTypes`. */
export interface Setup<Types extends GameTypes = GameTypes> {
  /** A 32-bit unsigned number that the peers agreed on. */
  readonly seed: number;
  /** What each player brings, in the order of `inputs`. */
  readonly players: readonly PlayerSetup<Types>[];
  /** The match's `settings` option. */
  readonly settings: Types['settings'];
  /** Ticks a second. */
  readonly tickRate: number;
}

export interface Outcome {
  /** Indexes of players. It is empty if nobody won. */
  readonly winners: readonly number[];
  /**
   * `'finished'` or the game's own reason, `'forfeit'`, `'ended'` (by a player), `'connection-lost'`, `'abandoned'`
   * (the others left before the start), `'mismatch'`, `'desync'` or `'closed'`. Later versions may add reasons.
   */
  readonly reason:
    | 'finished'
    | 'forfeit'
    | 'ended'
    | 'connection-lost'
    | 'abandoned'
    | 'mismatch'
    | 'desync'
    | 'closed'
    | 'cut-off'
    | (string & {});
  /** How many frames were played. */
  readonly frame: number;
}

export interface MatchResult extends Outcome {
  /** Whether more than half of the peers who did not quit saw this same end. At most one side of a split has it. */
  readonly majority: boolean;
  /** The player whose `end()` ended the match, and absent for any other ending. Of two on one tick, the first. */
  readonly endedBy?: number;
}

/** The frame being simulated. It is valid during `step` only. */
export interface Frame<Input, Types extends GameTypes = GameTypes> {
  /** Game time, from 0. It stands still in a pause. */
  readonly number: number;
  /**
   * Whether a rollback is running this tick again. Use it only to skip drawing and sound: it differs among peers. A match
   * always sets it, and a frame that you make for a test may leave it out.
   */
  readonly resimulating?: boolean;
  /** Whether the field is set now and was not on the frame before. */
  pressed(player: number, field: keyof Input): boolean;
  /** Whether the field is unset now and was set on the frame before. */
  released(player: number, field: keyof Input): boolean;
  /** Whether the player has quit, forfeited or lost the connection. Their input is unset from then on. */
  gone(player: number): boolean;
  /** Whether the player has lost the connection but may still come back. Their input is unset meanwhile. */
  away(player: number): boolean;
  /** Asks for a sound, spark or rumble, as `emit(kind, { key, data })`; see `match.onEffect`. `key` tells effects of one kind apart. */
  emit(...effect: EmitArguments<Types>): void;
  /** Ends the match after this frame. Nobody hears of it until the frame is confirmed. */
  end(winners: readonly number[], reason?: string): void;
  /** Holds play after this frame until every peer has called `match.ready()`. */
  hold(): void;
  /** Declares a moment at which an automatic input delay may change, such as the gap between rounds. */
  allowDelayChange(): void;
}

export interface CommandRequest {
  /** What the player asks for. */
  readonly command: 'pause' | 'resume' | 'forfeit' | 'end';
  /** The index of the player who asks. */
  readonly player: number;
  /** Who paused, while the match is paused. */
  readonly pausedBy: number | undefined;
}

/** Who may pause, resume, forfeit and end. By default anyone may, at any time. */
export interface Rules<State> {
  /** How often each player may pause in one match. */
  readonly pausesPerPlayer?: number;
  /** Play resumes by itself after this long. */
  readonly maxPauseSeconds?: number;
  /** Runs inside the simulation, so it must be deterministic. */
  allow?(request: CommandRequest, state: State): boolean;
  /** For ranked play: whether a player may bring this. It runs on the server, and a pick that fails it loses. */
  allowPick?(pick: PlayerSetup, settings: unknown): boolean;
}

interface GameLogic<Input, State, Types extends GameTypes> {
  /** Peers play only if this is equal. Change it whenever `init` or `step` behaves differently. */
  readonly version: string;
  /** A hash of data that the game loads, such as move lists. Peers play only if this too is equal. */
  readonly contentHash?: string;
  /** How many players it takes. A match with any other number is refused. Default: 1 to 8. */
  readonly players?: number | { readonly min: number; readonly max: number };
  /** What a player can press, from `defineInput`. */
  readonly input: InputSchema<Input>;
  /** Makes the state that a match begins with. It must give the same on every peer. */
  init(setup: Setup<Types>): State;
  /** Advances `state` by one frame, in place. It runs again after a wrong guess, so it must change nothing else. */
  step(state: State, inputs: readonly Input[], frame: Frame<Input, Types>): void;
  /** Limits on who may pause, resume, forfeit and end. */
  readonly rules?: Rules<State>;
  /** Runs once per new tick for each local player, outside the simulation, and has the last word on their input. */
  produceInput?(state: State, player: number, sampled: Partial<Input>): Partial<Input>;
  /** When a pause begins. Like `step`, it may change `state`, and may be rolled back. */
  onPause?(state: State, player: number): void;
  /** When a pause ends. Like `step`, it may change `state`, and may be rolled back. */
  onResume?(state: State): void;
  /** When the match ends. Like `step`, it may change `state`, and may be rolled back. */
  onEnd?(state: State, outcome: Outcome): void;
  /** Runs after every simulated tick, the first time or again, to take notes. It must not change `state`. */
  afterTick?(state: State, tick: number): void;
}

/** For state that is not plain data: class instances, WebAssembly memory, an emulator. */
export interface StateKeeper<State, Snapshot> {
  /** `into` is a snapshot that is no longer needed: fill and return it to make no garbage. */
  save(state: State, into?: Snapshot): Snapshot;
  /** Restores `state` in place. The snapshot may be loaded again, so keep no reference into it. */
  load(state: State, snapshot: Snapshot): void;
  /** A 32-bit integer, equal for equal states. */
  checksum(snapshot: Snapshot): number;
  /** Lets a renderer read a snapshot as `match.previous`. Without it, `previous` is the current state. */
  peek?(snapshot: Snapshot): State;
  /** Turns a snapshot into bytes, for sending or storing it. */
  serialize?(snapshot: Snapshot): Uint8Array;
  /** Turns such bytes back into a snapshot. They are untrusted, and it may throw. */
  deserialize?(bytes: Uint8Array): Snapshot;
  /** Gives a snapshot as plain data, so that a desync report can name the field that differs. */
  inspect?(snapshot: Snapshot): unknown;
  /** Frees a snapshot that will not be used again. */
  dispose?(snapshot: Snapshot): void;
}

interface GameDefinition<Input, State, Types extends GameTypes> extends GameLogic<Input, State, Types> {
  step(state: State, inputs: readonly Input[], frame: Frame<Input, Types> & { readonly resimulating: boolean }): void;
}

export type Game<Input, State, Types extends GameTypes = GameTypes> = GameLogic<Input, State, Types> &
  Partial<StateKeeper<State, unknown>>;

/** Describes a game. Plain objects, arrays and typed arrays in its state are saved and hashed automatically. */
export function defineGame<Input, State, Snapshot = never, Types extends GameTypes = GameTypes>(
  game: GameDefinition<Input, State, Types> & Partial<StateKeeper<State, Snapshot>>,
): Game<Input, State, Types> {
  checkGame(game);
  return game;
}

/** The `produceInput` functions that are known to return what they are given, as most worlds' do. */
export const INPUT_KEEPERS: WeakSet<object> = /* @__PURE__ */ new WeakSet();

export function playerRange({ players }: Pick<Game<never, never>, 'players'>): { min: number; max: number } {
  return typeof players === 'number' ? { min: players, max: players } : (players ?? { min: 1, max: 8 });
}

export function checkGame<Input, State, Types extends GameTypes>(game: Game<Input, State, Types>): void {
  if (typeof game !== 'object' || !game) throw invalidGame(`game must come from defineGame, and this is ${show(game)}`);
  if (!isText(game.version, 1, 100)) {
    throw invalidGame(`A game's version must be a string of 1 to 100 characters, not ${show(game.version)}`);
  }
  codecOf(game.input);
  for (const name of ['init', 'step'] as const) {
    if (typeof game[name] !== 'function') throw invalidGame(`A game needs a function named ${name}`);
  }
  for (const name of ['init', 'step', 'onPause', 'onResume', 'onEnd'] as const) {
    if (game[name]?.constructor.name === 'AsyncFunction') throw asyncRule(name);
  }
  const missing = (['save', 'load', 'checksum'] as const).filter((name) => typeof game[name] !== 'function');
  if (missing.length % 3) {
    throw invalidGame(`A game that keeps its own state needs save, load and checksum. Missing: ${missing.join(', ')}`);
  }
  const { min, max } = playerRange(game);
  if (!isWhole(min, 1, 8) || !isWhole(max, min, 8))
    throw invalidGame("A game's players must be a number from 1 to 8, or { min, max }");
  checkKeys('rule', game.rules ?? {}, ['pausesPerPlayer', 'maxPauseSeconds', 'allow', 'allowPick']);
  for (const name of ['pausesPerPlayer', 'maxPauseSeconds'] as const) {
    const limit = game.rules?.[name] ?? 0;
    if (typeof limit !== 'number' || !(limit >= 0))
      throw invalidGame(`rules.${name} must be 0 or more, not ${show(limit)}`);
  }
}

export function asyncRule(name: string): HitconfirmError {
  const advice = 'Load what it needs before the match, and count frames in place of waiting';
  return invalidGame(`${name} is async, and what it does later cannot be rolled back. ${advice}`);
}

/** A game that is badly defined, or misuses what it is given. */
export function invalidGame(problem: string): HitconfirmError {
  return new HitconfirmError('invalid-game', problem);
}
