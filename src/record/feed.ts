import { HitconfirmError } from '../base/error.js';
import type { BulkChannel } from '../protocol/bulk-channel.js';
import type { BulkMessage, BulkMessageOf } from '../protocol/bulk-messages.js';
import type { Game } from '../rollback/game.js';
import { agreeUpTo, type Departures, departuresAfter, NO_DEPARTURES } from './departures.js';
import { historyOf, type Route } from './history.js';
import type { PlayedMatch } from './record-writer.js';
import { encodeRecord, type MatchRecord } from './records.js';

export const HEARTBEAT_MS: number = 500;
export const SILENCE_MS: number = 3000;
/** How many spectators one peer feeds. The rest are sent on to those. */
const MOST_FED: number = 2;
const SNAPSHOT_EVERY_TICKS: number = 300;
const MESSAGE_BYTES: number = 8000;
/** A bound for when no snapshots come, or a spectator reads slowly. */
const MOST_ENTRIES: number = 40_000;

type Records = BulkMessageOf<'records'>;
/** Whether more is to come: the match has yet to start, is on, is held back by a broadcast delay, or is over. */
export type Outlook = Records['outlook'];
/** A player has gone silent, and the match stands still for at most `timeLeft` milliseconds. */
export type Interruption = Extract<Notice, { silent: string }>;
/** The state cannot travel, so a newcomer is sent the inputs up to the tick `past`, if there are any that lead there. */
export type Detour = Exclude<Notice, Interruption>;
/** What a stream holds beside records. */
export type Notice = Exclude<Records['records'][number], Uint8Array>;

interface Entry {
  /** The match, and the tick from which this entry carries it on. */
  readonly id: number;
  readonly tick: number;
  readonly item: Uint8Array | Notice;
  readonly at: number;
}

/** A place to begin watching: these records, and then the stream from `position`. */
interface StartingPoint {
  readonly records: readonly Entry['item'][];
  readonly position: number;
  readonly at: number;
}

interface Watcher {
  readonly subscription: number;
  readonly since: number;
  position: number | undefined;
  serial: number;
  heardAt: number;
  sentAt: number;
}

/** Whether a match of these `players` is the one that a spectator has `chosen`, if it has chosen any. */
export function isChosen(players: readonly string[], chosen: readonly string[] = []): boolean {
  return chosen.every((id) => players.includes(id));
}

/** What a spectator must be told of a route to the `tick`, before its records. */
export function detoursOn(route: Route | HitconfirmError, tick: number): Detour[] {
  if (route instanceof HitconfirmError) return [{ obstacle: route.message, past: undefined }];
  return route.obstacle === undefined ? [] : [{ obstacle: route.obstacle, past: tick }];
}

/** The spectators that one peer feeds. Nothing that they do reaches the match, and they take bounded memory. */
export class Feed {
  readonly #bulk: BulkChannel;
  readonly #delay: number;
  readonly #watchers: Map<string, Watcher> = new Map();
  readonly #entries: Entry[] = [];
  /** The position of the first entry in the whole stream. */
  #first: number = 0;
  #startingPoints: StartingPoint[] = [];
  /** The last few matches, by id. */
  readonly #matches: Map<number, { readonly start: Uint8Array; departures: Departures }> = new Map();
  #head: { readonly id: number; readonly tick: number } = { id: -1, tick: 0 };
  #lastSnapshot: { readonly id: number; readonly tick: number } = this.#head;
  #redirects: number = 0;

  constructor(bulk: BulkChannel, delay: number) {
    this.#bulk = bulk;
    this.#delay = delay;
  }

