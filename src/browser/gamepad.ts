import { HitconfirmError, isWhole, show } from '../base/error.js';
import { type Bindings, type DeviceSource, readWires, type UncheckedInput, type Wire, wiresOf } from './bindings.js';

// Both in the order of the standard gamepad layout.
const BUTTONS = [
  'south',
  'east',
  'west',
  'north',
  'leftBumper',
  'rightBumper',
  'leftTrigger',
  'rightTrigger',
  'select',
  'start',
  'leftStickPress',
  'rightStickPress',
  'dpadUp',
  'dpadDown',
  'dpadLeft',
  'dpadRight',
] as const;
const STICK_DIRECTIONS = [
  'leftStickLeft',
  'leftStickRight',
  'leftStickUp',
  'leftStickDown',
  'rightStickLeft',
  'rightStickRight',
  'rightStickUp',
  'rightStickDown',
] as const;

/** A place on the standard gamepad, or by number for other devices: `'button7'`, `'axis2-'`. */
export type GamepadControl =
  (typeof BUTTONS)[number] | (typeof STICK_DIRECTIONS)[number] | `button${number}` | `axis${number}${'+' | '-'}`;

export interface GamepadOptions {
  /** Which pad to read: its `Gamepad.index`, or a test. Default: all that are connected. */
  readonly pad?: number | ((pad: Gamepad) => boolean);
  /** How far a stick moves before it counts, from 0 to below 1. Default 0.2. */
  readonly deadZone?: number;
  /** How far past the dead zone a stick, or how far a trigger, goes to press a button. Default 0.38. */
  readonly threshold?: number;
}

/** How hard a control is pushed, from 0 to 1. */
type Reader = (pad: Gamepad, deadZone: number) => number;

/** The sine of 22.5°, which gives a stick at full tilt eight equal directions. */
const EIGHT_WAY_THRESHOLD: number = 0.38;
/** Pads raise no events. Chromium reads them every 4 ms. */
const POLL_MS: number = 4;
const POLL_WITHOUT_PAD_MS: number = 250;

/** Reads gamepads. They may be plugged in and pulled out at any time. */
export function gamepad<Input = UncheckedInput>(
  bindings: NoInfer<Bindings<Input, GamepadControl>>,
  options: GamepadOptions = {},
): DeviceSource<Input, GamepadControl> {
  const { pad: choice = (): boolean => true, deadZone = 0.2, threshold = EIGHT_WAY_THRESHOLD } = options;
  const check = (valid: boolean, rule: string, value: unknown): void => {
    if (!valid) throw new HitconfirmError('invalid-option', `${rule}, not ${show(value)}`);
  };
  check(typeof choice === 'function' || isWhole(choice, 0, 255), 'pad must be an index or a function', choice);
  check(deadZone >= 0 && deadZone < 1, 'deadZone must be from 0 to below 1', deadZone);
  check(threshold > 0 && threshold <= 1, 'threshold must be above 0 and at most 1', threshold);

  const isChosen = (pad: Gamepad | null): pad is Gamepad =>
    !!pad?.connected && (typeof choice === 'function' ? choice(pad) : pad.index === choice);
  let wires = readersOf(bindings);
  let disposed = false;

  const chosenPads = (): Gamepad[] => (disposed ? [] : currentPads().filter(isChosen));
  const sample = (): Partial<Input> => {
    const pads = chosenPads();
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
    remap(next: Bindings<Input, GamepadControl>): void {
      wires = readersOf(next);
    },
    dispose(): void {
      disposed = true;
    },
  });
}

function currentPads(): (Gamepad | null)[] {
  try {
    // A hidden page's pads stop updating, and would stay pressed.
    return document.hidden ? [] : navigator.getGamepads();
  } catch {
    // There is no DOM, the page is not a secure context, or a permissions policy forbids gamepads.
    return [];
  }
}

function readersOf(bindings: unknown): Wire<Reader>[] {
  return wiresOf(bindings, readerOf, "a gamepad control such as 'south', 'dpadLeft', 'button7' or 'axis2-'");
}

function readerOf(name: string): Reader | undefined {
  const [, buttonNumber, axisNumber, side] = /^button(\d+)$|^axis(\d+)([+-])$/.exec(name) ?? [];
  const button = buttonNumber ? +buttonNumber : BUTTONS.indexOf(name as never);
  if (button >= 0) return (pad): number => pad.buttons[button]?.value || +!!pad.buttons[button]?.pressed;
  const direction = axisNumber ? 2 * +axisNumber + +(side === '+') : STICK_DIRECTIONS.indexOf(name as never);
  if (direction < 0) return undefined;
  const axis = direction >> 1;
  return (pad, deadZone): number => {
    const along = (pad.axes[axis] ?? 0) * (direction & 1 ? 1 : -1);
    // A stick's dead zone is round, which keeps its angle. An axis given by number may have no partner.
    const tilt = Math.hypot(along, axisNumber ? 0 : (pad.axes[axis ^ 1] ?? 0));
    return tilt > deadZone ? ((along / tilt) * (Math.min(tilt, 1) - deadZone)) / (1 - deadZone) : 0;
  };
}
