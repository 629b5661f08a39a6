import { checkOption, HitconfirmError, wholeOption } from '../base/error.js';

/** How far a wait has come. Later versions may add stages. */
export type Progress = 'signaling' | 'reconnecting' | 'waiting' | 'connecting' | 'relayed' | 'ready';

export interface WaitOptions {
  /** Milliseconds until it gives up, or `Infinity`. */
  readonly timeout?: number;
  /** Gives up the wait. It has no effect afterwards. */
  readonly signal?: AbortSignal;
  /** Called when the wait moves to another stage. */
  readonly onProgress?: (stage: Progress) => void;
}

export const WAIT_OPTIONS: readonly string[] = ['timeout', 'signal', 'onProgress'];
export const SERVER_TIMEOUT_MS: number = 10_000;

export interface Wait {
  readonly signal: AbortSignal;
  abort(reason: unknown): void;
  report(stage: Progress): void;
}

/**
 * Runs one wait under a signal of its own, which aborts with the error `aborted` or `timeout`, or with whatever
 * `onProgress` throws. No timer, and no listener on the user's signal, stays afterwards.
 */
export async function cancellable<T>(
  what: string,
  defaultTimeout: number,
  { signal, timeout = defaultTimeout, onProgress }: WaitOptions,
  run: (wait: Wait) => Promise<T>,
): Promise<T> {
  if (timeout !== Infinity) wholeOption('timeout', timeout, 1, 2 ** 31 - 1);
  checkOption('signal', signal, 'an AbortSignal', !signal || !!signal.addEventListener);
  checkOption('onProgress', onProgress, 'a function', !onProgress || typeof onProgress === 'function');
  const controller = new AbortController();
  const abort = (reason: unknown): void => controller.abort(reason);
  const cancel = (): void =>
    abort(new HitconfirmError('aborted', `The wait for ${what} was aborted`, { cause: signal?.reason }));
  const expire = (): void => abort(new HitconfirmError('timeout', `Gave up waiting for ${what} after ${timeout} ms`));
  let reached: Progress | undefined;
  const report = (stage: Progress): void => {
    if (stage === reached) return;
    reached = stage;
    try {
      onProgress?.(stage);
    } catch (error) {
      abort(error);
    }
  };
  if (signal?.aborted) cancel();
  controller.signal.throwIfAborted();
  signal?.addEventListener('abort', cancel);
  const timer = timeout === Infinity ? undefined : setTimeout(expire, timeout);
  try {
    return await run({ signal: controller.signal, abort, report });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

/** For work that cannot be stopped, such as an import. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve: (value: T) => void, reject: (error: unknown) => void): void => {
    work.then(resolve, reject);
    signal.throwIfAborted();
    signal.addEventListener('abort', (): void => reject(signal.reason));
  });
}
