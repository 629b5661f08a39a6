import { pathStep } from '../rollback/plain/properties.js';

const FEWEST_VALUES: number = 200;
const SMALLEST_SHARE: number = 0.05;

type Tree = Record<string, unknown>;

/** Finds the large parts of a state that never change, and so are saved on every tick for nothing. */
export class IdleTables {
  readonly #first: Tree = Object.create(null);
  readonly #changed: Set<unknown> = new Set();

  /** Takes the state as plain data. A module's variable appears in it once the rules have used it. */
  add(state: unknown): void {
    for (const [key, value] of Object.entries(state as Tree)) {
      if (key in this.#first) this.#compare(this.#first[key], value);
      else this.#first[key] = value;
    }
  }

  describe(): string[] {
    const total = sizeOf(this.#first);
    const find = (value: unknown, path: string): string[] => {
      const size = sizeOf(value);
      if (size < Math.max(FEWEST_VALUES, SMALLEST_SHARE * total)) return [];
      if (this.#changed.has(value))
        return Object.entries(value as Tree).flatMap(([key, part]) => find(part, path + pathStep(key)));
      const saving = `would save about ${Math.round((100 * size) / total)}% of the time of each snapshot`;
      return [`${path} has ${size} values, and never changed. Freezing it and all that it holds ${saving}`];
    };
    return Object.entries(this.#first).flatMap(([key, value]) => find(value, key));
  }

  #compare(first: unknown, later: unknown): boolean {
    // An object stands at its shortest path, which moves as the state refers to it.
    if (
      Object.is(first, later) ||
      [first, later].some((value) => typeof value === 'string' && value.startsWith('the same as '))
    )
      return true;
    const areTrees = isTree(first) && isTree(later);
    const keys = areTrees ? [...new Set([...Object.keys(first), ...Object.keys(later)])] : [];
    const isSame = areTrees && keys.map((key) => this.#compare(first[key], later[key])).every(Boolean);
    if (!isSame) markAll(first, this.#changed, !areTrees);
    return isSame;
  }
}

/** What is frozen costs nothing, and a typed array cannot be. */
function isTree(value: unknown): value is Tree {
  return typeof value === 'object' && value !== null && !ArrayBuffer.isView(value) && !Object.isFrozen(value);
}

function markAll(value: unknown, changed: Set<unknown>, deeply: boolean): void {
  changed.add(value);
  if (deeply && isTree(value)) for (const part of Object.values(value)) markAll(part, changed, true);
}

function sizeOf(value: unknown): number {
  return isTree(value) ? Object.values(value).reduce((sum: number, part) => sum + sizeOf(part), 1) : 1;
}
