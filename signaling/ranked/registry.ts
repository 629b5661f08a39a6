import { deserialize, serialize } from 'node:v8';
import type { Verdict } from '../../src/wire/ranked.js';
import { digest } from '../net/secrets.js';
import type { Store } from '../net/store.js';
import type { RankedReport } from './report.js';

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
  /** Whether the players may learn the verdict. */
  readonly announced?: boolean;
}

/** Returns what is to be stored: its argument to change nothing, or undefined for no match. It may be called again. */
type Edit = (stored: Registration | undefined) => Registration | undefined;

const TABLE: string = 'ranked';
const DUE: string = 'ranked-due';
const MOST_DUE: number = 256;

/** The matches of all processes, by room. Each change is atomic, which is what gives a match one owner and one verdict. */
export class Registry {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async read(room: string): Promise<Registration | undefined> {
    return fromText(await this.#store.read(TABLE, room));
  }

  /** Resolves to what is stored afterwards. */
  async edit(room: string, edit: Edit): Promise<Registration | undefined> {
    for (;;) {
      const before = await this.#store.read(TABLE, room);
      const stored = fromText(before);
      const edited = edit(stored);
      if (edited && edited === stored) return stored;
      // Not JSON, since a report holds bytes, and whatever the game's state is made of.
      const after = edited ? serialize(edited).toString('base64') : null;
      // It never expires, since a report must outlast any time for which no process runs.
      const change = { table: TABLE, key: room, before, after, scores: { [DUE]: edited?.dueAt ?? null } };
      if ((await this.#store.commit([change])) === 'done') return edited;
    }
  }

  async due(): Promise<string[]> {
    return (await this.#store.range(TABLE, DUE, -1, Date.now(), MOST_DUE)).map(([room]): string => room);
  }
}

function fromText(text: string | null): Registration | undefined {
  return text === null ? undefined : deserialize(Buffer.from(text, 'base64'));
}
