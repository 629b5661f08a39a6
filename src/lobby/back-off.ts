import type { HitconfirmError } from '../base/error.js';

const FIRST_PAUSE_MS: number = 250;
export const LONGEST_PAUSE_MS: number = 5000;
const PASSING: readonly string[] = [
  'signaling-lost',
  'signaling-unreachable',
  'server-unavailable',
  'server-full',
  'too-many-connections',
  'too-many-attempts',
  'rate-limited',
  'auth-failed',
  'timeout',
];

/** Whether the same request may succeed later. */
export function isPassing(error: unknown): boolean {
  return PASSING.includes((error as HitconfirmError)?.code);
}

/** Waits longer after each failure, and by a random part, so that a restarted server is not met by everyone at once. */
export function backOff(failures: number, signal: AbortSignal): Promise<void> {
  return sleep(Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2), signal);
}

export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve: () => void, reject: (error: unknown) => void): void => {
    signal.throwIfAborted();
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      if (signal.aborted) reject(signal.reason);
      else resolve();
    };
    const timer = setTimeout(wake, ms);
    signal.addEventListener('abort', wake);
  });
}
