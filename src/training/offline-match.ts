import { HitconfirmError, show } from '../base/error.js';
import { within } from '../context/input-delay.js';
import { checkedSpeed, invalid, type MatchOptions } from '../context/options.js';
import { Command } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import { matchArguments } from '../match/create-match.js';
import { reportStatus } from '../match/flow-events.js';
import { LiveMatch } from '../match/live-match.js';
import { LocalPlayers } from '../match/local-players.js';
import type { InputSources, MatchStatus } from '../match/match.js';
import type { TickLoop } from '../match/tick-loop.js';
import type { PlayedMatch } from '../record/record-writer.js';
import type { EffectHandler } from '../rollback/effects.js';
import type { Flow } from '../rollback/flow.js';
import { checkGame, type Game, playerRange, type Setup } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { Start } from '../session/start-agreement.js';
import type { Transport } from '../transport/transport.js';
import type { LocalMatch, SavedPosition } from './local-match.js';
import { comingPauser, type Position, pendingCommands, positionOf, setupDifferences } from './position.js';
import { RecentEffects } from './recent-effects.js';

export const OFFLINE: Transport = { id: 'local', send: (): void => {}, listen: (): (() => void) => (): void => {} };

/** Starts an offline match, by default of two local players. It has the same input delay, so it feels like online. */
export function createLocalMatch<Input, State, Types extends GameTypes = GameTypes>(
  options: MatchOptions<NoInfer<Types>> & { readonly game: Game<Input, State, Types> },
): LocalMatch<Input, State, Types> {
  // The options of an online match will do as well.
  const { game, transport, peers, ...rest } = options as typeof options & { transport?: unknown; peers?: unknown };
  checkGame(game);
  if (rest.rejoin) throw invalid('rejoin is for online matches');
  const seats = Array.from({ length: within(playerRange(game), 2) }, () => ({}));
  return new OfflineMatch(game, { ...rest, localPlayers: rest.localPlayers ?? seats });
}

const OUTLAST_A_STEP: readonly number[] = [Command.forfeit, Command.end];

interface Save<Input> extends Position<Input> {
  readonly setup: Setup;
  readonly snapshot: unknown;
}

/**
 * A load and a step both begin the input streams anew, as a resync does, and ticks count on. So a recording follows them
 * with the key records that it has already.
 */
export class OfflineMatch<Input, State> extends LiveMatch<Input, State> implements LocalMatch<Input, State> {
  readonly #saves: WeakMap<SavedPosition, Save<Input>> = new WeakMap();
  /** The snapshots that the game must be told to free. */
  readonly #disposables: unknown[] = [];
  readonly #recentEffects: RecentEffects = new RecentEffects();
  #sources: InputSources<Input> = () => ({});
  #speed: number = 1;

  constructor(game: Game<Input, State>, options: MatchOptions, takenOver?: PlayedMatch<Input, State>) {
    super(game, matchArguments(OFFLINE, [OFFLINE.id], options), takenOver);
    this.observe({
      began: (): void => this.#setPace(),
      close: (): void => {
        for (const snapshot of this.#disposables.splice(0)) game.dispose?.(snapshot);
      },
    });
  }

  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    this.#speed = checkedSpeed(speed);
    this.#setPace();
  }

  /** A step pauses even before the first update. */
  override get status(): MatchStatus {
    const status = super.status;
    return status === 'notStarted' && this.played?.simulation.confirmedFlow.pausedBy !== undefined ? 'paused' : status;
  }

  override update(now: number, input?: InputSources<Input>): number {
    this.#sources = input ?? this.#sources;
    return super.update(now, input);
  }

  override onEffect<Data, Handle>(
    kind: string,
    handler: EffectHandler<Data, Handle> | EffectHandler<Data, Handle>['play'],
  ): () => void {
    const remove = super.onEffect(kind, this.#recentEffects.following(handler as EffectHandler));
    return (): void => {
      remove();
      this.#recentEffects.forget(handler as EffectHandler);
    };
  }

  save(): SavedPosition {
    const loop = this.#loopFor('save');
    if (loop.over) throw new HitconfirmError('not-playing', 'A match that has ended cannot be saved');
    // Never released, so the pool never hands it out again.
    const snapshot = loop.simulation.store.save();
    if (this.game.dispose) this.#disposables.push(snapshot);
    const saved = Object.freeze({ frame: this.frame });
    this.#saves.set(saved, { ...positionOf(loop), setup: loop.info.setup, snapshot });
    return saved;
  }

  load(saved: SavedPosition): void {
    const loop = this.#loopFor('load');
    const save = this.#saves.get(saved);
    if (!save) throw invalid(`load takes what save() of this same match gave, and this is ${show(saved)}`);
    const [difference] = setupDifferences(loop.info.setup, save.setup);
    if (difference)
      throw new HitconfirmError('mismatch', `A rematch has changed the setup since the save: ${difference}`);
    const { simulation } = loop;
    const { frame, status } = this;
    const pausedBy = comingPauser(loop);
    this.#exclusively((): void => {
      // First, so that a state that cannot be recorded changes nothing.
      const bytes = this.#isRecorded ? simulation.store.serialize(save.snapshot) : undefined;
      simulation.store.load(save.snapshot);
      const changed = this.#runPauseHook(save, pausedBy);
      this.#goOn(save, withPause(save.moment.flow, pausedBy, this.tick), changed ?? bytes);
      this.events.later(() => this.#recentEffects.cancel(frame, saved.frame));
      // The game hears of a hold each time, since it may have to answer with `ready`.
      if (this.status !== status || status === 'waiting')
        reportStatus(this.events.emit, this.tick, simulation.confirmedFlow);
    });
  }

