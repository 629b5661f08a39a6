import type { MatchEvents } from '../context/events.js';
import type { InputDelay, LocalPlayer, RematchOptions } from '../context/options.js';
import type { MatchStats } from '../context/stats.js';
import type { EffectHandler } from '../rollback/effects.js';
import type { Game, MatchResult, PlayerSetup } from '../rollback/game.js';
import type { EffectData, EffectKind, GameTypes } from '../rollback/game-types.js';
import type { SyncedData } from '../rollback/input-queue.js';
import type { PeerId } from '../transport/transport.js';

/** Gives the input to use now. It is called once per new tick for each local player, counted from 0 on this peer. */
export interface InputSource<Input> {
  (localPlayer: number): Partial<Input>;
  /** For hints: what the next call would give if nothing more changed. It must use nothing up. */
  peek?(localPlayer: number): Partial<Input>;
  /** For hints under `runLoop`: calls the listener when `peek` has changed. Returns the function that removes it. */
  onChange?(listener: () => void): () => void;
}

/** One source for all local players, or one for each. */
export type InputSources<Input> = InputSource<Input> | readonly InputSource<Input>[];

/** `'waiting'` is for players: before the start, and while the game holds play. */
export type MatchStatus = 'notStarted' | 'waiting' | 'running' | 'paused' | 'ended';

export interface Player<Types extends GameTypes = GameTypes> extends PlayerSetup<Types> {
  /** The player's place in `inputs` and `winners`. */
  readonly index: number;
  /** The peer on whose machine they play. */
  readonly peer: PeerId;
  /** Whether they play on this machine. */
  readonly local: boolean;
  /** Whether their leaving is confirmed. */
  readonly gone: boolean;
  /** Whether they have lost the connection but may still come back. */
  readonly away: boolean;
  /** In ticks. Known for local players only. */
  readonly inputDelay: number | undefined;
}

/** Says whether to take a message from another peer. A type guard also gives the channel its type. */
export type MessageCheck<Data> = ((data: unknown) => data is Data) | ((data: unknown) => boolean);

/** Reliable, ordered messages of one type. They are outside the simulation: never let them change game state. */
export interface Channel<Data> {
  /** Sends plain data of up to 8 kB to every other peer. */
  send(data: Data): void;
  /** Returns the function that removes the listener. */
  onMessage(listener: (data: Data, from: PeerId) => void): () => void;
}

type HandlerOrPlay<Data, Handle> = EffectHandler<Data, Handle> | EffectHandler<Data, Handle>['play'];

/** The match of a game, as in `function draw(match: MatchOf<typeof game>)`. */
export type MatchOf<G> = G extends Game<infer Input, infer State, infer Types> ? Match<Input, State, Types> : never;

export interface Match<Input, State, Types extends GameTypes = GameTypes> {
  /** Follows confirmed ticks only, so it never takes anything back. */
  readonly status: MatchStatus;
  /** The newest state, guesses included. Read it, never write it. Undefined until the players are known. */
  readonly state: State | undefined;
  /** The state one tick earlier, to interpolate from. It is kept only once it has been asked for. */
  readonly previous: State | undefined;
  /** How far to blend from `previous` to `state`, from 0 to 1. */
  readonly alpha: number;
  /** How many ticks have been simulated. Ticks go on in a pause. */
  readonly tick: number;
  /** How many ticks can no longer change. */
  readonly confirmedTick: number;
  /** How many frames of game time `state` has seen. */
  readonly frame: number;
  /** Empty until the players are known. */
  readonly players: readonly Player<Types>[];
  /** The peers that are not ready yet, while the status is `'waiting'`. */
  readonly waitingFor: readonly PeerId[];
  /** Who paused, while the status is `'paused'`. */
  readonly pausedBy: number | undefined;
  /** How the match ended, once that is confirmed. */
  readonly result: MatchResult | undefined;
  /** Keep it, in `sessionStorage` say, to take this peer's seats back with the `rejoin` option. */
  readonly token: string;
  /** A fresh copy on each read. */
  readonly stats: MatchStats;
  /** Whether `close` was called, or an error in the game closed the match. */
  readonly closed: boolean;

  /**
   * Runs all that is due at `now` (milliseconds, on the transport's clock), and then delivers events. Returns the
   * milliseconds until it would next like to be called; calling it once per display frame instead is fine.
   */
  update(now: number, input?: InputSources<Input>): number;
  /**
   * Sends the packets that are due, and simulates nothing. Between two display frames it gets a changed input repeated
   * sooner. With `input`, it also hints to the peers what the sources' `peek` gives, so call it as soon as that changes.
   * Returns the milliseconds until the next repeat, or Infinity.
   */
  poll(now: number, input?: InputSources<Input>): number;
  /** Returns the function that removes the listener. */
  on<Name extends keyof MatchEvents>(name: Name, listener: (event: MatchEvents[Name]) => void): () => void;
  /** Handles what `step` emits. A function alone is `play`. Returns the function that removes the handler. */
  onEffect<Data = unknown, Handle = unknown, Kind extends EffectKind<Types> = EffectKind<Types>>(
    kind: Kind,
    handler: HandlerOrPlay<EffectData<Types, Kind, Data>, Handle>,
  ): () => void;
  /** Opens a named channel to the other peers. What arrives is dropped unless `accepts` passes it. */
  channel<Data>(name: string, accepts: MessageCheck<Data>): Channel<Data>;
  /** What was used for a player on one of the last 256 ticks. */
  syncedData(player: number, tick: number): SyncedData<Input> | undefined;

  /** Tells the others that this peer is ready: to start (with its final picks), or to go on after `frame.hold()`. */
  ready(localPlayers?: readonly LocalPlayer<Types>[]): void;
  /** Changes the delay of one local player, by index in `players`, or of all of them. */
  setInputDelay(delay: InputDelay, player?: number): void;
  /** Commands take effect on the same tick everywhere, if the rules allow. `player` defaults to the first local one. */
  pause(player?: number): void;
  /** Asks to end the pause. The game's `rules` may refuse. */
  resume(player?: number): void;
  /** Gives up for one local player, or for all of them. */
  forfeit(player?: number): void;
  /** Ends the match with no winner. */
  end(player?: number): void;
  /** After a desync: has all peers go on from the state of one, by default this one. It needs `allowResync`. */
  resync(from?: PeerId): void;
  /** Once ended, agrees to play again. It starts when all peers have. False if nobody is left to play. */
  rematch(options?: RematchOptions<Types>): boolean;
  /** Withdraws this peer's offer of a rematch. False if it has none. If all had accepted first, play starts anyway. */
  cancelRematch(): boolean;
  /** Leaves, which forfeits a running match, and releases everything but the transport. */
  close(): void;
}
