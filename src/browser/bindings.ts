import { HitconfirmError, show } from '../base/error.js';
import type { InputSource } from '../match/match.js';
import type { KeyCode } from './key-codes.js';

/** One key or gamepad control, or several of which any will do. */
type Controls<Control> = Control | readonly Control[];

/** Drives a number from -1 to 1. The two sides cancel out. */
interface AxisControls<Control> {
  readonly negative?: Controls<Control>;
  readonly positive?: Controls<Control>;
}

/** The input of a source made where the game's is not known: any field may be bound, and any game takes it. */
export type UncheckedInput = Record<string, never>;

/** Which controls drive which buttons and axes of the game's input. It is plain JSON, so it can be stored. */
export type Bindings<Input, Control = KeyCode> = {
  readonly [Name in keyof Input]?: [Input[Name]] extends [never]
    ? Controls<Control> | AxisControls<Control>
    : Input[Name] extends boolean
      ? Controls<Control>
      : Input[Name] extends number
        ? AxisControls<Control>
        : never;
};

export interface DisposableSource<Input> extends InputSource<Input> {
  /** Stops listening. From then on a keyboard or gamepad gives no input. */
  dispose(): void;
}

export interface DeviceSource<Input, Control = KeyCode> extends DisposableSource<Input> {
  /** Replaces all the bindings. If they are invalid it throws, and the old ones stay. */
  remap(bindings: Bindings<Input, Control | (string & {})>): void;
}

/** A button, or one side of an axis, with the controls that drive it. */
export interface Wire<Control> {
  readonly field: string;
  /** 0 for a button. */
  readonly sign: number;
  readonly controls: readonly Control[];
}

/** How a device names its controls. */
interface Naming<Control> {
  /** Gives undefined for a name that is refused. */
  parse(name: string): Control | undefined;
  /** Whether a name that is not refused deserves a warning. */
  isDoubtful?(name: string): boolean;
  namesLike(name: string): string[];
  readonly expected: string;
}

/** Checks bindings and flattens them. */
export function wiresOf<Control>(bindings: unknown, naming: Naming<Control>): Wire<Control>[] {
  const isRecord = (value: unknown): value is object => typeof value === 'object' && !!value && !Array.isArray(value);
  const complain = (problem: string): never => {
    throw new HitconfirmError('invalid-option', problem);
  };
  const controlOf = (field: string, name: unknown): Control => {
    const isText = typeof name === 'string';
    const problem = (): string => {
      const meant = isText ? naming.namesLike(name).map(show).join(' or ') : '';
      return `${show(field)} must be bound to ${naming.expected}, not ${show(name)}${meant && `. Did you mean ${meant}?`}`;
    };
    const control = (isText ? naming.parse(name) : undefined) ?? complain(problem());
    if (naming.isDoubtful?.(name as string)) console.warn(`hitconfirm: ${problem()}`);
    return control;
  };
  const wire = (field: string, sign: number, names: unknown): Wire<Control> => ({
    field,
    sign,
    controls: [names ?? []].flat().map((name) => controlOf(field, name)),
  });
  if (!isRecord(bindings)) return complain(`Bindings must be an object of input fields, not ${show(bindings)}`);
  return Object.entries(bindings).flatMap(([field, bound]) =>
    isRecord(bound)
      ? Object.entries(bound).map(([side, names]) =>
          side === 'negative' || side === 'positive'
            ? wire(field, side === 'negative' ? -1 : 1, names)
            : complain(`The axis ${show(field)} takes negative and positive, not ${show(side)}`),
        )
      : wire(field, 0, bound),
  );
}

/** Builds an input from how hard each wire is pushed, from 0 to 1. A button is down from `threshold` on. */
export function readWires<Input, Wired extends Wire<unknown>>(
  wires: readonly Wired[],
  threshold: number,
  strengthOf: (wire: Wired) => number,
): Partial<Input> {
  const input: Record<string, number | boolean> = {};
  for (const wire of wires) {
    const { field, sign } = wire;
    const strength = strengthOf(wire);
    input[field] = sign ? +(input[field] ?? 0) + sign * strength : strength >= threshold;
  }
  return input as Partial<Input>;
}
