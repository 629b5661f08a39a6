interface Updatable {
  update(now: number, input?: never): number;
}

interface Timed {
  readonly listeners: Set<(milliseconds: number) => void>;
  unwrap(): void;
}

/** One wrapper for each match, so that overlays may be removed in any order. */
const timed: WeakMap<Updatable, Timed> = new WeakMap();

/** Tells how long each `update` took, since the match itself reads no clock. Returns the function that stops it. */
export function timeUpdates(match: Updatable, listener: (milliseconds: number) => void): () => void {
  const { listeners, unwrap } = timed.get(match) ?? wrap(match);
  listeners.add(listener);
  return (): void => {
    if (listeners.delete(listener) && !listeners.size) unwrap();
  };
}

function wrap(match: Updatable): Timed {
  const listeners: Timed['listeners'] = new Set();
  const { update } = match;
  const wasOwn = Object.hasOwn(match, 'update');
  const wrapper: Updatable['update'] = (now, input): number => {
    const start = performance.now();
    const wait = update.call(match, now, input);
    const took = performance.now() - start;
    for (const listener of listeners) listener(took);
    return wait;
  };
  const unwrap = (): void => {
    timed.delete(match);
    // Somebody else's wrapper around ours must stay.
    if (match.update !== wrapper) return;
    if (wasOwn) match.update = update;
    else Reflect.deleteProperty(match, 'update');
  };
  match.update = wrapper;
  timed.set(match, { listeners, unwrap });
  return { listeners, unwrap };
}