  step(input: InputSources<Input> = this.#sources): void {
    // Like a command, since a key press can always race with the end.
    if (this.phase.name !== 'playing') return;
    const loop = this.#loopFor('step');
    const { simulation, localPlayers } = loop;
    const codec = codecOf(this.game.input);
    this.#exclusively((): void => {
      const inputs = localPlayers.inputs.map((_, i) => [codec.pack(localPlayers.read(input, i), Command.none)]);
      const position = positionOf(loop);
      const { flow } = position.moment;
      const wasPaused = flow.pausedBy !== undefined;
      const pausedBy = flow.pausedBy ?? comingPauser(loop) ?? 0;
      const commands = pendingCommands(loop);
      // As in `load`, a state that cannot be recorded is found before anything changes.
      if (!wasPaused && this.#isRecorded && this.game.onPause) simulation.serializeConfirmed();
      const bytes = this.#runPauseHook(position, pausedBy);
      if (!wasPaused) this.events.emit('paused', { tick: this.tick, player: pausedBy });
      const plays = !flow.held || position.isReady;
      if (plays) this.#playFrame({ ...position, delayed: inputs }, bytes);
      if (simulation.over) return;
      const after = { ...positionOf(this.#loop), delayed: position.delayed };
      this.#goOn(after, withPause(after.moment.flow, pausedBy, this.tick), plays ? undefined : bytes);
      for (const each of this.#loop.localPlayers.inputs) {
        for (const command of commands[each.player]) if (OUTLAST_A_STEP.includes(command)) each.command(command);
      }
    });
  }

  get #loop(): TickLoop<Input, State> {
    return this.played as TickLoop<Input, State>;
  }

  get #isRecorded(): boolean {
    return [...this.observers].some(({ isRecording }) => isRecording);
  }

  #loopFor(call: string): TickLoop<Input, State> {
    if (this.inbox.holding && !this.closed)
      throw new HitconfirmError('reentrant', `${call} was called from inside the game or its input source`);
    const problem = this.closed ? 'is closed' : this.phase.name === 'halted' ? 'is in a resync' : 'has not begun';
    if (this.played && !this.closed && this.phase.name !== 'halted') return this.played;
    throw new HitconfirmError('not-playing', `Cannot ${call} a match that ${problem}`);
  }

  #setPace(): void {
    if (this.played) this.played.pacer.speed = this.#speed;
  }

  /** Keeps the game from calling back in, as `update` does. */
  #exclusively(work: () => void): void {
    this.inbox.hold();
    try {
      work();
    } finally {
      this.leave();
    }
  }

  /** After an error in the game its state is unknown. */
  #orClose(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Tells the game if the pause is not as in its state. Returns the changed state, if a recording needs it. */
  #runPauseHook({ moment }: Position<Input>, pausedBy: number | undefined): Uint8Array | undefined {
    const { game } = this;
    const { simulation } = this.#loop;
    const pauses = pausedBy !== undefined;
    if (pauses === (moment.flow.pausedBy !== undefined) || !(pauses ? game.onPause : game.onResume)) return undefined;
    this.#orClose(() => simulation.runPauseHook(moment.frame, pausedBy));
    return this.#isRecorded ? simulation.serializeConfirmed() : undefined;
  }

  /** Lifts the pause for one tick, and any hold, which the players must be ready for. */
  #playFrame(position: Position<Input>, bytes: Uint8Array | undefined): void {
    const { simulation } = this.#loop;
    const { flow } = position.moment;
    const released = flow.held && { held: false, holdsEnded: flow.holdsEnded + 1, ready: 0 };
    const isReady = position.isReady && !flow.held;
    this.#goOn({ ...position, isReady }, { ...flow, ...released, pausedBy: undefined }, bytes);
    this.#orClose(() => simulation.advance());
    this.tally.second.ticks++;
    simulation.effects.settle(simulation.tick, simulation.confirmed, this.queueEffect);
    if (simulation.over) this.lifecycle.update(undefined, false);
    this.updateObservers();
  }

  /** Plays on from a position whose state is in place, in a new loop. `bytes` is that state, if it has changed. */
  #goOn({ moment, delayed, isReady }: Position<Input>, flow: Flow, bytes: Uint8Array | undefined): void {
    const { game, phase } = this;
    const loop = this.#loop;
    const { simulation } = loop;
    const { inputs } = loop.localPlayers;
    const [ranges, delays] = [inputs.map(({ range }) => range), inputs.map(({ delay }) => delay)];
    const localPlayers = new LocalPlayers(game, simulation, 0, ranges, delays);
    const { tick, checksum } = simulation.confirmedMoment();
    const origin = { moment: { ...moment, tick, checksum, flow }, state: bytes };
    simulation.jumpTo(origin.moment, undefined);
    simulation.origin = origin;
    const codec = codecOf(game.input);
    for (const [player, queue] of simulation.queues.entries())
      for (const { data } of delayed[player]) queue.add(codec.pack(data, Command.none));
    if (isReady) localPlayers.ready();
    this.lifecycle.begin(phase.session, this.#startAfter(loop), loop, localPlayers);
    this.updateObservers();
  }

  /** The next tick stays due when it was, within one period. After the end this takes a new number, and the place of any rematch. */
  #startAfter({ number, msToNextTick, period }: TickLoop<Input, State>): Start {
    const { name, session } = this.phase;
    const { now } = this.clock;
    const at = now + Math.min(msToNextTick * this.#speed, period);
    if (name === 'playing') return { number, delays: [], readies: [], at };
    this.cancelRematch();
    session.start.agree();
    return { ...(session.start.poll(0) as Start), at: now + period };
  }
}

function withPause(flow: Flow, pausedBy: number | undefined, tick: number): Flow {
  return { ...flow, pausedBy, pausedAt: tick };
}
