import { setImmediate as nextTurn } from 'node:timers/promises';
import { Refusal } from '../../src/wire/refusal.js';
import { findGroups } from './matchmaker.js';
import type { HandlerParts, RequestHandler } from './request-handler.js';

const MATCHING_MS: number = 250;
const BATCH: number = 64;

/** Starts what a process does by the clock, and returns what stops it. */
export function startChores(handler: RequestHandler, { store, limits, metrics }: HandlerParts): () => void {
  /** Renews the seats of this process's clients, which also frees those that were held long enough. */
  async function tendRooms(): Promise<void> {
    const rooms = new Map<string, string[]>();
    for (const { name, room } of handler.sockets.open.values()) {
      if (room) rooms.set(room.key, [...(rooms.get(room.key) ?? []), name]);
    }
    await inBatches([...rooms], ([key, names]): Promise<void> => {
      return handler.rooms.edit(key, (editor): void => editor.vouchFor(names));
    });
    metrics.rooms.set(await store.sweep());
  }

  async function matchQueue(): Promise<void> {
    if (handler.queued.size === 0) return;
    const groups = findGroups(await store.tickets(MATCHING_MS * 0.8), Date.now());
    await inBatches(groups, (group): Promise<boolean> => handler.rooms.seatGroup(group));
  }

  /** Sockets are read between batches. */
  async function inBatches<Item>(items: Item[], run: (item: Item) => Promise<unknown>): Promise<void> {
    for (let at = 0; at < items.length && !stopped; at += BATCH) {
      await Promise.all(items.slice(at, at + BATCH).map((item): Promise<unknown> => run(item).catch(report)));
      await nextTurn();
    }
  }

  /** A refusal, such as a full store, leaves the work for the next round. */
  function report(error: unknown): void {
    if (!(error instanceof Refusal)) handler.report(error);
  }

  function every(ms: number, chore: () => Promise<void>): NodeJS.Timeout {
    let running = false;
    return setInterval(async (): Promise<void> => {
      if (running || !store.available) return;
      running = true;
      await chore().catch(report);
      running = false;
    }, ms).unref();
  }

  let stopped = false;
  const timers = [
    // After the sockets have been read, so that a stall of this process does not look like silence.
    setInterval((): unknown => setImmediate((): void => handler.sockets.beat()), limits.heartbeatMs).unref(),
    every(limits.heartbeatMs, tendRooms),
    every(MATCHING_MS, matchQueue),
  ];
  return (): void => {
    stopped = true;
    for (const timer of timers) clearInterval(timer);
  };
}
