import { hashText, mix } from '../bytes/hash.js';
import type { PackedInput } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import { type Complain, CUSTODY, type HasCustody, warn } from './custody.js';
import { EDITION } from './edition.js';
import { EffectTracker } from './effects.js';
import { FIRST_FLOW, type Flow, type FlowResult, FlowRules, type FlowTerms, goneIn, isPlaying } from './flow.js';
import { FrameContext, type Run } from './frame.js';
import type { Game } from './game.js';
import { InputQueue } from './input-queue.js';
import { outcomeText } from './outcome-text.js';
import { RulesRunner } from './rules-runner.js';
import { StateStore } from './state-store.js';

/** All that decides how a match goes, but its inputs. */
export interface SimulationSetup extends FlowTerms {
  readonly checksumInterval: number;
  /** Default: the present `EDITION`. */
  readonly edition?: number;
}

export interface SimulationObserver {
  rolledBack?(depth: number, player: number): void;
  /** Each checksum covers all the earlier ones, so that a lost one hides nothing. */
  checksummed?(tick: number, checksum: number): void;
  flowConfirmed?(tick: number, before: Flow, after: Flow): void;
  delayMayChange?(): void;
}

/** Follows the state from tick to tick, to draw it. */
export interface TickWatcher {
  simulated(isNew: boolean): void;
  /** After the last of the ticks that were simulated again. */
  rolledBack(depth: number): void;
  jumped(): void;
}

/** With the game's state, all that is needed to go on from before a confirmed tick. */
export interface Moment<Input> {
  readonly tick: number;
  readonly frame: number;
  readonly flow: Flow;
  readonly lastPlayed: readonly Input[];
  readonly checksum: number;
}

/** The confirmed end or halt, with a hash of its outcome and of the states that led to it. */
export interface Ending {
  readonly tick: number;
  readonly outcome: FlowResult | undefined;
  readonly digest: number;
}

/** All that a rollback needs of the moment before a tick. */
interface Checkpoint<Input> {
  snapshot: unknown;
  flow: Flow;
  frame: number;
  readonly lastPlayed: Input[];
  delayMayChange: boolean;
}

export interface RollbackSettings {
  readonly rollbackWindow: number;
  /** Above 1, only every so many ticks have a snapshot, and a rollback begins at the last one before the wrong guess. */
  readonly saveInterval?: number;
  /** For a test, which wants to hear of every mistake whatever that costs. A match warns of those that it notices. */
  readonly complain?: Complain;
}

/** How many more there are than the rollback window needs. */
const SPARE_CHECKPOINTS: number = 4;
const KEPT_CHECKSUMS: number = 256;

/**
 * Runs a game on streams of input that arrive late: guesses, rolls back, and confirms. It knows nothing of peers or of
 * time: match/tick-loop.ts drives it.
 */
export class Simulation<Input, State> {
  tick: number = 0;
  frame: number = 0;
  confirmed: number = 0;
  confirmedFlow: Flow = FIRST_FLOW;
  ending: Ending | undefined;
  readonly queues: readonly InputQueue[];
  readonly effects: EffectTracker = new EffectTracker();
  private readonly game: Game<Input, State>;
  readonly store: StateStore<State>;
  observer: SimulationObserver = {};
  watchers: readonly TickWatcher[] = [];
  /** Where the streams last began anew, and the state that was put in there. */
  origin: { readonly moment: Moment<Input>; readonly state: Uint8Array | undefined } | undefined;
  /** When set, it is given the snapshot before every confirmed tick, to keep or release. */
  archive: ((tick: number, snapshot: unknown) => void) | undefined;
  private readonly checksumInterval: number;
  private readonly window: number;
  private readonly saveInterval: number;
  private readonly checksums: Int32Array = new Int32Array(KEPT_CHECKSUMS);
  private readonly rules: FlowRules<Input, State>;
  private readonly runner: RulesRunner<Input, State>;
  private readonly context: FrameContext<Input>;
  private readonly checkpoints: readonly Checkpoint<Input>[];
  private readonly packed: PackedInput[];
  private flow: Flow = FIRST_FLOW;
  private checksum: number = 0;
  /** How many ticks have been simulated for the first time, which a seek does not take back. */
  private advances: number = 0;
  private releasedUpTo: number = 0;
  private keepsPrevious: boolean = false;
  private previousState: State | undefined;

