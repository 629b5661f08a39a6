import { ignore } from '../base/ignore.js';
import type { MatchStats } from '../context/stats.js';
import { BaseMatch, CLOSED_WAIT_MS, noWinner } from '../match/base-match.js';
import { reportFlow, statusOf } from '../match/flow-events.js';
import type { Channel, Match, MatchStatus } from '../match/match.js';
import { Playback } from '../record/playback.js';
import type { StartRecord, TicksRecord } from '../record/records.js';
import type { MatchResult } from '../rollback/game.js';
import type { PeerId } from '../transport/transport.js';

export const IDLE_MS: number = 16;

/** A match with no local players, which plays confirmed ticks. Commands that only players can give do nothing. */
export abstract class PassiveMatch<Input, State> extends BaseMatch<Input, State> implements Match<Input, State> {
  readonly token: string = '';
  readonly waitingFor: readonly PeerId[] = [];
  protected playback: Playback<Input, State> | undefined;
  protected outcome: MatchResult | undefined;
  /** How far time has come towards the next tick, from 0 to 1. */
  protected progress: number = 1;
  /** While set, ticks raise no events and no effects. */
  protected silent: boolean = false;
  #closed: boolean = false;

  get closed(): boolean {
    return this.#closed;
  }

  get played(): Playback<Input, State> | undefined {
    return this.playback;
  }

  get status(): MatchStatus {
    if (this.outcome) return 'ended';
    if (!this.clock.hasStarted) return 'notStarted';
    return this.playback && !this.silent ? statusOf(this.playback.simulation.confirmedFlow) : 'waiting';
  }

  get result(): MatchResult | undefined {
    return this.outcome;
  }

  get alpha(): number {
    return Math.min(1, this.progress);
  }

  get stats(): MatchStats {
    return this.statsWith([]);
  }

  update(now: number): number {
    if (this.closed) return CLOSED_WAIT_MS;
    const { clock } = this;
    const [before, isFirst] = [clock.awake, !clock.hasStarted];
    this.advanceClock(now);
    if (isFirst) this.events.emit(this.playback ? 'running' : 'waiting', { tick: this.tick });
    let wait: number;
    try {
      wait = this.play(clock.awake - before);
    } catch (error) {
      // After an error in the game its state is unknown.
      this.close();
      throw error;
    }
    this.deliver();
    return wait;
  }

  poll(): number {
    return Number.POSITIVE_INFINITY;
  }

  channel<Data>(): Channel<Data> {
    return { send: (): void => {}, onMessage: (): (() => void) => (): void => {} };
  }

  ready(): void {}
  setInputDelay(): void {}
  resync(): void {}

  close(): void {
    if (this.closed) return;
    this.#closed = true;
    this.outcome ??= noWinner('closed', this.frame);
    this.release();
  }

  /** Lets `elapsed` milliseconds pass, and returns how long until there is more to do. */
  protected abstract play(elapsed: number): number;

  protected begin(start: StartRecord): Playback<Input, State> {
    this.playback?.simulation.dispose();
    this.outcome = undefined;
    this.playback = new Playback(this.game, start, (tick, before, after) => {
      if (!this.silent) reportFlow(this.events.emit, tick, before, after);
    });
    return this.playback;
  }

  protected runTick(record: TicksRecord, withEffects: boolean): void {
    const playback = this.playback as Playback<Input, State>;
    playback.step(record);
    const { effects, tick } = playback.simulation;
    effects.settle(tick, tick, withEffects ? this.queueEffect : ignore);
    this.tally.second.ticks++;
  }

  protected finish(result: MatchResult): void {
    this.outcome = result;
    this.progress = 1;
    if (!this.silent) this.events.emit('ended', result);
  }
}
