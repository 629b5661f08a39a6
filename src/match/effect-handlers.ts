import { checkFunction, invalid } from '../base/error.js';
import { callEach, Listeners } from '../context/events.js';
import { CALL, type Effect, type EffectHandler, type EffectStage, type TrackedEffect } from '../rollback/effects.js';

/** The game's effect handlers, and what each of them returned from `play`. */
export class EffectHandlers {
  readonly listeners: Listeners<EffectHandler> = new Listeners();
  /** Of the effects that have been played, and neither confirmed nor cancelled. */
  readonly #handles: Map<TrackedEffect, Map<EffectHandler, unknown>> = new Map();
  /** Once the match is closed, how many ticks really happened. */
  #finalTicks: number = 0;

  add(kind: string, handler: EffectHandler | undefined): () => void {
    const stages = (['play', 'confirm', 'cancel'] as const).filter((stage) => handler?.[stage] !== undefined);
    if (!handler || !stages.length)
      throw invalid('onEffect needs a function, or an object with play, confirm or cancel');
    for (const stage of stages) checkFunction(`An effect's ${stage}`, handler[stage]);
    return this.listeners.add(kind, handler);
  }

  /** Settles all that is still playing. What was played on ticks before `confirmed` really happened. */
  settleAll(confirmed: number, frames: number): void {
    this.#finalTicks = confirmed;
    callEach([...this.#handles.keys()], (effect) => this.call(this.#lastStageOf(effect), effect, frames));
  }

  /** `frames` is how many have been simulated. */
  call(stage: EffectStage, tracked: TrackedEffect, frames: number): void {
    const { kind, key, data, frame } = tracked;
    if (kind === CALL && stage === 'play') (data as () => void)();
    const effect: Effect = { kind, key, data, frame, late: Math.max(0, frames - 1 - frame) };
    const handles = this.#handles.get(tracked) ?? new Map();
    if (stage === 'play') this.#handles.set(tracked, handles);
    else this.#handles.delete(tracked);
    callEach(this.listeners.of(kind), (handler) => {
      if (stage === 'play') {
        handles.set(handler, handler.play?.(effect));
        // A `play` that closes the match returns only after all else has been settled.
        if (handler.play && !this.#handles.has(tracked))
          handler[this.#lastStageOf(tracked)]?.(effect, handles.get(handler));
      } else if (handles.has(handler) || !handler.play) {
        // A handler that was added late, or whose `play` threw, has nothing to follow up.
        handler[stage]?.(effect, handles.get(handler));
      }
    });
  }

  #lastStageOf({ orphaned, tick }: TrackedEffect): 'confirm' | 'cancel' {
    return !orphaned && tick < this.#finalTicks ? 'confirm' : 'cancel';
  }
}
