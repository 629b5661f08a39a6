import { type Entry, encodeControl } from './control.js';

/** Entries kept of another peer's log, for those who lack them. Our own are kept until all have them. */
const KEPT: number = 1024;
const IN_FLIGHT: number = 64;
const RESEND_MS: number = 1000;
const RECEIPT_MS: number = 100;

interface Log {
  /** The index of the next entry. The last of `entries` is the one before it. */
  end: number;
  readonly entries: Uint8Array[];
}

/** How much one peer has of one log. */
interface Cursor {
  acknowledged: number;
  sent: number;
  sentAt: number;
}

/**
 * Control messages as one numbered log per peer. Numbering makes them survive a link that is made anew, lets a third
 * peer forward them, and lets the survivors agree on how much a lost peer had said.
 */
export class ControlLog {
  readonly #ids: readonly string[];
  readonly #self: number;
  readonly #session: number;
  readonly #send: (to: number, bytes: Uint8Array) => void;
  /** A mask of the peers for whom entries are kept. */
  readonly #readers: () => number;
  readonly #logs: readonly Log[];
  readonly #cursors: readonly (readonly Cursor[])[];
  readonly #receiptAt: number[];
  #receiptsDue: number = 0;

  constructor(
    ids: readonly string[],
    self: number,
    session: number,
    send: (to: number, bytes: Uint8Array) => void,
    readers: () => number,
  ) {
    this.#ids = ids;
    this.#self = self;
    this.#session = session;
    this.#send = send;
    this.#readers = readers;
    this.#logs = ids.map(() => ({ end: 0, entries: [] }));
    this.#cursors = ids.map(() => ids.map(() => ({ acknowledged: 0, sent: 0, sentAt: 0 })));
    this.#receiptAt = ids.map(() => Number.NEGATIVE_INFINITY);
  }

  get ends(): number[] {
    return this.#logs.map((log) => log.end);
  }

  endOf(origin: number): number {
    return this.#logs[origin].end;
  }

  /** Returns the message as it will be sent. */
  publish(entry: Entry): Uint8Array {
    const bytes = encodeControl({
      session: this.#session,
      origin: this.#ids[this.#self],
      index: this.endOf(this.#self),
      entry,
    });
    this.#keep(this.#self, bytes);
    return bytes;
  }

  /** Adds the next entry of a peer's log. */
  append(origin: number, bytes: Uint8Array): void {
    this.#keep(origin, new Uint8Array(bytes));
    this.#receiptsDue = -1;
  }

  /** For a peer that sent something again, and so has missed our receipt. */
  remind(peer: number): void {
    this.#receiptsDue |= 1 << peer;
  }

  /** Takes a peer's receipt, and forgets what all readers now hold. */
  acknowledge(peer: number, holds: readonly number[]): void {
    this.#logs.forEach((log, origin) => {
      const cursor = this.#cursors[peer][origin];
      // A peer may hold more of a third peer's log than we do, but not of ours.
      const held = Math.min(holds[origin] ?? 0, origin === this.#self ? log.end : Number.POSITIVE_INFINITY);
      cursor.acknowledged = Math.max(cursor.acknowledged, held);
      this.#trim(origin);
    });
  }

  /** The entries of our own log that some reader may lack. */
  unacknowledged(): readonly Uint8Array[] {
    this.#trim(this.#self);
    return this.#logs[this.#self].entries;
  }

  /** Sends again all that the peer has not acknowledged of the logs in the mask `origins`. */
  rewind(peer: number, origins: number): void {
    this.#cursors[peer].forEach((cursor, origin) => {
      if ((origins >> origin) & 1) cursor.sent = 0;
    });
  }

  /** Whether `flush` may have something to do. */
  owes(to: number, origins: number): boolean {
    for (let origin = 0; origin < this.#logs.length; origin++) {
      if ((origins >> origin) & 1 && this.#cursors[to][origin].acknowledged < this.#logs[origin].end) return true;
    }
    return ((this.#receiptsDue >> to) & 1) === 1;
  }

  /** Sends what is due of the logs in the mask `origins`, and our receipt. */
  flush(to: number, origins: number, now: number, mayResend: boolean, limit: number = IN_FLIGHT): void {
    this.#logs.forEach(({ end, entries }, origin) => {
      if (!((origins >> origin) & 1) || origin === to) return;
      const cursor = this.#cursors[to][origin];
      if (mayResend && now - cursor.sentAt > RESEND_MS) cursor.sent = 0;
      const first = Math.max(cursor.acknowledged, end - entries.length);
      for (cursor.sent = Math.max(cursor.sent, first); cursor.sent < Math.min(end, first + limit); cursor.sent++) {
        // Timed from the oldest entry in flight, so that a steady trickle of new ones cannot put off a resend.
        if (cursor.sent === first) cursor.sentAt = now;
        this.#send(to, entries[entries.length - end + cursor.sent]);
      }
    });
    if (!((this.#receiptsDue >> to) & 1) || now - this.#receiptAt[to] < RECEIPT_MS) return;
    this.#receiptsDue &= ~(1 << to);
    this.#receiptAt[to] = now;
    this.#send(to, encodeControl({ session: this.#session, holds: this.ends }));
  }

  #trim(origin: number): void {
    const { end, entries } = this.#logs[origin];
    const readers = this.#readers();
    const cursors = this.#cursors.filter((_, peer) => (readers >> peer) & 1 && peer !== this.#self && peer !== origin);
    const lacked = end - Math.min(...cursors.map((byOrigin) => byOrigin[origin].acknowledged));
    entries.splice(0, entries.length - Math.max(0, lacked));
  }

  #keep(origin: number, bytes: Uint8Array): void {
    const log = this.#logs[origin];
    log.end++;
    if (log.entries.push(bytes) > KEPT && origin !== this.#self) log.entries.shift();
  }
}
