import type { FieldSpec } from '../input/fields.js';
import type { InputSchema } from '../input/schema.js';
import type { InputSource } from '../match/match.js';
import { ONE } from '../math/fixed.js';
import { seededRandom } from './random.js';

/** About as busy as a person in a fight, at 60 ticks a second. */
const CHANGES_PER_TICK: number = 7 / 60;

/** A seeded player who holds random values for random times. */
export function randomInput<Input>(schema: InputSchema<Input>, seed: number = 1): InputSource<Input> {
  const names = Object.keys(schema.fields).sort();
  const players: { readonly random: () => number; values: Record<string, unknown> }[] = [];
  return (localPlayer: number): Partial<Input> => {
    players[localPlayer] ??= { random: seededRandom(seed, `player ${localPlayer}`), values: {} };
    const player = players[localPlayer];
    if (player.random() < CHANGES_PER_TICK) {
      const name = names[Math.floor(player.random() * names.length)];
      player.values = { ...player.values, [name]: nextValue(schema.fields[name], player.values[name], player.random) };
    }
    return player.values as Partial<Input>;
  };
}

function nextValue(declared: FieldSpec, last: unknown, random: () => number): unknown {
  const spec = typeof declared === 'string' ? ({ type: declared } as const) : declared;
  const below = (limit: number): number => Math.floor(random() * limit);
  switch (spec.type) {
    case 'button':
      return !last;
    case 'axis':
      return [-1, 0, 1, 2 * random() - 1][below(4)];
    case 'int':
      return spec.min + below(spec.max - spec.min + 1);
    case 'fixed':
    case 'vec2':
    case 'vec3': {
      const { min = -ONE, max = ONE } = spec as { min?: number; max?: number };
      const resting = below(4) === 0;
      const part = (): number => (resting ? 0 : [min, 0, max, min + below(max - min + 1)][below(4)]);
      if (spec.type === 'fixed') return part();
      return spec.type === 'vec2' ? { x: part(), y: part() } : { x: part(), y: part(), z: part() };
    }
    case 'enum':
      return spec.values[below(spec.values.length)];
    case 'bytes':
      return Uint8Array.from({ length: below(spec.maxLength + 1) }, () => below(256));
    default:
      return Array.from({ length: below(spec.maxLength + 1) }, () => ['a', 'Z', ' ', 'é', '拳', '🥊'][below(6)]).join(
        '',
      );
  }
}
