import type { ServerParts } from '../net/attachment.js';
import { readRoom } from '../rooms/rooms.js';
import type { Pairing, Registration, Registry } from './registry.js';
import { type RankedReport, verdictOf, voidReport } from './report.js';

/** For how long a player can still fetch the verdict. */
const KEEP_MS: number = 5 * 60_000;
const NOBODY: string = '';

/** The matches that this process owns. It must renew their leases, or another process takes them over. */
export class Leases {
  readonly #registry: Registry;
  readonly #parts: ServerParts;
  readonly #leaseMs: number;
  /** By room. A Redis that has restarted empty gets them back from here. */
  readonly #held: Map<string, Registration> = new Map();
  #noTakeoverUntil: number = 0;

  constructor(registry: Registry, parts: ServerParts, leaseMs: number) {
    this.#registry = registry;
    this.#parts = parts;
    this.#leaseMs = leaseMs;
  }

  /** Whether Redis has been away so lately that the owners may not have renewed or restored their matches. */
  get isRecovering(): boolean {
    return Date.now() < this.#noTakeoverUntil;
  }

  noteOutage(): void {
    this.#noTakeoverUntil = Date.now() + this.#leaseMs;
  }

  /** Resolves to the room's match, which is another if that came first. */
  async create(pairing: Pairing): Promise<Registration> {
    const created = { pairing, ...this.#lease() };
    const stored = await this.#registry.edit(pairing.room, (found): Registration => found ?? created);
    if (stored === created) this.#held.set(pairing.room, created);
    return stored as Registration;
  }

  /** Resolves to the matches that this process has lost to another. */
  async renewAll(): Promise<Pairing[]> {
    const pairings = [...this.#held.values()].map(({ pairing }): Pairing => pairing);
    const kept = await Promise.all(pairings.map(({ room }): Promise<boolean> => this.#change(room, {})));
    return pairings.filter((_, at): boolean => !kept[at]);
  }

  holds(room: string): boolean {
    return this.#held.has(room);
  }

  /** False if another process has taken the match over, and so has given the verdict. */
  settle(room: string, report: RankedReport): Promise<boolean> {
    return this.#change(room, { verdict: verdictOf(report), report });
  }

  async announce(room: string): Promise<void> {
    await this.#change(room, { announced: true });
  }

  /** The report needs no more tries. */
  async finish(room: string): Promise<void> {
    await this.#change(room, { owner: NOBODY, dueAt: Date.now() + KEEP_MS, report: undefined, announced: true });
  }

  /** Leaves the report to any other process. */
  async release(room: string): Promise<void> {
    await this.#change(room, { owner: NOBODY, dueAt: 0, announced: true });
  }

  /** Takes over the matches whose lease has run out, and forgets old ones. `adopt` is told if the verdict is new. */
  async sweep(adopt: (pairing: Pairing, report: RankedReport, isNew: boolean) => void): Promise<void> {
    const sweepOne = async (room: string): Promise<void> => {
      // A match is kept for as long as its room, which could otherwise hold a second one.
      const hasRoom = (await readRoom(this.#parts.store, room)) !== undefined;
      let taken: Registration | undefined;
      let isNew = false;
      const stored = await this.#registry.edit(room, (found): Registration | undefined => {
        if (!found || found.dueAt > Date.now() || this.#held.has(room)) return found;
        if (found.verdict && !found.report) return hasRoom ? { ...found, dueAt: Date.now() + KEEP_MS } : undefined;
        if (this.isRecovering && found.owner !== NOBODY) return found;
        const report = found.report ?? voidReport(found.pairing, 'server-lost');
        isNew = !found.report;
        taken = { ...found, ...this.#lease(), verdict: verdictOf(report), report };
        return taken;
      });
      if (!taken?.report || stored !== taken) return;
      this.#held.set(room, taken);
      adopt(taken.pairing, taken.report, isNew);
    };
    await Promise.all((await this.#registry.due()).map(sweepOne));
  }

  /** False if the match was not this process's to change. */
  async #change(room: string, change: Partial<Registration>): Promise<boolean> {
    const { process } = this.#parts.bus;
    let changed: Registration | undefined;
    await this.#registry.edit(room, (found): Registration | undefined => {
      const held = this.#held.get(room);
      const current = found ?? held;
      changed = held && current?.owner === process ? { ...current, ...this.#lease(), ...change } : undefined;
      return changed ?? found;
    });
    if (changed?.owner === process && this.#held.has(room)) this.#held.set(room, changed);
    else this.#held.delete(room);
    return changed !== undefined;
  }

  #lease(): Pick<Registration, 'owner' | 'dueAt'> {
    return { owner: this.#parts.bus.process, dueAt: Date.now() + this.#leaseMs };
  }
}
