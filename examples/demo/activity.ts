import { element, setText } from '../shared/page.js';
import type { Place } from './address.js';
import { explain } from './failures.js';
import { showScreen } from './screens.js';

/** One thing that the page does: the menu, a match, a replay. It cleans up when `signal` aborts. */
export type Activity = (signal: AbortSignal, place: Place) => void | Promise<void>;

let current: AbortController | undefined;

/** Ends what the page is doing, and starts the next thing. */
export function begin(activity: Activity, place: Place = {}): void {
  current?.abort();
  current = new AbortController();
  const { signal } = current;
  setText('#where', '');
  element('#leave').hidden = false;
  showScreen(undefined);
  new Promise<void>((resolve) => resolve(activity(signal, place))).catch((error: unknown): void => {
    if (!signal.aborted) begin(() => showScreen(explain(error)));
  });
}

export function onEnd(signal: AbortSignal, cleanUp: () => void): void {
  if (signal.aborted) cleanUp();
  else signal.addEventListener('abort', cleanUp);
}

/** For a part of an activity, which may end sooner than the whole. */
export function partOf(signal: AbortSignal): AbortController {
  const part = new AbortController();
  if (signal.aborted) part.abort();
  signal.addEventListener('abort', (): void => part.abort(), { signal: part.signal });
  return part;
}
