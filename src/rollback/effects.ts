export interface Effect<Data = unknown> {
  /** The name that the game gave to `frame.emit`. */
  readonly kind: string;
  /** What tells it from other effects of its kind, if the game gave one. */
  readonly key: string | number | undefined;
  /** What the game emitted with it, such as a position. */
  readonly data: Data;
  /** The frame that emitted it. A rollback may move it by up to two. */
  readonly frame: number;
  /** How many frames ago that was. Skip this far into a sound or an animation. */
  readonly late: number;
}

/** Give `confirm` alone for what must never be shown wrongly, such as a KO. */
export interface EffectHandler<Data = unknown, Handle = unknown> {
  /** Called at once and only once, possibly on a guess. What it returns is handed to `confirm` or `cancel`. */
  play?(effect: Effect<Data>): Handle;
  /** It really happened. */
  confirm?(effect: Effect<Data>, handle: Handle): void;
  /** It was played on a wrong guess. */
  cancel?(effect: Effect<Data>, handle: Handle): void;
}

export type EffectStage = keyof EffectHandler;

export interface TrackedEffect {
  readonly kind: string;
  readonly key: string | number | undefined;
  data: unknown;
  frame: number;
  tick: number;
  played: boolean;
  /** A rollback undid it, and the resimulation has not emitted it again yet. */
  orphaned: boolean;
}

/** The kind of the effects that `asEffect` makes. Their data is the function to call. */
export const CALL: string = '\0call';
const SHIFT_TOLERANCE: number = 2;

/** Gives effects an identity across rollbacks, so that each plays once and is then confirmed or cancelled. */
export class EffectTracker {
  readonly #open: TrackedEffect[] = [];

  emit(kind: string, key: TrackedEffect['key'], data: unknown, tick: number, frame: number): void {
    let same: TrackedEffect | undefined;
    for (const effect of this.#open) {
      if (!effect.orphaned || effect.kind !== kind || effect.key !== key) continue;
      // The earliest, not the nearest: when a run of hits shifts, each then keeps its own sound.
      if (Math.abs(effect.frame - frame) <= SHIFT_TOLERANCE && (!same || effect.frame < same.frame)) same = effect;
    }
    // Moved to the end, so that effects are confirmed in the order in which they really happened.
    if (same) this.#open.splice(this.#open.indexOf(same), 1);
    const effect = { kind, key, data, tick, frame, played: same?.played ?? false, orphaned: false };
    this.#open.push(same ? Object.assign(same, effect) : effect);
  }

  rewind(tick: number): void {
    for (const effect of this.#open) if (effect.tick >= tick) effect.orphaned = true;
  }

  /** For a simulation that another replaces: what it has played on a guess will never be confirmed. */
  abandon(report: (stage: EffectStage, effect: TrackedEffect) => void): void {
    this.rewind(0);
    this.settle(Number.POSITIVE_INFINITY, 0, report);
  }

  /** Reports what has changed, now that `tick` ticks are simulated and `confirmed` of them are final. */
  settle(tick: number, confirmed: number, report: (stage: EffectStage, effect: TrackedEffect) => void): void {
    const open = this.#open;
    if (!open.length) return;
    let kept = 0;
    for (const effect of open) {
      if (effect.orphaned) {
        // It may yet come again on a tick that has not been simulated.
        if (effect.played && tick <= effect.tick + SHIFT_TOLERANCE) open[kept++] = effect;
        else if (effect.played) report('cancel', effect);
        continue;
      }
      if (!effect.played) report('play', effect);
      effect.played = true;
      if (effect.tick < confirmed) report('confirm', effect);
      else open[kept++] = effect;
    }
    open.length = kept;
  }
}
