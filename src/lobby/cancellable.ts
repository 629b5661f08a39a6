import { HitconfirmError } from '../base/error.js';

/**
 * Runs one wait under a controller of its own, which the user's signal also aborts, with the error `aborted`.
 * No listener stays on the user's signal afterwards.
 */
export async function cancellable<T>(
  what: string,
  signal: AbortSignal | undefined,
  wait: (controller: AbortController) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const abort = (): void =>
    controller.abort(new HitconfirmError('aborted', `${what} was aborted`, { cause: signal?.reason }));
  if (signal?.aborted) abort();
  controller.signal.throwIfAborted();
  signal?.addEventListener('abort', abort);
  try {
    return await wait(controller);
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}
