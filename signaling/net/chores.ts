import type { ServerParts } from './attachment.js';

type Parts = Pick<ServerParts, 'store' | 'logger'>;

/** Runs a chore by the clock while the store is there, never twice at a time. Returns what stops it. */
export function every(ms: number, parts: Parts, chore: () => Promise<unknown>, failure?: string): () => void {
  let isRunning = false;
  const timer = setInterval(async (): Promise<void> => {
    if (isRunning || !parts.store.available) return;
    isRunning = true;
    await chore().catch((error: unknown): void => reportFailure(parts, error, failure));
    isRunning = false;
  }, ms).unref();
  return (): void => clearInterval(timer);
}

/** Logs what is the server's own fault. An outage is logged once, by the connection to Redis. */
export function reportFailure({ store, logger }: Parts, err: unknown, failure: string = 'A request failed'): void {
  if (store.available) logger.error({ err }, failure);
}