  /** How many spectators are fed, and how many entries are kept. */
  get size(): { watchers: number; entries: number } {
    return { watchers: this.#watchers.size, entries: this.#entries.length };
  }

  add(record: MatchRecord | Notice, now: number): void {
    if (!('type' in record)) {
      this.#entries.push({ ...this.#head, item: record, at: now });
      return;
    }
    const item = encodeRecord(record);
    if (record.type === 'start') {
      this.#matches.set(record.id, { start: item, departures: NO_DEPARTURES });
      if (this.#matches.size > 4) this.#matches.delete(this.#matches.keys().next().value as number);
      // Any before it of the same match are of a history that was given up.
      if (record.id === this.#head.id) this.#lastSnapshot = { id: -1, tick: 0 };
      this.#startingPoints.push({ records: [], position: this.#first + this.#entries.length, at: now });
    }
    const place = record.type === 'start' ? { id: record.id, tick: 0 } : { id: this.#head.id, tick: record.tick };
    const match = this.#matches.get(place.id);
    if (match) match.departures = departuresAfter(match.departures, record, this.#head.tick);
    this.#entries.push({ ...place, item, at: now });
    this.#head = record.type === 'ticks' ? { ...place, tick: record.end } : place;
  }

  /** Now and then keeps a way to this peer's confirmed state, for those who come late. */
  keepStartingPoint<Input, State>(game: Game<Input, State>, played: PlayedMatch<Input, State>, now: number): void {
    const { simulation } = played;
    const { id } = played.info;
    const tick = simulation.confirmed;
    const last = this.#lastSnapshot.id === id ? this.#lastSnapshot.tick : 0;
    if (simulation.over || tick < last + SNAPSHOT_EVERY_TICKS) return;
    const start = this.#matches.get(id)?.start;
    const position = this.#positionOf(id, tick);
    this.#lastSnapshot = { id, tick };
    if (!start || position === undefined) return;
    const route = historyOf(game, played).route('routine');
    const records = [start, ...detoursOn(route, tick), ...('records' in route ? route.records : [])];
    this.#startingPoints.push({ records, position, at: now });
  }

  /** Takes a message from anyone. */
  receive(from: string, message: BulkMessage, now: number): void {
    if (message.type === 'leave') this.dismiss(from);
    if (message.type !== 'watch') return;
    const { subscription, from: place } = message;
    const ours = place && this.#matches.get(place.id)?.departures;
    const watcher = this.#watchers.get(from);
    // Asking again and again must not make us send a snapshot each time.
    if (watcher && (watcher.subscription === subscription || now - watcher.since < SILENCE_MS / 2))
      watcher.heardAt = now;
    else if (!watcher && this.#watchers.size === MOST_FED) {
      const others = [...this.#watchers.keys()];
      // In turns, so that the tree stays shallow.
      this.#bulk.reply(from, { type: 'full', others: this.#redirects++ % 2 ? others.reverse() : others });
    } else if (ours && !agreeUpTo(Math.min(place.tick, this.#reached(place.id)), ours, place.departures)) {
      this.#bulk.reply(from, { type: 'other-side' });
    } else {
      const position = place && this.#positionOf(place.id, place.tick);
      this.#bulk.cancel(from);
      this.#watchers.set(from, { subscription, since: now, position, serial: 0, heardAt: now, sentAt: -Infinity });
    }
  }

  dismiss(peer: string): void {
    if (this.#watchers.delete(peer)) this.#bulk.cancel(peer);
  }

  sendDue(now: number, outlook: Outlook): void {
    this.#forgetOld(now - this.#delay);
    for (const [id, watcher] of this.#watchers) {
      if (now - watcher.heardAt > SILENCE_MS || (watcher.position ?? this.#first) < this.#first) this.dismiss(id);
      else if (!this.#bulk.isSending(id)) this.#feed(id, watcher, now - this.#delay, now, outlook);
    }
  }

  /** Hands over the rest. A broadcast delay still holds, unless the match is `over`. */
  close(now: number, over: boolean): void {
    for (const [id, watcher] of this.#watchers) {
      while (this.#feed(id, watcher, over ? now : now - this.#delay, now, 'over'));
      this.#bulk.send(id, { type: 'gone' });
    }
    this.#bulk.sendDue(true);
    this.#watchers.clear();
  }

  #reached(id: number): number {
    return id === this.#head.id ? this.#head.tick : Number.POSITIVE_INFINITY;
  }

  #forgetOld(released: number): void {
    // Two stay, so that a spectator who moves here finds the ticks that it lacks.
    while (this.#startingPoints.length > 2 && this.#startingPoints[2].at <= released) this.#startingPoints.shift();
    let needed = this.#startingPoints[0]?.position ?? this.#first;
    // A large snapshot takes a while to arrive, and its reader needs all that has come since.
    for (const { position } of this.#watchers.values()) needed = Math.min(needed, position ?? needed);
    const unneeded = Math.max(needed - this.#first, this.#entries.length - MOST_ENTRIES);
    if (unneeded <= 0) return;
    this.#entries.splice(0, unneeded);
    this.#first += unneeded;
    this.#startingPoints = this.#startingPoints.filter(({ position }) => position >= this.#first);
  }

  /** Returns whether there was anything to send. */
  #feed(id: string, watcher: Watcher, released: number, now: number, outlook: Outlook): boolean {
    const point =
      watcher.position === undefined ? this.#startingPoints.filter(({ at }) => at <= released).at(-1) : undefined;
    const records: Entry['item'][] = [...(point?.records ?? [])];
    watcher.position ??= point?.position;
    for (let size = 0; watcher.position !== undefined && size < MESSAGE_BYTES; watcher.position++) {
      const { item, at } = this.#entries[watcher.position - this.#first] ?? { at: Infinity };
      if (at > released) break;
      records.push(
        'silent' in item ? { ...item, timeLeft: Math.max(0, Math.round(item.timeLeft - (released - at))) } : item,
      );
      size += 'length' in item ? item.length : 0;
    }
    if (!records.length && now - watcher.sentAt < HEARTBEAT_MS) return false;
    const isDelayed = (this.#entries.at(-1)?.at ?? released) > released;
    const { subscription } = watcher;
    watcher.sentAt = now;
    this.#bulk.send(id, {
      type: 'records',
      subscription,
      serial: watcher.serial++,
      outlook: isDelayed ? 'delayed' : outlook,
      records,
    });
    return records.length > 0;
  }

  /** The last entry of that match that begins before the tick. The receiver skips what it has. */
  #positionOf(id: number, tick: number): number | undefined {
    for (let i = this.#entries.length - 1; i >= 0; i--) {
      const entry = this.#entries[i];
      // Before the tick, so that nothing is skipped where several entries share one.
      if (entry.id === id && (entry.tick < tick || entry.item === this.#matches.get(id)?.start)) return this.#first + i;
    }
    return undefined;
  }
}
