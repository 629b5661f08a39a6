import type { PadState } from './pads.js';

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

/** How hard a control is pushed, from 0 to 1. */
export type Reader = (state: PadState, deadZone: number) => number;

const FIRST_DPAD_BUTTON: number = 12;
const STICK_AXES: number = 4;
/** What is printed on the common pads, in the order of `BUTTONS`. */
const LABELS: readonly string[] = [
  'a cross',
  'b circle',
  'x square',
  'y triangle',
  'lb l1',
  'rb r1',
  'lt l2',
  'rt r2',
  'back share view',
  'options menu',
  'ls l3',
  'rs r3',
];

export function readerOf(name: string): Reader | undefined {
  const [, buttonNumber, axisNumber, side] = /^button(\d+)$|^axis(\d+)([+-])$/.exec(name) ?? [];
  const button = buttonNumber ? +buttonNumber : BUTTONS.indexOf(name as never);
  if (button >= 0) {
    const isDpad = !buttonNumber && button >= FIRST_DPAD_BUTTON;
    return ({ pad, hat }): number =>
      isDpad && hat ? +hat[button - FIRST_DPAD_BUTTON] : strengthOfButton(pad.buttons[button]);
  }
  const direction = axisNumber ? 2 * +axisNumber + +(side === '+') : STICK_DIRECTIONS.indexOf(name as never);
  if (direction < 0) return undefined;
  const axis = direction >> 1;
  return ({ axes }, deadZone): number => {
    const along = (axes[axis] ?? 0) * (direction & 1 ? 1 : -1);
    // A stick's dead zone is round, which keeps its angle. An axis given by number may have no partner.
    const tilt = Math.hypot(along, axisNumber ? 0 : (axes[axis ^ 1] ?? 0));
    return tilt > deadZone ? ((along / tilt) * (Math.min(tilt, 1) - deadZone)) / (1 - deadZone) : 0;
  };
}

/** Every control of a pad, with how hard it is pushed. Only the standard layout and a hat have names to trust. */
export function strengthsOf({ pad, axes, hat = [] }: PadState): Map<GamepadControl, number> {
  const isStandard = pad.mapping !== '';
  const strengths = new Map<GamepadControl, number>();
  pad.buttons.forEach((button, at) => {
    strengths.set((isStandard && BUTTONS[at]) || `button${at}`, strengthOfButton(button));
  });
  hat.forEach((isPressed, at) => {
    strengths.set(BUTTONS[FIRST_DPAD_BUTTON + at], +isPressed);
  });
  axes.forEach((value, at) => {
    const isStick = isStandard && at < STICK_AXES;
    strengths.set(isStick ? STICK_DIRECTIONS[2 * at] : `axis${at}-`, -value);
    strengths.set(isStick ? STICK_DIRECTIONS[2 * at + 1] : `axis${at}+`, value);
  });
  return strengths;
}

/** The controls that a wrong name may stand for. */
export function gamepadControlsLike(name: string): string[] {
  const plain = name.toLowerCase().replace(/[ _]|-(?!$)/g, '');
  const named = [...BUTTONS, ...STICK_DIRECTIONS].filter(
    (control, at) => [plain, `dpad${plain}`].includes(control.toLowerCase()) || LABELS[at]?.split(' ').includes(plain),
  );
  return named.length ? named : [plain, `${plain}-`, `${plain}+`, `button${plain}`].filter(readerOf);
}

function strengthOfButton(button: GamepadButton | undefined): number {
  return button?.value || +!!button?.pressed;
}
