import { isWhole } from '../base/error.js';
import type { Courier, Parcel } from '../protocol/courier.js';
import type { Game } from '../rollback/game.js';
import { type Chronicle, keyOf } from './journal.js';
import { encodeRecord, type MatchRecord } from './records.js';

/** How many spectators one peer feeds. The rest are sent on to those. */
const MOST_FED: number = 2;
export const HEARTBEAT_MS: number = 500;
export const SILENCE_MS: number = 3000;
/** How often a snapshot is kept for those who come late. */
const KEY_EVERY_TICKS: number = 300;
const PARCEL_BYTES: number = 8000;
/** A bound for when no snapshots come, because this peer's own simulation stands still. */
const MOST_ENTRIES: number = 40_000;

interface Entry {
  /** The match, and the tick from which this entry carries it on. */
  readonly id: number;
  readonly tick: number;
  readonly bytes: Uint8Array;
  readonly at: number;
}

/** A place to begin watching: these records, and then the stream from `position`. */
interface Door {
  readonly records: readonly Uint8Array[];
  readonly position: number;
  readonly at: number;
}

interface Watcher {
  position: number | undefined;
  heardAt: number;
  sentAt: number;
}

/** The spectators that one peer feeds. Nothing that they do reaches the match, and they take bounded memory. */
export class Audience {
  private readonly courier: Courier;
  private readonly delay: number;
  private readonly watchers: Map<string, Watcher> = new Map();
  private readonly entries: Entry[] = [];
  /** The position of the first entry in the whole stream. */
  private first: number = 0;
  private doors: Door[] = [];
  private readonly starts: Map<number, Uint8Array> = new Map();
  private id: number = 0;
  private lastDoor: { readonly id: number; readonly tick: number } = { id: -1, tick: 0 };
  private redirects: number = 0;

  constructor(courier: Courier, delay: number) {
    this.courier = courier;
    this.delay = delay;
  }

  add(record: MatchRecord, now: number): void {
    const bytes = encodeRecord(record);
    const position = this.first + this.entries.length;
    if (record.type === 'start') {
      this.id = record.id;
      this.starts.set(record.id, bytes);
      if (this.starts.size > 4) this.starts.delete(this.starts.keys().next().value as number);
      this.doors.push({ records: [], position, at: now });
    }
    this.entries.push({ id: this.id, tick: record.type === 'start' ? 0 : record.tick, bytes, at: now });
  }

  /** Now and then keeps this peer's confirmed state, for those who come late. */
  keepDoor<Input, State>(
    game: Game<Input, State>,
    { opening: { id }, simulation }: Chronicle<Input, State>,
    now: number,
  ): void {
    const tick = simulation.confirmed;
    if (simulation.over || tick < (this.lastDoor.id === id ? this.lastDoor.tick : 0) + KEY_EVERY_TICKS) return;
    const start = this.starts.get(id);
    const position = this.positionOf(id, tick);
    this.lastDoor = { id, tick };
    if (start && position !== undefined)
      this.doors.push({ records: [start, encodeRecord(keyOf(game, simulation))], position, at: now });
  }

  /** Takes a parcel from anyone. */
  receive(from: string, { type, id, tick }: Parcel, now: number): void {
    const watcher = this.watchers.get(from);
    if (type === 'here' && watcher) watcher.heardAt = now;
    if (type === 'leave') this.dismiss(from);
    // Asking again and again must not make us send a snapshot each time.
    if (type !== 'watch' || (watcher && now - watcher.heardAt < SILENCE_MS / 2)) return;
    if (!watcher && this.watchers.size === MOST_FED) {
      const others = [...this.watchers.keys()];
      // In turns, so that the tree stays shallow.
      this.courier.reply(from, { type: 'full', others: this.redirects++ % 2 ? others.reverse() : others });
      return;
    }
    this.courier.forget(from);
    const position = isWhole(id, 0, 2 ** 32) && isWhole(tick, 0, 2 ** 31) ? this.positionOf(id, tick) : undefined;
    this.watchers.set(from, { position, heardAt: now, sentAt: Number.NEGATIVE_INFINITY });
  }

  dismiss(peer: string): void {
    if (this.watchers.delete(peer)) this.courier.forget(peer);
  }

  sendDue(now: number): void {
    const released = now - this.delay;
    // Two doors stay, so that a spectator who moves here finds the ticks that it lacks.
    while (this.doors.length > 2 && this.doors[2].at <= released) this.doors.shift();
    const unneeded = Math.max((this.doors[0]?.position ?? this.first) - this.first, this.entries.length - MOST_ENTRIES);
    if (unneeded > 0) {
      this.entries.splice(0, unneeded);
      this.first += unneeded;
      this.doors = this.doors.filter((door) => door.position >= this.first);
    }
    for (const [id, watcher] of this.watchers) {
      if (now - watcher.heardAt > SILENCE_MS || (watcher.position ?? this.first) < this.first) this.dismiss(id);
      else if (!this.courier.waiting(id)) this.feed(id, watcher, released, now, PARCEL_BYTES);
    }
  }

  /** Hands over the rest. A broadcast delay still holds, unless the match is `over`. */
  close(now: number, over: boolean): void {
    for (const [id, watcher] of this.watchers) {
      this.feed(id, watcher, over ? now : now - this.delay, now, Number.POSITIVE_INFINITY);
      this.courier.send(id, { type: 'gone' });
    }
    this.courier.sendDue(true);
    this.watchers.clear();
  }

  private feed(id: string, watcher: Watcher, released: number, now: number, most: number): void {
    const records: Uint8Array[] = [];
    if (watcher.position === undefined) {
      const door = this.doors.filter(({ at }) => at <= released).at(-1);
      records.push(...(door?.records ?? []));
      watcher.position = door?.position;
    }
    for (let size = 0; watcher.position !== undefined && size < most; watcher.position++) {
      const entry = this.entries[watcher.position - this.first];
      if (!entry || entry.at > released) break;
      records.push(entry.bytes);
      size += entry.bytes.length;
    }
    if (!records.length && now - watcher.sentAt < HEARTBEAT_MS) return;
    watcher.sentAt = now;
    this.courier.send(id, { type: 'records', records });
  }

  /** The last entry of that match that begins at or before the tick. The receiver skips what it has. */
  private positionOf(id: number, tick: number): number | undefined {
    for (let i = this.entries.length - 1; i >= 0; i--) {
      // Before the tick, so that nothing is skipped where several entries share one.
      if (this.entries[i].id === id && (this.entries[i].tick < tick || this.entries[i].bytes === this.starts.get(id)))
        return this.first + i;
    }
    return undefined;
  }
}
