import { callEach } from '../context/events.js';
import type { Effect, EffectHandler } from '../rollback/effects.js';

/** An effect that is older than this many frames is taken to be over. */
const LONGEST_EFFECT: number = 600;

interface Played {
  readonly handler: EffectHandler;
  readonly effect: Effect;
  readonly handle: unknown;
}

/**
 * Offline every effect is confirmed at once, so the simulation has none to cancel at a load. This remembers them for
 * the handlers that have no `confirm`. Any other has been told that the effect is final.
 */
export class RecentEffects {
  #played: Played[] = [];

  /** The handler to register in place of the game's. */
  following(handler: EffectHandler): EffectHandler {
    if (typeof handler?.play !== 'function' || typeof handler.cancel !== 'function' || handler.confirm !== undefined)
      return handler;
    return {
      play: (effect): unknown => handler.play?.(effect),
      confirm: (effect, handle): void => {
        const played = this.#played;
        while (played.length && played[0].effect.frame < effect.frame - LONGEST_EFFECT) played.shift();
        played.push({ handler, effect, handle });
      },
    };
  }

  forget(handler: EffectHandler): void {
    this.#played = this.#played.filter((played) => played.handler !== handler);
  }

  /** For a load that goes `from` one frame `to` another. A jump forwards leaves all of them behind. */
  cancel(from: number, to: number): void {
    const played = this.#played.filter(({ effect }) => effect.frame >= from - LONGEST_EFFECT);
    const stays = ({ effect }: Played): boolean => effect.frame < to && to <= from;
    this.#played = played.filter(stays);
    callEach(
      played.filter((each) => !stays(each)),
      ({ handler, effect, handle }) => handler.cancel?.(effect, handle),
    );
  }
}
