import { HitconfirmError, invalid, show } from '../base/error.js';
import { within } from '../context/input-delay.js';
import { checkedSpeed, type MatchOptions } from '../context/options.js';
import { Command } from '../input/codec.js';
import { codecOf } from '../input/schema.js';
import { matchArguments } from '../match/create-match.js';
import { reportStatus } from '../match/flow-events.js';
import { LiveMatch } from '../match/live-match.js';
import type { InputSources, MatchStatus } from '../match/match.js';
import { type Position, Rewinder } from '../match/rewinder.js';
import { differences } from '../protocol/handshake.js';
import type { PlayedMatch } from '../record/record-writer.js';
import type { EffectHandler } from '../rollback/effects.js';
import type { Flow } from '../rollback/flow.js';
import { checkGame, type Game, playerRange } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { Transport } from '../transport/transport.js';
import type { LocalMatch, SavedPosition } from './local-match.js';
import { PausedTaps } from './paused-taps.js';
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
  readonly snapshot: unknown;
}

/** A match with no other peers, and the rules of training: what a load and a step keep, and what the game hears. */
export class OfflineMatch<Input, State> extends LiveMatch<Input, State> implements LocalMatch<Input, State> {
  readonly pausedTaps: PausedTaps = new PausedTaps(this.game.input.fields);
  readonly #rewinder: Rewinder<Input, State> = new Rewinder(this);
  readonly #saves: WeakMap<SavedPosition, Save<Input>> = new WeakMap();
  /** The snapshots that the game must be told to free. */
  readonly #disposables: unknown[] = [];
  readonly #recentEffects: RecentEffects = new RecentEffects();
  #sources: InputSources<Input> = () => ({});

  constructor(game: Game<Input, State>, options: MatchOptions, takenOver?: PlayedMatch<Input, State>) {
    super(game, matchArguments(OFFLINE, [OFFLINE.id], options), takenOver);
    this.observe({
      began: (): void => this.pausedTaps.clear(),
      close: (): void => {
        for (const snapshot of this.#disposables.splice(0)) game.dispose?.(snapshot);
      },
    });
  }

  get speed(): number {
    return this.#rewinder.speed;
  }

  set speed(speed: number) {
    this.#rewinder.setSpeed(checkedSpeed(speed));
  }

  /** A step pauses even before the first update. */
  override get status(): MatchStatus {
    const status = super.status;
    return status === 'notStarted' && this.#rewinder.isPaused ? 'paused' : status;
  }

  override update(now: number, input?: InputSources<Input>): number {
    this.#sources = input ?? this.#sources;
    const wait = super.update(now, input);
    const { pausedAt } = this.#rewinder;
    if (pausedAt === undefined) this.pausedTaps.clear();
    else this.pausedTaps.collect(this.#rewinder.inputs, pausedAt);
    return wait;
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
    return this.#rewinder.direct('save', (position): SavedPosition => {
      if (position.isOver) throw new HitconfirmError('not-playing', 'A match that has ended cannot be saved');
      const snapshot = this.#rewinder.save();
      if (this.game.dispose) this.#disposables.push(snapshot);
      const saved = Object.freeze({ frame: this.frame });
      this.#saves.set(saved, { ...position, commands: [], snapshot });
      return saved;
    });
  }

  load(saved: SavedPosition): void {
    const rewinder = this.#rewinder;
    rewinder.direct('load', (present): void => {
      const save = this.#saves.get(saved);
      if (!save) throw invalid(`load takes what save() of this same match gave, and this is ${show(saved)}`);
      // A game may keep parts of its setup outside its snapshots. Every rematch has a new seed, so that is left out.
      const [difference] = differences({ ...present.setup, seed: 0 }, { ...save.setup, seed: 0 });
      if (difference)
        throw new HitconfirmError('mismatch', `A rematch has changed the setup since the save: ${difference}`);
      const { frame, status } = this;
      const pausedBy = comingPauser(present);
      rewinder.load(save.snapshot);
      rewinder.tellOfPause(save.moment, pausedBy);
      const next = withFlow(save, { pausedBy, pausedAt: this.tick });
      rewinder.goOn(next);
      this.pausedTaps.restart(rewinder.inputs);
      this.events.later(() => this.#recentEffects.cancel(frame, saved.frame));
      // The game hears of a hold each time, since it may have to answer with `ready`.
      if (this.status !== status || status === 'waiting') reportStatus(this.events.emit, this.tick, next.moment.flow);
    });
  }

  step(input: InputSources<Input> = this.#sources): void {
    const rewinder = this.#rewinder;
    // Like a command, since a key press can always race with the end.
    if (!rewinder.isPlaying) return;
    rewinder.direct('step', (before): void => {
      const taps = this.pausedTaps;
      const codec = codecOf(this.game.input);
      const inputs = taps.spend(() =>
        rewinder.read(input).map(({ data }, player) => codec.pack(taps.addTo(player, data), Command.none)),
      );
      const { flow } = before.moment;
      const pausedBy = flow.pausedBy ?? comingPauser(before) ?? 0;
      rewinder.tellOfPause(before.moment, pausedBy);
      if (flow.pausedBy === undefined) this.events.emit('paused', { tick: this.tick, player: pausedBy });
      // The pause is lifted for one tick, and so is a hold, which the players must be ready for.
      if (!flow.held || before.isReady) {
        const released = flow.held && { held: false, holdsEnded: flow.holdsEnded + 1, ready: 0 };
        const lifted = withFlow(before, { ...released, pausedBy: undefined });
        const delayed = inputs.map((each) => [each]);
        rewinder.goOn({ ...lifted, delayed, commands: [], isReady: before.isReady && !flow.held });
        rewinder.playTick();
      }
      const after = withFlow(rewinder.position, { pausedBy, pausedAt: this.tick });
      const commands = before.commands.map((given) => given.filter((command) => OUTLAST_A_STEP.includes(command)));
      if (!after.isOver) rewinder.goOn({ ...after, delayed: before.delayed, commands });
      const played = inputs.map(({ data }) => data);
      taps.restart(rewinder.inputs, played);
    });
  }
}

function withFlow<Input>(position: Position<Input>, changes: Partial<Flow>): Position<Input> {
  const { moment } = position;
  return { ...position, moment: { ...moment, flow: { ...moment.flow, ...changes } } };
}

/** Who will have paused once the commands that wait have taken effect. */
function comingPauser<Input>({ moment, commands, isOver }: Position<Input>): number | undefined {
  if (isOver) return undefined;
  let { pausedBy } = moment.flow;
  for (let ahead = 0; commands.some(({ length }) => ahead < length); ahead++) {
    for (const [player, given] of commands.entries()) {
      if (given[ahead] === Command.pause) pausedBy ??= player;
      if (given[ahead] === Command.resume) pausedBy = undefined;
    }
  }
  return pausedBy;
}
