import { deserialize, serialize } from 'node:v8';
import type { Verdict } from '../../src/wire/ranked.js';
import type { ServerParts } from '../net/attachment.js';
import { digest } from '../net/secrets.js';
import { readRoom } from '../rooms/rooms.js';
import { type RankedReport, verdictOf, voidReport } from './report.js';

/** Who plays a match. The lists are in the order of the players. */
export interface Pairing {
  readonly id: string;
  /** The room's key in the store. */
  readonly room: string;
  readonly users: [string, string];
  /** Of the seats' tokens, so that a login works when the seat is gone. */
  readonly proofs: [string, string];
}

/** A secret of one player's that names its match, and unlike its token may stand in a URL. */
export function ticketOf({ room, proofs }: Pairing, player: number): string {
  return `${room}~${digest(`ticket ${proofs[player]}`)}`;
}

/** A match is running, then has a verdict and a report, and then only the verdict. */
export interface Registration {
  readonly pairing: Pairing;
  /** The process that referees it, or delivers its report. */
  readonly owner: string;
  /** When the owner's lease runs out or, once the report is delivered, when the match may be forgotten. */
  readonly dueAt: number;
  readonly verdict?: Verdict;
  readonly report?: RankedReport;
  /** From when the players may learn the verdict. */
  readonly announceAt?: number;
}

/** Players are told after the first try of `onResult`, so that a ladder then shows their result. No later than this. */
export const ANNOUNCE_MS: number = 2000;
/** For how long a player can still fetch the verdict. */
const KEEP_MS: number = 5 * 60_000;
/** How often the registry is looked at when nothing is known to be due, in case news of a match was lost. */
const IDLE_MS: number = 60_000;
const TABLE: string = 'ranked';
/** An index, and the channel that tells of each new time in it. */
const DUE: string = 'ranked-due';
const MOST_DUE: number = 256;
const NOBODY: string = '';

/**
 * The matches of all processes, by room. Each change is atomic, which gives a match one owner and one verdict. The owner
 * must renew its lease, or another process takes the match over.
 */
export class Registry {
  /** This process's own. A Redis that has restarted empty gets them back from here. */
  readonly held: Map<string, Registration> = new Map();
  readonly #parts: ServerParts;
  readonly #leaseMs: number;
  #noTakeoverUntil: number = 0;
  #sweepAt: number = 0;

  constructor(parts: ServerParts, leaseMs: number) {
    this.#parts = parts;
    this.#leaseMs = leaseMs;
  }

  open(): Promise<void> {
    return this.#parts.bus.subscribe(DUE, (dueAt: number): void => this.#sweepBy(dueAt));
  }

  /** Whether Redis has been away so lately that the owners may not have renewed or restored their matches. */
  get isRecovering(): boolean {
    return Date.now() < this.#noTakeoverUntil;
  }

  noteOutage(): void {
    this.#noTakeoverUntil = Date.now() + this.#leaseMs;
    this.#sweepAt = 0;
  }

  async read(room: string): Promise<Registration | undefined> {
    return fromText(await this.#parts.store.read(TABLE, room));
  }

  /** Resolves to the room's match, which is another if that came first. */
  async create(pairing: Pairing): Promise<Registration | undefined> {
    const [stored, isOurs] = await this.#edit(pairing.room, (found) => found ?? { pairing, ...this.#lease() });
    if (stored && isOurs) this.held.set(pairing.room, stored);
    return stored;
  }

  /** Renews the lease. False if another process has taken the match over, and so has given the verdict. */
  async change(room: string, change: Partial<Registration> = {}): Promise<boolean> {
    const { process } = this.#parts.bus;
    const [stored, isOurs] = await this.#edit(room, (found): Registration | undefined => {
      const current = this.held.has(room) ? (found ?? this.held.get(room)) : undefined;
      return current?.owner === process ? { ...current, ...this.#lease(), ...change } : found;
    });
    if (stored && isOurs && change.owner !== NOBODY && this.held.has(room)) this.held.set(room, stored);
    else this.held.delete(room);
    return isOurs;
  }

  /** A report that is not delivered is left to any other process. */
  release(room: string, isDelivered: boolean): Promise<boolean> {
    const rest = isDelivered ? { dueAt: Date.now() + KEEP_MS, report: undefined } : { dueAt: 0 };
    return this.change(room, { owner: NOBODY, announceAt: 0, ...rest });
  }

  /** Takes over the matches whose lease has run out, and forgets old ones. `adopt` is told if the verdict is new. */
  async sweep(adopt: (room: string, report: RankedReport, isNew: boolean) => void): Promise<void> {
    const { store } = this.#parts;
    if (Date.now() < this.#sweepAt) return;
    const sweepOne = async (room: string): Promise<void> => {
      // A match is kept for as long as its room, which could otherwise hold a second one.
      const hasRoom = (await readRoom(store, room)) !== undefined;
      let isNew = false;
      const [stored, isOurs] = await this.#edit(room, (found): Registration | undefined => {
        if (!found || found.dueAt > Date.now() || this.held.has(room)) return found;
        if (found.verdict && !found.report) return hasRoom ? { ...found, dueAt: Date.now() + KEEP_MS } : undefined;
        if (this.isRecovering && found.owner !== NOBODY) return found;
        isNew = !found.report;
        return { ...found, ...this.#lease(), ...(isNew && settled(voidReport(found.pairing, 'server-lost'))) };
      });
      if (!isOurs || !stored?.report) return;
      this.held.set(room, stored);
      adopt(room, stored.report, isNew);
    };
    await Promise.all((await store.range(TABLE, DUE, -1, Date.now(), MOST_DUE)).map(([room]) => sweepOne(room)));
    this.#sweepAt = Date.now() + IDLE_MS;
    for (const [, , dueAt] of await store.range(TABLE, DUE, -1, this.#sweepAt, 1)) this.#sweepBy(dueAt);
  }

  #sweepBy(time: number): void {
    this.#sweepAt = Math.min(this.#sweepAt, time);
  }

  /** `edit` returns what is to be stored, or its argument to change nothing. It may be called again. */
  async #edit(
    room: string,
    edit: (found: Registration | undefined) => Registration | undefined,
  ): Promise<[stored: Registration | undefined, isChanged: boolean]> {
    const { store } = this.#parts;
    for (;;) {
      const before = await store.read(TABLE, room);
      const found = fromText(before);
      const edited = edit(found);
      if (edited && edited === found) return [found, false];
      // Not JSON, since a report holds bytes, and whatever the game's state is made of.
      const after = edited ? serialize(edited).toString('base64') : null;
      // It never expires, since a report must outlast any time for which no process runs.
      const change = { table: TABLE, key: room, before, after, scores: { [DUE]: edited?.dueAt ?? null } };
      if ((await store.commit([change], edited && [[DUE, edited.dueAt]])) === 'done') return [edited, !!edited];
    }
  }

  #lease(): Pick<Registration, 'owner' | 'dueAt'> {
    return { owner: this.#parts.bus.process, dueAt: Date.now() + this.#leaseMs };
  }
}

export function settled(report: RankedReport): Partial<Registration> {
  return { verdict: verdictOf(report), report, announceAt: Date.now() + ANNOUNCE_MS };
}

function fromText(text: string | null): Registration | undefined {
  return text === null ? undefined : deserialize(Buffer.from(text, 'base64'));
}
