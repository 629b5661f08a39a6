import type { ServerParts } from './attachment.js';

/** Runs a chore by the clock while the store is there, never twice at a time. Returns what stops it. */
export function every(ms: number, parts: ServerParts, chore: () => Promise<unknown>): () => void {
  let isRunning = false;
  const timer = setInterval(async (): Promise<void> => {
    if (isRunning || !parts.store.available) return;
    isRunning = true;
    await chore().catch((error: unknown): void => reportFailure(parts, error));
    isRunning = false;
  }, ms).unref();
  return (): void => clearInterval(timer);
}

/** Logs what is the server's own fault. An outage is logged once, by the connection to Redis. */
export function reportFailure({ store, logger }: ServerParts, err: unknown): void {
  if (store.available) logger.error({ err }, 'A request failed');
}
