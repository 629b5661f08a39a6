import { checkOption, isWhole } from '../base/error.js';
import { type Bindings, type DeviceSource, readWires, type UncheckedInput, type Wire, wiresOf } from './bindings.js';
import { isClaimed } from './claims.js';
import { type GamepadControl, gamepadControlsLike, type Reader, readerOf } from './gamepad-controls.js';
import { type PadState, POLL_MS, watchPads } from './pads.js';

export interface GamepadOptions {
  /** Which pad to read: its `Gamepad.index`, or a test. Default: all that are connected. */
  readonly pad?: number | ((pad: Gamepad) => boolean);
  /** How far a stick moves before it counts, from 0 to below 1. Default 0.2. */
  readonly deadZone?: number;
  /** How far past the dead zone a stick, or how far a trigger, goes to press a button. Default 0.38. */
  readonly threshold?: number;
}

/** The sine of 22.5°, which gives a stick at full tilt eight equal directions. */
const EIGHT_WAY_THRESHOLD: number = 0.38;
const POLL_WITHOUT_PAD_MS: number = 250;

/** Reads gamepads. They may be plugged in and pulled out at any time. */
export function gamepad<Input = UncheckedInput>(
  bindings: NoInfer<Bindings<Input, GamepadControl>>,
  options?: GamepadOptions,
): DeviceSource<Input, GamepadControl>;
/** Names that are known only as strings, such as stored ones, are checked when it runs. */
export function gamepad<Input = UncheckedInput, Name extends string = string, Field extends string = never>(
  bindings: { readonly [Each in Field]?: Bindings<UncheckedInput, Name>[string] } & NoInfer<
    string extends Name ? Bindings<Input, string> : never
  >,
  options?: GamepadOptions,
): DeviceSource<Input, GamepadControl>;
export function gamepad<Input>(bindings: unknown, options: GamepadOptions = {}): DeviceSource<Input, GamepadControl> {
  const { pad: choice = (): boolean => true, deadZone = 0.2, threshold = EIGHT_WAY_THRESHOLD } = options;
  checkOption('pad', choice, 'an index or a function', typeof choice === 'function' || isWhole(choice, 0, 255));
  checkOption('deadZone', deadZone, 'from 0 to below 1', deadZone >= 0 && deadZone < 1);
  checkOption('threshold', threshold, 'above 0 and at most 1', threshold > 0 && threshold <= 1);

  const isChosen = ({ pad }: PadState): boolean => (typeof choice === 'function' ? choice(pad) : pad.index === choice);
  const readPads = watchPads();
  // The sooner an axis is first seen, the likelier it is at rest.
  readPads();
  let wires = readersOf(bindings);
  let disposed = false;

  const chosenPads = (): PadState[] => (disposed ? [] : readPads().filter(isChosen));
  const sample = (): Partial<Input> => {
    const pads = chosenPads().filter(({ pad }) => !isClaimed(pad.index));
    return readWires(wires, threshold, ({ controls }) => {
      let strongest = 0;
      for (const pad of pads) for (const read of controls) strongest = Math.max(strongest, read(pad, deadZone));
      return Math.min(strongest, 1);
    });
  };
  return Object.assign(sample, {
    peek: (): Partial<Input> => sample(),
    onChange(listener: () => void): () => void {
      let timer: ReturnType<typeof setTimeout>;
      let seen: string | undefined;
      const look = (): void => {
        if (disposed) return;
        timer = setTimeout(look, chosenPads().length ? POLL_MS : POLL_WITHOUT_PAD_MS);
        const before = seen;
        seen = Object.values(sample()).join();
        if (before !== undefined && seen !== before) listener();
      };
      look();
      return (): void => clearTimeout(timer);
    },
    remap(next: unknown): void {
      wires = readersOf(next);
    },
    dispose(): void {
      disposed = true;
    },
  });
}

function readersOf(bindings: unknown): Wire<Reader>[] {
  return wiresOf(bindings, {
    parse: readerOf,
    expected: "a gamepad control such as 'south', 'dpadLeft', 'button7' or 'axis2-'",
    namesLike: gamepadControlsLike,
  });
}
