import { isWhole, show } from '../base/error.js';
import { CALL, type EffectTracker } from './effects.js';
import type { Frame } from './game.js';
import { invalidGame } from './game.js';

/** A tick is simulated for the first time, again after a wrong guess, or again only to get from a snapshot to that. */
export type Run = 'new' | 'corrected' | 'unchanged';

/** The `frame` argument of `step`. One object serves every frame. Its methods are bound, so it can be destructured. */
export class FrameContext<Input> implements Frame<Input> {
  number: number = 0;
  /** -1 during `init`, so that no rollback takes its effects back. */
  tick: number = -1;
  run: Run = 'new';
  goneMask: number = 0;
  awayMask: number = 0;
  /** The inputs of this frame and of the last one that was played, which after a pause is not the last tick. */
  readonly inputs: Input[];
  readonly before: Input[];
  /** What `step` asked for. */
  ending: { readonly winners: readonly number[]; readonly reason: string } | undefined;
  holding: boolean = false;
  delayMayChange: boolean = false;
  private readonly neutral: Input;
  private readonly effects: EffectTracker;

  constructor(players: number, neutral: Input, effects: EffectTracker) {
    this.inputs = new Array(players).fill(neutral);
    this.before = new Array(players).fill(neutral);
    this.neutral = neutral;
    this.effects = effects;
  }

  get resimulating(): boolean {
    return this.run !== 'new';
  }

  readonly pressed = (player: number, field: keyof Input): boolean =>
    this.isSet(this.inputs, player, field) && !this.isSet(this.before, player, field);

  readonly released = (player: number, field: keyof Input): boolean =>
    !this.isSet(this.inputs, player, field) && this.isSet(this.before, player, field);

  readonly gone = (player: number): boolean => ((this.goneMask >> player) & 1) === 1;

  readonly away = (player: number): boolean => ((this.awayMask >> player) & 1) === 1;

  readonly emit = (kind: string, effect?: { key?: string | number | null; data?: unknown }): void => {
    const key = effect?.key ?? undefined;
    if (typeof key === 'object') throw invalidGame(`An effect's key must be a string or a number, not ${show(key)}`);
    if (this.run !== 'unchanged') this.effects.emit(kind, key, effect?.data, this.tick, this.number);
  };

  readonly end = (winners: readonly number[], reason: string = 'finished'): void => {
    if (!Array.isArray(winners) || !winners.every((player) => isWhole(player, 0, this.inputs.length - 1))) {
      throw invalidGame('frame.end takes a list of the winning players, such as [0], or [] for a draw');
    }
    if (typeof reason !== 'string') throw invalidGame(`frame.end's reason must be a string, not ${show(reason)}`);
    this.ending ??= { winners, reason };
  };

  readonly hold = (): void => {
    this.holding = true;
  };

  readonly allowDelayChange = (): void => {
    this.delayMayChange = true;
  };

  moveTo(tick: number, frame: number, run: Run): void {
    this.tick = tick;
    this.number = frame;
    this.run = run;
    this.delayMayChange = false;
  }

  /** For `asEffect`. */
  callOnce(key: string, call: () => void): void {
    this.emit(CALL, { key, data: call });
  }

  private isSet(inputs: readonly Input[], player: number, field: keyof Input): boolean {
    const value = inputs[player]?.[field];
    if (value === undefined) throw invalidGame(`There is no input field ${show(field)} of player ${show(player)}`);
    return value instanceof Uint8Array ? value.length > 0 : value !== this.neutral[field];
  }
}