  constructor(
    game: Game<Input, State>,
    given: SimulationSetup,
    { rollbackWindow, saveInterval = 1, complain = warn }: RollbackSettings,
  ) {
    const codec = codecOf(game.input);
    const neutral = codec.neutral.data as Input;
    const { peerOf, setup, edition = EDITION } = given;
    this.game = game;
    this.checksumInterval = given.checksumInterval;
    this.window = rollbackWindow;
    this.saveInterval = saveInterval;
    this.context = new FrameContext(peerOf.length, neutral, this.effects);
    const runner = new RulesRunner(game, this.context, setup, edition, complain);
    const custody = (game as HasCustody<State>)[CUSTODY]?.({ edition, now: () => runner.timeAt(this.frame) });
    const looks = complain !== warn ? 'always' : given.checksumInterval ? 'sometimes' : 'never';
    const options = { custody, edition, complain, undoes: saveInterval === 1, looks } as const;
    runner.timers = custody?.timers;
    this.runner = runner;
    this.store = new StateStore(game as Game<unknown, State>, () => runner.init(), options);
    this.rules = new FlowRules(game.rules, runner, this.store.state, given);
    this.queues = peerOf.map(() => new InputQueue(codec));
    this.packed = peerOf.map(() => codec.neutral);
    this.checkpoints = Array.from(
      { length: Math.max(rollbackWindow, 60) + SPARE_CHECKPOINTS + saveInterval - 1 },
      () => ({
        snapshot: undefined,
        flow: FIRST_FLOW,
        frame: 0,
        lastPlayed: peerOf.map(() => neutral),
        delayMayChange: false,
      }),
    );
  }

  get state(): State {
    return this.store.state;
  }

  /** The page's own code is about to run, and may write to the state. Play may go on after a halt. */
  rest(): void {
    if (!this.ending?.outcome && !this.runner.isRunning) this.store.rest(this.advances);
  }

  get previous(): State {
    this.keepsPrevious = this.store.canPeek;
    const snapshot = this.tick && !this.over ? this.checkpointOf(this.tick - 1).snapshot : undefined;
    if (snapshot === undefined) return this.state;
    this.previousState ??= this.store.peek(snapshot);
    return this.previousState;
  }

  get over(): boolean {
    return this.ending !== undefined;
  }

  /** The first tick on which some player's input may still change. */
  get finalEnd(): number {
    let end = Number.POSITIVE_INFINITY;
    for (const queue of this.queues) end = Math.min(end, queue.finalEnd);
    return end;
  }

  get canAdvance(): boolean {
    return !this.over && this.tick - this.finalEnd < this.window;
  }

  /** Simulates one new tick. Call `reconcile` first, and check `canAdvance`. */
  advance(run: Run = 'new'): void {
    this.advances++;
    this.checkpoint(this.needsSnapshot(this.finalEnd, true));
    this.simulate(run);
    for (const watcher of this.watchers) watcher.simulated(true);
    this.confirm();
  }

  /** Mends wrong guesses and confirms what is final. It works in a stall too. */
  reconcile(): void {
    if (this.over) return;
    let from = Number.POSITIVE_INFINITY;
    let culprit = 0;
    for (let player = 0; player < this.queues.length; player++) {
      const queue = this.queues[player];
      if (queue.firstDirty < from) culprit = player;
      from = Math.min(from, queue.firstDirty);
      queue.firstDirty = Number.POSITIVE_INFINITY;
    }
    if (from < this.tick) {
      this.rollBack(from, false);
      this.observer.rolledBack?.(this.tick - from, culprit);
    }
    this.confirm();
  }

  isChecked(tick: number): boolean {
    const interval = this.checksumInterval;
    return interval > 0 && tick % interval === 0;
  }

  /** Of a recent tick that is a multiple of the interval. */
  checksumOf(tick: number): number {
    return this.checksums[tick % KEPT_CHECKSUMS] >>> 0;
  }

  confirmedMoment(): Moment<Input> {
    const { confirmed: tick, confirmedFlow: flow } = this;
    const { frame, lastPlayed } = this.isAhead
      ? this.checkpointOf(tick)
      : { frame: this.frame, lastPlayed: this.context.before };
    return { tick, frame, flow, lastPlayed: [...lastPlayed], checksum: this.checksum >>> 0 };
  }

