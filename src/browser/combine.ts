import { checkOption, HitconfirmError } from '../base/error.js';
import type { InputSource } from '../match/match.js';
import type { DisposableSource, UncheckedInput } from './bindings.js';

type ButtonOf<Input> = { [Name in keyof Input]: Input[Name] extends boolean ? Name : never }[keyof Input];

export interface CombineOptions<Input> {
  /** Pairs of buttons that must never be down together, such as `[['left', 'right']]`. */
  readonly opposites?: readonly (readonly [ButtonOf<Input>, ButtonOf<Input>])[];
  /** While both are held: neither counts (`'neutral'`, the default), or the one pressed last does. */
  readonly whenOpposed?: 'neutral' | 'lastWins';
}

type Values = Record<PropertyKey, unknown>;

/**
 * Makes one source of several. A button is down if it is in any; an axis is the strongest push one way less the
 * strongest the other way; any other field comes from the first source that sets it. Disposing it disposes them all.
 */
export function combineInputs<Input = UncheckedInput>(
  sources: readonly InputSource<Input>[],
  options: NoInfer<CombineOptions<Input>> = {},
): DisposableSource<Input> {
  const { opposites = [], whenOpposed = 'neutral' } = options;
  const isListOf = (list: unknown, test: (item: unknown) => boolean): boolean =>
    Array.isArray(list) && list.every(test);
  const areSources = isListOf(sources, (source) => typeof source === 'function');
  const arePairs = isListOf(opposites, (pair) => Array.isArray(pair) && pair.length === 2);
  checkOption('The sources of combineInputs', sources, 'a list of input sources', areSources);
  checkOption('opposites', opposites, "a list of pairs, such as [['left', 'right']]", arePairs);
  checkOption('whenOpposed', whenOpposed, "'neutral' or 'lastWins'", ['neutral', 'lastWins'].includes(whenOpposed));

  /** For each local player and pair, the button that was held alone last. It loses to the other, which came later. */
  const earlier: (PropertyKey | undefined)[][] = [];
  /** For each local player, what each source gave last. It stands in for a source that has no `peek`. */
  const sampled: Values[][] = [];
  const resolve = (inputs: readonly Values[], alone: (PropertyKey | undefined)[]): Partial<Input> => {
    const input = merge(inputs);
    opposites.forEach(([one, other], pair) => {
      if (!input[one] || !input[other]) alone[pair] = input[one] ? one : input[other] ? other : undefined;
      else {
        input[one] = whenOpposed === 'lastWins' && alone[pair] === other;
        input[other] = whenOpposed === 'lastWins' && alone[pair] === one;
      }
    });
    return input as Partial<Input>;
  };
  const sample = (player = 0): Partial<Input> => {
    const inputs = sources.map((source) => source(player) as Values);
    // Copied, since a source may fill the same object again for another player.
    sampled[player] = inputs.map((input) => ({ ...input }));
    earlier[player] ??= [];
    return resolve(inputs, earlier[player]);
  };
  return Object.assign(sample, {
    peek(player = 0): Partial<Input> {
      const inputs = sources.map((source, i) => (source.peek?.(player) ?? sampled[player]?.[i]) as Values);
      return resolve(inputs, [...(earlier[player] ?? [])]);
    },
    onChange: (listener: () => void): (() => void) => onAnyChange(sources, listener),
    dispose(): void {
      for (const source of sources) (source as Partial<DisposableSource<Input>>).dispose?.();
    },
  });
}

/** Listens to each source that tells of its changes. Returns the function that stops it. */
export function onAnyChange<Input>(sources: readonly InputSource<Input>[], listener: () => void): () => void {
  const stops = [...new Set(sources)].map((source) => source.onChange?.(listener));
  return (): void => {
    for (const stop of stops) stop?.();
  };
}

function merge(inputs: readonly Values[]): Values {
  const merged: Values = {};
  for (const input of inputs) {
    // Merged, a promise would look like an input with nothing pressed.
    if (typeof input?.then === 'function') {
      throw new HitconfirmError(
        'invalid-input',
        'A source of combineInputs must return its input at once, and cannot be async',
      );
    }
    for (const field in input) {
      if (typeof input[field] === 'number') merged[field] ??= netPush(inputs, field);
      else if (!isSet(merged[field])) merged[field] = input[field] ?? merged[field];
    }
  }
  return merged;
}

/** A vector of zeros is unset too. */
function isSet(value: unknown): boolean {
  return typeof value === 'object' && value
    ? ArrayBuffer.isView(value)
      ? value.byteLength > 0
      : Object.values(value).some(Boolean)
    : Boolean(value);
}

function netPush(inputs: readonly Values[], field: string): number {
  const pushes = inputs.map((input) => Number(input?.[field] ?? 0));
  return Math.max(0, ...pushes) + Math.min(0, ...pushes);
}
