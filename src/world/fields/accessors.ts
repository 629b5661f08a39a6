import { isFixed } from '../../math/fixed.js';
import type { Behaviour } from '../behaviour.js';
import type { Codec } from './codec.js';
import { vector2 } from './records.js';
import { boolean, fixed, float, int } from './scalars.js';

/**
 * Accessors for the common types, which an engine inlines down to one array access. `checkedWrite` takes what they
 * refuse. Keep them short and flat: V8 inlines within a budget, and one more test or call here doubles a step's cost.
 * Even `=== true` counts, since it spares a test for every kind of falsy value.
 */
export function quickAccessors(
  codec: Codec,
  offset: number,
  checkedWrite: (self: Behaviour, value: unknown) => void,
): (PropertyDescriptor & ThisType<Behaviour>) | undefined {
  if (codec === int) {
    return {
      get(): number {
        return this.$ints[offset];
      },
      set(value: number): void {
        if ((value | 0) === value && this.$arena.writable === true) this.$ints[offset] = value;
        else checkedWrite(this, value);
      },
    };
  }
  if (codec === boolean) {
    return {
      get(): boolean {
        return !!this.$ints[offset];
      },
      set(value: unknown): void {
        if (typeof value === 'boolean' && this.$arena.writable === true) this.$ints[offset] = +value;
        else checkedWrite(this, value);
      },
    };
  }
  if (codec === vector2) return vectorAccessors(offset >> 1, checkedWrite);
  if (codec !== fixed && codec !== float) return undefined;
  return floatAccessors(offset >> 1, codec === fixed ? isFixed : Number.isFinite, checkedWrite);
}

function vectorAccessors(
  index: number,
  checkedWrite: (self: Behaviour, value: unknown) => void,
): PropertyDescriptor & ThisType<Behaviour> {
  return {
    get(): object {
      const { $floats } = this;
      const value = { x: $floats[index], y: $floats[index + 1] };
      return this.$arena.freezes === true ? Object.freeze(value) : value;
    },
    set(value: Record<string, unknown> | undefined): void {
      const x = value?.x;
      const y = value?.y;
      if (isFixed(x) && isFixed(y) && value?.z === undefined && this.$arena.writable === true) {
        this.$floats[index] = x + 0;
        this.$floats[index + 1] = y + 0;
      } else checkedWrite(this, value);
    },
  };
}

function floatAccessors(
  index: number,
  fits: (value: unknown) => boolean,
  checkedWrite: (self: Behaviour, value: unknown) => void,
): PropertyDescriptor & ThisType<Behaviour> {
  return {
    get(): number {
      return this.$floats[index];
    },
    set(value: number): void {
      if (fits(value) && this.$arena.writable === true) this.$floats[index] = value + 0;
      else checkedWrite(this, value);
    },
  };
}
