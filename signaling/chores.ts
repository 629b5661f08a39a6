import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Lobby, LobbyParts } from './lobby.js';
import { findParties } from './matchmaker.js';
import { Refusal } from './refusal.js';

const MATCHING_MS: number = 250;
const BATCH: number = 64;

/** Starts what a process does by the clock, and returns what stops it. */
export function startChores(lobby: Lobby, { store, limits, metrics }: LobbyParts): () => void {
  /** Renews the seats of this process's clients, which also frees those that were held long enough. */
  async function tendRooms(): Promise<void> {
    const rooms = new Map<string, string[]>();
    for (const { name, room } of lobby.sockets.open.values()) {
      if (room) rooms.set(room.key, [...(rooms.get(room.key) ?? []), name]);
    }
    await inBatches([...rooms], ([key, names]): Promise<void> => {
      return lobby.rooms.edit(key, (editor): void => editor.vouchFor(names));
    });
    metrics.rooms.set(await store.sweep());
  }

  async function matchQueue(): Promise<void> {
    if (lobby.queued.size === 0) return;
    const parties = findParties(await store.tickets(MATCHING_MS * 0.8), Date.now());
    await inBatches(parties, (party): Promise<boolean> => lobby.rooms.seatParty(party));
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
    if (!(error instanceof Refusal)) lobby.report(error);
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
    setInterval((): unknown => setImmediate((): void => lobby.sockets.beat()), limits.heartbeatMs).unref(),
    every(limits.heartbeatMs, tendRooms),
    every(MATCHING_MS, matchQueue),
  ];
  return (): void => {
    stopped = true;
    for (const timer of timers) clearInterval(timer);
  };
}