  serializeConfirmed(): Uint8Array {
    return this.withConfirmed((snapshot) => this.store.serialize(snapshot));
  }

  /** Whether `serializeConfirmed` leaves nothing out. It may throw as that does. */
  confirmedTravelsWhole(): boolean {
    return this.withConfirmed((snapshot) => this.store.travelsWhole(snapshot));
  }

  /** Tells the game of a pause, or with undefined of its end, that no input has made. */
  runPauseHook(frame: number, pausedBy: number | undefined): void {
    this.store.release(this.store.wake());
    this.context.moveTo(this.tick, frame, 'new');
    if (pausedBy === undefined) this.runner.onResume(this.state);
    else this.runner.onPause(this.state, pausedBy);
  }

  /** The snapshot before a tick that is confirmed but not yet archived. */
  unarchived(tick: number): unknown {
    return tick >= this.releasedUpTo && tick < this.tick ? this.checkpointOf(tick).snapshot : undefined;
  }

  /** Goes on from a moment with new input streams, from `state` if there is one and otherwise from the present one. */
  resumeFrom(moment: Moment<Input>, state: Uint8Array | undefined): void {
    const snapshot = state && this.store.deserialize(state);
    this.jumpTo(moment, snapshot);
    this.store.release(snapshot);
    this.origin = { moment, state };
  }

  /** The same from a snapshot, and with no new `origin`, as for a seek. */
  jumpTo(moment: Moment<Input>, snapshot: unknown): void {
    if (snapshot !== undefined) this.store.load(snapshot);
    for (const checkpoint of this.checkpoints) this.release(checkpoint);
    for (const queue of this.queues) queue.restart(moment.tick);
    this.effects.rewind(this.confirmed);
    this.tick = this.confirmed = this.releasedUpTo = moment.tick;
    this.flow = this.confirmedFlow = moment.flow;
    this.frame = moment.frame;
    this.checksum = moment.checksum;
    this.ending = this.previousState = undefined;
    copyInto(this.context.before, moment.lastPlayed);
    for (const watcher of this.watchers) watcher.jumped();
  }

  dispose(): void {
    for (const checkpoint of this.checkpoints) this.release(checkpoint);
    this.store.dispose();
  }

  /** Whether the state has moved on from the confirmed tick. After the end, ticks change nothing. */
  private get isAhead(): boolean {
    return this.confirmed < this.tick && !this.over;
  }

  private withConfirmed<Result>(use: (snapshot: unknown) => Result): Result {
    if (!this.isAhead) return this.store.withSnapshot(use);
    if (this.checkpointOf(this.confirmed).snapshot === undefined) this.rollBack(this.confirmed, true);
    return use(this.checkpointOf(this.confirmed).snapshot);
  }

  private checkpointOf(tick: number): Checkpoint<Input> {
    return this.checkpoints[tick % this.checkpoints.length];
  }

  /** The last tick up to this one that has a snapshot. */
  private lastSaved(tick: number): number {
    let saved = tick;
    while (saved > this.releasedUpTo && this.checkpointOf(saved).snapshot === undefined) saved--;
    return saved;
  }

  /** Simulates again up to the present, from the last snapshot up to `from`. `savesFrom` takes one of that tick. */
  private rollBack(from: number, savesFrom: boolean): void {
    const { tick: target, finalEnd } = this;
    const start = this.lastSaved(from);
    // Another player's guesses are made afresh too.
    const changed = Math.max(start, Math.min(from, finalEnd));
    const { snapshot, flow, frame, lastPlayed } = this.checkpointOf(start);
    this.store.load(snapshot);
    this.effects.rewind(changed);
    this.flow = flow;
    this.frame = frame;
    copyInto(this.context.before, lastPlayed);
    for (this.tick = start; this.tick < target; ) {
      const isWanted = savesFrom && this.tick === from;
      if (this.tick > start) this.checkpoint(isWanted || this.needsSnapshot(finalEnd, this.tick === target - 1));
      this.simulate(this.tick < changed ? 'unchanged' : 'corrected');
      for (const watcher of this.watchers) watcher.simulated(false);
    }
    for (const watcher of this.watchers) watcher.rolledBack(target - from);
  }

