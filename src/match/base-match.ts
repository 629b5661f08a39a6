import { checkFunction, invalid, show } from '../base/error.js';
import { EVENT_NAMES, EventQueue, type MatchEvents } from '../context/events.js';
import { MatchClock } from '../context/match-clock.js';
import {
  type MatchStats,
  type PeerStats,
  type SimulationCounts,
  simulationTally,
  type Tally,
} from '../context/stats.js';
import { Command } from '../input/codec.js';
import type { BulkMessage } from '../protocol/bulk-messages.js';
import type { PlayedMatch } from '../record/record-writer.js';
import type { EffectHandler, EffectStage, TrackedEffect } from '../rollback/effects.js';
import { goneIn, indicesIn, playersOf } from '../rollback/flow.js';
import type { Game, MatchResult } from '../rollback/game.js';
import type { SyncedData } from '../rollback/input-queue.js';
import type { PeerId } from '../transport/transport.js';
import { EffectHandlers } from './effect-handlers.js';
import type { MatchStatus, Player } from './match.js';

export const CLOSED_WAIT_MS: number = 1000;

/** How recording, spectating and desync reports attach to a match. They read it, and never change it. */
export interface MatchObserver {
  /** Whether it writes records, and so needs the bytes of a state that is loaded. */
  readonly isRecording?: boolean;
  /** A simulation is about to run: a new one, or the same one after a halt, a load or a step. */
  began?(): void;
  /** After every update, and whenever confirmed ticks are about to be forgotten. */
  update?(): void;
  message?(from: PeerId, message: BulkMessage): void;
  linkClosed?(peer: PeerId): void;
  /** After the last `update`, while the simulation is still there. */
  close?(): void;
}

/** What live, spectated and replayed matches share: they show a simulation, and deliver its events and effects. */
export abstract class BaseMatch<Input, State> {
  readonly game: Game<Input, State>;
  readonly events: EventQueue = new EventQueue();
  readonly clock: MatchClock = new MatchClock();
  readonly tally: Tally<SimulationCounts> = simulationTally();
  readonly #observers: Set<MatchObserver> = new Set();
  readonly #effects: EffectHandlers = new EffectHandlers();
  #players: readonly Player[] = [];
  #playersKey: readonly unknown[] = [];

  constructor(game: Game<Input, State>) {
    this.game = game;
  }

  abstract get played(): PlayedMatch<Input, State> | undefined;
  abstract get status(): MatchStatus;
  abstract get result(): MatchResult | undefined;
  abstract get closed(): boolean;
  abstract close(): void;

  /** Vue puts no reactive proxy around an object with a tag of its own. Private fields would throw under one. */
  get [Symbol.toStringTag](): string {
    return 'Match';
  }

  get observers(): ReadonlySet<MatchObserver> {
    return this.#observers;
  }

  get state(): State | undefined {
    // A seek or a load may have changed it since the last update.
    this.#rest();
    return this.played?.simulation.state;
  }

  get previous(): State | undefined {
    return this.played?.simulation.previous;
  }

  get tick(): number {
    return this.played?.simulation.tick ?? 0;
  }

  get confirmedTick(): number {
    return this.played?.simulation.confirmed ?? 0;
  }

  get frame(): number {
    return this.played?.simulation.frame ?? 0;
  }

  get pausedBy(): number | undefined {
    return this.status === 'paused' ? this.played?.simulation.confirmedFlow.pausedBy : undefined;
  }

  /** The same list until something in it changes. */
  get players(): readonly Player[] {
    if (!this.played) return this.#players;
    const { info, simulation } = this.played;
    const flow = simulation.confirmedFlow;
    const delays = info.peerOf.map((_, player) => this.inputDelayOf(player));
    const key = [info, goneIn(flow), flow.away, ...delays];
    if (key.every((part, at) => part === this.#playersKey[at])) return this.#players;
    this.#playersKey = key;
    this.#players = info.setup.players.map(({ name, data }, index) => {
      const [gone, away] = [goneIn(flow), flow.away].map((mask) => ((mask >> index) & 1) === 1);
      const [peer, inputDelay] = [info.peers[info.peerOf[index]], delays[index]];
      return { index, name, data, peer, local: inputDelay !== undefined, gone, away, inputDelay };
    });
    return this.#players;
  }

