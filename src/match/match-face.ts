import { show } from '../base/error.js';
import type { Chronicle, Journal } from '../record/journal.js';
import type { EffectHandler, EffectStage, TrackedEffect } from '../rollback/effects.js';
import { type Flow, goneIn, membersOf } from '../rollback/flow.js';
import type { Game, MatchResult } from '../rollback/game.js';
import type { SyncedData } from '../rollback/input-queue.js';
import { EffectHandlers } from './effect-handlers.js';
import { type Emit, EVENT_NAMES, EventQueue, type MatchEvents } from './events.js';
import type { MatchStatus, Player } from './match.js';
import { invalid } from './options.js';

export const CLOSED_WAIT_MS: number = 1000;

/** What all kinds of `Match` do alike: show a simulation, and deliver its events and effects. */
export abstract class MatchFace<Input, State> {
  closed: boolean = false;
  readonly game: Game<Input, State>;
  readonly events: EventQueue = new EventQueue();
  /** Those who turn the match into records. */
  readonly journals: Set<Journal<Input, State>> = new Set();
  private readonly effects: EffectHandlers = new EffectHandlers();

  constructor(game: Game<Input, State>) {
    this.game = game;
  }

  abstract get chronicle(): Chronicle<Input, State> | undefined;
  abstract get status(): MatchStatus;
  abstract get result(): MatchResult | undefined;

  get state(): State | undefined {
    return this.chronicle?.simulation.state;
  }

  get previous(): State | undefined {
    return this.chronicle?.simulation.previous;
  }

  get tick(): number {
    return this.chronicle?.simulation.tick ?? 0;
  }

  get confirmedTick(): number {
    return this.chronicle?.simulation.confirmed ?? 0;
  }

  get frame(): number {
    return this.chronicle?.simulation.frame ?? 0;
  }

  get pausedBy(): number | undefined {
    return this.status === 'paused' ? this.chronicle?.simulation.confirmedFlow.pausedBy : undefined;
  }

  on<Name extends keyof MatchEvents>(name: Name, listener: (event: MatchEvents[Name]) => void): () => void {
    if (!EVENT_NAMES.includes(name))
      throw invalid(`There is no event ${show(name)}. Events: ${EVENT_NAMES.join(', ')}`);
    return this.events.listeners.add(name, listener);
  }

  onEffect<Data, Handle>(
    kind: string,
    handler: EffectHandler<Data, Handle> | EffectHandler<Data, Handle>['play'],
  ): () => void {
    if (!handler) throw invalid('onEffect needs a function, or an object with play, confirm or cancel');
    return this.effects.listeners.add(kind, typeof handler === 'function' ? { play: handler } : handler);
  }

  syncedData(player: number, tick: number): SyncedData<Input> | undefined {
    return this.chronicle?.simulation.queues[player]?.describe(player, tick) as SyncedData<Input> | undefined;
  }

  readonly queueEffect = (stage: EffectStage, effect: TrackedEffect): void => {
    this.events.later(() => this.effects.call(stage, effect, this.frame));
  };

  /** Must come between two resumptions of a simulation, since each forgets the inputs before it. */
  keepJournals(): void {
    const { chronicle } = this;
    if (chronicle && this.journals.size) for (const journal of this.journals) journal.follow(chronicle, this.result);
  }

  protected deliver(): void {
    const { events } = this;
    if (events.listeners.of('updated').length) events.emit('updated', undefined);
    events.deliver();
  }

  protected forgetListeners(): void {
    for (const owner of [this.events, this.effects.listeners, this.journals]) owner.clear();
  }
}

export function checkTime(now: number): void {
  if (!Number.isFinite(now)) throw invalid(`now must be a time in milliseconds, not ${show(now)}`);
}

export function statusOf(flow: Flow): MatchStatus {
  if (flow.halted || flow.alone) return 'waiting';
  return flow.pausedBy !== undefined ? 'paused' : flow.held ? 'waiting' : 'running';
}

/** Raises the events for a confirmed change of flow, but for the end. */
export function reportFlow(emit: Emit, tick: number, before: Flow, after: Flow): void {
  for (const player of membersOf(goneIn(after) & ~goneIn(before))) {
    const reason = (after.quit >> player) & 1 ? 'quit' : (after.lost >> player) & 1 ? 'connection-lost' : 'forfeit';
    emit('playerLeft', { tick, player, reason });
  }
  for (const player of membersOf(after.away & ~before.away)) emit('playerAway', { tick, player });
  for (const player of membersOf(before.away & ~after.away & ~goneIn(after))) emit('playerBack', { tick, player });
  if (!after.result && statusOf(after) !== statusOf(before)) reportStatus(emit, tick, after);
}

export function reportStatus(emit: Emit, tick: number, flow: Flow): void {
  const status = statusOf(flow);
  if (status === 'paused') emit(status, { tick, player: flow.pausedBy as number });
  else emit(status as 'waiting' | 'running', { tick });
}

export function playersOf<Input, State>(
  { opening, simulation }: Chronicle<Input, State>,
  delayOf: (player: number) => number | undefined,
): Player[] {
  const flow = simulation.confirmedFlow;
  return opening.setup.players.map(({ name, data }, index) => {
    const inputDelay = delayOf(index);
    const [gone, away] = [goneIn(flow), flow.away].map((mask) => ((mask >> index) & 1) === 1);
    return {
      index,
      name,
      data,
      peer: opening.peers[opening.peerOf[index]],
      local: inputDelay !== undefined,
      gone,
      away,
      inputDelay,
    };
  });
}