  private needsSnapshot(finalEnd: number, isNewest: boolean): boolean {
    const { tick, saveInterval } = this;
    const mayRollBack = saveInterval > 1 ? tick % saveInterval === 0 || tick === this.releasedUpTo : tick >= finalEnd;
    return mayRollBack || this.isChecked(tick) || (isNewest && this.keepsPrevious) || this.archive !== undefined;
  }

  /** Notes the moment before the next tick. */
  private checkpoint(withSnapshot: boolean): void {
    const checkpoint = this.checkpointOf(this.tick);
    this.release(checkpoint);
    const atHand = this.store.wake();
    if (withSnapshot) checkpoint.snapshot = atHand ?? this.store.save();
    else this.store.release(atHand);
    checkpoint.flow = this.flow;
    checkpoint.frame = this.frame;
    copyInto(checkpoint.lastPlayed, this.context.before);
  }

  private simulate(run: Run): void {
    const { tick, context, queues, packed } = this;
    for (let player = 0; player < queues.length; player++) packed[player] = queues[player].use(tick);
    context.moveTo(tick, this.frame, run);
    this.flow = this.rules.begin(this.flow, tick, this.frame, queues, packed);
    if (isPlaying(this.flow)) this.playFrame();
    this.checkpointOf(tick).delayMayChange = context.delayMayChange;
    if (run !== 'unchanged') this.game.afterTick?.(this.state, tick);
    this.previousState = undefined;
    this.tick++;
  }

  private playFrame(): void {
    const { context, packed, queues } = this;
    const gone = goneIn(this.flow);
    for (let player = 0; player < packed.length; player++) {
      context.inputs[player] = ((gone >> player) & 1 ? queues[player].real(-1) : packed[player]).data as Input;
    }
    this.frame++;
    context.goneMask = gone;
    context.awayMask = this.flow.away;
    context.ending = undefined;
    context.holding = false;
    this.runner.step(this.state);
    copyInto(context.before, context.inputs);
    const { ending, holding } = context as FrameContext<Input>;
    if (ending) this.flow = this.rules.end(this.flow, ending.winners, ending.reason, this.frame);
    else if (holding) this.flow = { ...this.flow, held: true };
  }

  private confirm(): void {
    for (const end = Math.min(this.tick, this.finalEnd); this.confirmed < end && !this.over; ) {
      const tick = this.confirmed++;
      const { snapshot, frame, delayMayChange } = this.checkpointOf(tick);
      if (this.isChecked(tick)) {
        this.checksum = mix(mix(this.checksum, frame), this.store.checksum(snapshot));
        this.checksums[tick % KEPT_CHECKSUMS] = this.checksum;
        this.observer.checksummed?.(tick, this.checksum >>> 0);
      }
      if (delayMayChange) this.observer.delayMayChange?.();
      const before = this.confirmedFlow;
      this.confirmedFlow = this.confirmed === this.tick ? this.flow : this.checkpointOf(this.confirmed).flow;
      if (this.confirmedFlow !== before) this.observer.flowConfirmed?.(tick, before, this.confirmedFlow);
      if (this.confirmedFlow.result || this.confirmedFlow.halted) this.finish(tick, this.confirmedFlow.result);
    }
    // The newest checkpoint stays, as the previous state.
    const oldest = Math.min(this.confirmed, this.tick - 1);
    const unneeded = this.saveInterval > 1 ? this.lastSaved(oldest) : oldest;
    for (; this.releasedUpTo < unneeded; this.releasedUpTo++) {
      const checkpoint = this.checkpointOf(this.releasedUpTo);
      if (this.archive && checkpoint.snapshot !== undefined) this.archive(this.releasedUpTo, checkpoint.snapshot);
      else this.store.release(checkpoint.snapshot);
      checkpoint.snapshot = undefined;
    }
  }

  private finish(tick: number, outcome: FlowResult | undefined): void {
    let digest = mix(mix(this.checksum, tick), hashText(outcomeText(outcome)));
    if (this.checksumInterval) digest = this.store.withSnapshot((last) => mix(digest, this.store.checksum(last)));
    this.ending = { tick, outcome, digest: digest >>> 0 };
  }

  private release(checkpoint: Checkpoint<Input>): void {
    this.store.release(checkpoint.snapshot);
    checkpoint.snapshot = undefined;
  }
}

function copyInto<Item>(target: Item[], source: readonly Item[]): void {
  for (let i = 0; i < source.length; i++) target[i] = source[i];
}