  on<Name extends keyof MatchEvents>(name: Name, listener: (event: MatchEvents[Name]) => void): () => void {
    if (!EVENT_NAMES.includes(name))
      throw invalid(`There is no event ${show(name)}. Events: ${EVENT_NAMES.join(', ')}`);
    checkFunction(`A listener for ${show(name)}`, listener);
    return this.events.listeners.add(name, listener);
  }

  onEffect<Data, Handle>(
    kind: string,
    handler: EffectHandler<Data, Handle> | EffectHandler<Data, Handle>['play'],
  ): () => void {
    return this.#effects.add(kind, (typeof handler === 'function' ? { play: handler } : handler) as EffectHandler);
  }

  syncedData(player: number, tick: number): SyncedData<Input> | undefined {
    return this.played?.simulation.queues[player]?.describe(player, tick) as SyncedData<Input> | undefined;
  }

  pause(player?: number): void {
    this.command(Command.pause, player);
  }

  resume(player?: number): void {
    this.command(Command.resume, player);
  }

  forfeit(player?: number): void {
    this.command(Command.forfeit, player);
  }

  end(player?: number): void {
    this.command(Command.end, player);
  }

  rematch(): boolean {
    return false;
  }

  cancelRematch(): boolean {
    return false;
  }

  /** The milliseconds that a peer, given by its index, has left to come back in. Undefined unless it is away. */
  timeToReturn(peer: number): number | undefined {
    if (!this.played || this.result) return undefined;
    const { info, simulation } = this.played;
    const { away, awaySince } = simulation.confirmedFlow;
    const [player] = indicesIn(playersOf(1 << peer, info.peerOf) & away);
    if (player === undefined) return undefined;
    return ((awaySince[player] + info.rejoinTicks - simulation.confirmed) * 1000) / info.setup.tickRate;
  }

  /** Returns the function that detaches it. */
  observe(observer: MatchObserver): () => void {
    this.#observers.add(observer);
    return (): void => void this.#observers.delete(observer);
  }

  updateObservers(): void {
    for (const observer of this.#observers) observer.update?.();
  }

  readonly queueEffect = (stage: EffectStage, effect: TrackedEffect): void => {
    this.events.later(() => this.#effects.call(stage, effect, this.frame));
  };

  /** It does nothing where there are no local players. */
  protected command(_command: number, _player: number | undefined): void {}

  protected statsWith(peers: readonly PeerStats[], transfer?: MatchStats['transfer']): MatchStats {
    const { total, recent } = this.tally;
    const recentSeconds = this.tally.recentSeconds(this.clock.awake);
    return { total, recent, recentSeconds, peers, ...(transfer && { transfer }) };
  }

  /** Undefined for a player who is not local. */
  protected inputDelayOf(_player: number): number | undefined {
    return undefined;
  }

  protected advanceClock(now: number): void {
    if (!Number.isFinite(now)) throw invalid(`now must be a time in milliseconds, not ${show(now)}`);
    this.clock.advance(now);
    this.tally.advance(this.clock.awake);
  }

  protected deliver(): void {
    this.#rest();
    if (this.events.listeners.of('updated').length) this.events.emit('updated', undefined);
    this.events.deliver();
  }

  /** Call it once `closed` is true. */
  protected release(): void {
    try {
      this.updateObservers();
      for (const observer of this.#observers) observer.close?.();
      // Or a rumble or a loop would stay on.
      this.#effects.settleAll(this.confirmedTick, this.frame);
    } finally {
      for (const owner of [this.events, this.#effects.listeners, this.#observers]) owner.clear();
      this.played?.simulation.dispose();
    }
  }

  /** It may save the state, and an error in that closes the match as it does in a tick. */
  #rest(): void {
    try {
      this.played?.simulation.rest();
    } catch (error) {
      this.close();
      throw error;
    }
  }
}

/** For a match that did not end inside the game. */
export function noWinner(reason: string, frame: number): MatchResult {
  return { winners: [], reason, frame, majority: false };
}
