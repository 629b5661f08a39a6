import type { GamepadControl, KeyCode } from 'hitconfirm';
import type { Pad } from './input.js';

export type Action = keyof Pad;

/** One player's bindings, as plain JSON. */
export interface Layout {
  readonly keyboard: Record<Action, KeyCode[]>;
  readonly gamepad: Record<Action, GamepadControl[]>;
}

/** Whose layout it is: a lone player's, or that of one of two at one machine. */
export type Owner = 'alone' | 'first' | 'second';

export type Layouts = Record<Owner, Layout>;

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

/** Each list has a key for every action, in their order. */
function layoutOf(...lists: KeyCode[][]): Layout {
  const keys = Object.fromEntries(ACTIONS.map((action, at) => [action, lists.map((list) => list[at])]));
  return { keyboard: keys as Layout['keyboard'], gamepad: structuredClone(GAMEPAD) };
}
