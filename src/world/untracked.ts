import { HitconfirmError } from '../base/error.js';
import { Behaviour } from './behaviour.js';
import { LiveEntity } from './live-entity.js';

const DEEPEST: number = 3;
const MOST_VALUES: number = 2000;

type Portrait = Map<string, unknown[]>;

/** Development mode's check for properties that change in a tick but would not roll back. */
export class UntrackedCheck {
  private readonly before: Map<Behaviour, Portrait> = new Map();

  note({ behaviours }: LiveEntity): void {
    for (const behaviour of behaviours) this.before.set(behaviour, portraitOf(behaviour));
  }

  /** Throws if anything that was noted has changed since. */
  verify(): void {
    const noted = [...this.before];
    this.before.clear();
    for (const [behaviour, before] of noted) {
      const after = portraitOf(behaviour);
      for (const key of new Set([...before.keys(), ...after.keys()])) {
        const [was, is] = [before.get(key) ?? [], after.get(key) ?? []];
        if (was.length === is.length && was.every((value, i) => Object.is(value, is[i]))) continue;
        const name = `${behaviour.$layout.name}#${behaviour.entity.id}.${key}`;
        throw new HitconfirmError(
          'untracked-field',
          `${name} changed in a tick, but is not tracked, so it would not roll back`,
        );
      }
    }
  }
}

function portraitOf(behaviour: Behaviour): Portrait {
  const own = Object.entries(behaviour).filter(([key]) => !key.startsWith('$') && key !== 'world');
  return new Map(own.map(([key, value]) => [key, flatten(value, 0, [])]));
}

function flatten(value: unknown, depth: number, into: unknown[]): unknown[] {
  into.push(value);
  if (typeof value !== 'object' || !value || depth === DEEPEST) return into;
  if (value instanceof Behaviour || value instanceof LiveEntity) return into;
  const parts = value instanceof Map ? [...value].flat() : value instanceof Set ? [...value] : Object.values(value);
  for (const part of parts) if (into.length < MOST_VALUES) flatten(part, depth + 1, into);
  into.push(parts.length);
  return into;
}
