import {
  combineInputs,
  type DisposableSource,
  type GamepadControl,
  gamepad,
  type InputSource,
  type KeyCode,
  keyboard,
} from 'hitconfirm';
import type { Pad } from './input.js';

export type Action = keyof Pad;

/** One player's bindings, as plain JSON. */
export interface Layout {
  readonly keyboard: Record<Action, KeyCode[]>;
  readonly gamepad: Record<Action, GamepadControl[]>;
}

/** For a lone player, and for each of two at one machine. */
export type Layouts = Record<'alone' | 'first' | 'second', Layout>;

const GAMEPAD: Layout['gamepad'] = {
  up: ['dpadUp', 'leftStickUp'],
  left: ['dpadLeft', 'leftStickLeft'],
  down: ['dpadDown', 'leftStickDown'],
  right: ['dpadRight', 'leftStickRight'],
  light: ['west'],
  heavy: ['north', 'east'],
  throw: ['south'],
};
const WASD: KeyCode[] = ['KeyW', 'KeyA', 'KeyS', 'KeyD'];
const ARROWS: KeyCode[] = ['ArrowUp', 'ArrowLeft', 'ArrowDown', 'ArrowRight'];

export const ACTIONS: readonly Action[] = ['up', 'left', 'down', 'right', 'light', 'heavy', 'throw'];

export const DEFAULT_LAYOUTS: Layouts = {
  alone: layoutOf([...WASD, 'KeyJ', 'KeyK', 'KeyL'], [...ARROWS, 'KeyZ', 'KeyX', 'KeyC']),
  first: layoutOf([...WASD, 'KeyF', 'KeyG', 'KeyH']),
  second: layoutOf([...ARROWS, 'KeyJ', 'KeyK', 'KeyL']),
};

export interface ControlOptions {
  readonly layout?: Layout;
  /** Which gamepad to read. Default: all. */
  readonly pad?: number;
  /** Buttons on the screen. */
  readonly touch?: InputSource<Pad>;
}

export function controls({ layout = DEFAULT_LAYOUTS.alone, pad, touch }: ControlOptions = {}): DisposableSource<Pad> {
  const devices = [keyboard<Pad>(layout.keyboard), gamepad<Pad>(layout.gamepad, { pad })];
  return combineInputs<Pad>(touch ? [...devices, touch] : devices, {
    opposites: [
      ['left', 'right'],
      ['up', 'down'],
    ],
    whenOpposed: 'lastWins',
  });
}

/** Each list has a key for every action, in their order. */
function layoutOf(...lists: KeyCode[][]): Layout {
  const keys = Object.fromEntries(ACTIONS.map((action, at) => [action, lists.map((list) => list[at])]));
  return { keyboard: keys as Layout['keyboard'], gamepad: { ...GAMEPAD } };
}
