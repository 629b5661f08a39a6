export interface Difference {
  /** Such as `Fighter#3.health` or `players[1].x`. */
  readonly path: string;
  readonly ours: unknown;
  readonly theirs: unknown;
}

const MOST_DIFFERENCES: number = 20;
/** The other state may come from a peer, and shared parts can make a small one seem huge. */
const MOST_VISITS: number = 5_000_000;

/** The first places at which two pieces of plain data differ, as a checksum would see it. */
export function diffStates(ours: unknown, theirs: unknown): Difference[] {
  const found: Difference[] = [];
  let visits = 0;
  const walk = (a: unknown, b: unknown, path: string, depth: number): void => {
    if (found.length === MOST_DIFFERENCES || ++visits > MOST_VISITS || a === b || Object.is(a, b)) return;
    if (!isContainer(a) || !isContainer(b) || depth > 200) {
      found.push({ path: path || 'state', ours: a, theirs: b });
      return;
    }
    if (ArrayBuffer.isView(a) && ArrayBuffer.isView(b) && 'length' in a && 'length' in b) {
      // Megabytes of items must not each become a key.
      const [left, right] = [a, b] as Uint8Array[];
      for (let i = 0; i < Math.max(left.length, right.length) && found.length < MOST_DIFFERENCES; i++) {
        if (left[i] !== right[i]) walk(left[i], right[i], `${path}[${i}]`, depth + 1);
      }
      return;
    }
    const isList = Array.isArray(a) || ArrayBuffer.isView(a);
    const [left, right] = [a, b].map((value) => new Map(entriesOf(value)));
    for (const key of new Set([...left.keys(), ...right.keys()])) {
      const step =
        isList || !/^[\w#$ ./:-]{1,120}$/.test(key) ? `[${isList ? Number(key) : shown(key)}]` : `${path && '.'}${key}`;
      walk(left.get(key), right.get(key), path + step, depth + 1);
    }
  };
  walk(ours, theirs, '', 0);
  return found;
}

/** `Fighter#3.health 88 here, 90 on player 2`, and how many more there are. */
export function describeDifferences(found: readonly Difference[], here: string, there: string): string {
  if (!found.length) return 'the checksums differ, but no field that can be seen does';
  const [{ path, ours, theirs }] = found;
  const more = found.length > 1 ? ` (and ${found.length === MOST_DIFFERENCES ? 'many' : found.length - 1} more)` : '';
  return `${path} ${shown(ours)} ${here}, ${shown(theirs)} ${there}${more}`;
}

function shown(value: unknown): string {
  if (value === undefined) return 'missing';
  return isContainer(value)
    ? 'present'
    : typeof value === 'string'
      ? JSON.stringify(value.slice(0, 60))
      : String(value);
}

function isContainer(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function entriesOf(value: object): [string, unknown][] {
  return Object.entries(value instanceof ArrayBuffer ? new Uint8Array(value) : value);
}
