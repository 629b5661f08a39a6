import { deserialize, serialize } from 'node:v8';
import type { Verdict } from '../../src/wire/ranked.js';
import type { MatchStore } from './match-store.js';
import type { RankedReport } from './referee.js';

/** Who plays a match. The lists are in the order of the players. */
export interface Pairing {
  readonly id: string;
  /** The room's key in the store. */
  readonly room: string;
  readonly users: [string, string];
  /** Of the seats' tokens, so that a login works when the seat is gone. */
  readonly proofs: [string, string];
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
  /** Whether the players may learn the verdict. */
  readonly announced?: boolean;
}

/** Returns what is to be stored: its argument to change nothing, or undefined for no match. It may be called again. */
type Edit = (stored: Registration | undefined) => Registration | undefined;

/** The matches of all processes, by room. Each change is atomic, which is what gives a match one owner and one verdict. */
export class Registry {
  readonly #store: MatchStore;

  constructor(store: MatchStore) {
    this.#store = store;
  }

  get available(): boolean {
    return this.#store.available;
  }

  async read(room: string): Promise<Registration | undefined> {
    return fromText(await this.#store.read(room));
  }

  /** Resolves to what is stored afterwards. */
  async edit(room: string, edit: Edit): Promise<Registration | undefined> {
    for (;;) {
      const before = await this.#store.read(room);
      const stored = fromText(before);
      const edited = edit(stored);
      if (edited && edited === stored) return stored;
      // Not JSON, since a report holds bytes, and whatever the game's state is made of.
      const after = edited ? serialize(edited).toString('base64') : null;
      if (await this.#store.swap(room, before, after, edited?.dueAt ?? 0)) return edited;
    }
  }

  due(): Promise<string[]> {
    return this.#store.due(Date.now());
  }
}

function fromText(text: string | null): Registration | undefined {
  return text === null ? undefined : deserialize(Buffer.from(text, 'base64'));
}
