import {
  type Bindings,
  combineInputs,
  type DisposableSource,
  type GamepadControl,
  gamepad,
  type InputSource,
  keyboard,
} from 'hitconfirm';
import type { Pad } from './input.js';

/** One row of a table of controls: the keys for a lone player, for each of two at one keyboard, and the gamepad's. */
export interface ControlHelp {
  readonly action: string;
  readonly keys: string;
  readonly versus: readonly [string, string];
  readonly gamepad: string;
}

export const CONTROLS: readonly ControlHelp[] = [
  { action: 'Move, jump, crouch', keys: 'W A S D or arrows', versus: ['W A S D', 'Arrows'], gamepad: 'D-pad or stick' },
  { action: 'Light', keys: 'J or Z', versus: ['F', 'J'], gamepad: 'X / □' },
  { action: 'Heavy', keys: 'K or X', versus: ['G', 'K'], gamepad: 'Y / △' },
  { action: 'Throw', keys: 'L or C', versus: ['H', 'L'], gamepad: 'A / ✕' },
  technique('Block', 'Hold back; down-back for lows'),
  technique('Dash', 'Tap a direction twice'),
  technique('Projectile', '↓ ↘ → + Light or Heavy'),
];

const WASD: Bindings<Pad> = { left: 'KeyA', right: 'KeyD', up: 'KeyW', down: 'KeyS' };
const ARROWS: Bindings<Pad> = { left: 'ArrowLeft', right: 'ArrowRight', up: 'ArrowUp', down: 'ArrowDown' };
const JKL: Bindings<Pad> = { light: 'KeyJ', heavy: 'KeyK', throw: 'KeyL' };
const GAMEPAD: Bindings<Pad, GamepadControl> = {
  left: ['dpadLeft', 'leftStickLeft'],
  right: ['dpadRight', 'leftStickRight'],
  up: ['dpadUp', 'leftStickUp'],
  down: ['dpadDown', 'leftStickDown'],
  light: 'west',
  heavy: ['north', 'east'],
  throw: 'south',
};

/** `extras` are further sources for the same player, such as buttons on the screen. */
export function controls(...extras: InputSource<Pad>[]): DisposableSource<Pad> {
  return withoutOpposites([
    keyboard<Pad>({ ...WASD, ...JKL }),
    keyboard<Pad>({ ...ARROWS, light: 'KeyZ', heavy: 'KeyX', throw: 'KeyC' }),
    gamepad<Pad>(GAMEPAD),
    ...extras,
  ]);
}

export function versusControls(): DisposableSource<Pad>[] {
  const layouts: Bindings<Pad>[] = [
    { ...WASD, light: 'KeyF', heavy: 'KeyG', throw: 'KeyH' },
    { ...ARROWS, ...JKL },
  ];
  return layouts.map((keys, pad) => withoutOpposites([keyboard<Pad>(keys), gamepad<Pad>(GAMEPAD, { pad })]));
}

function withoutOpposites(sources: readonly InputSource<Pad>[]): DisposableSource<Pad> {
  return combineInputs<Pad>(sources, {
    opposites: [
      ['left', 'right'],
      ['up', 'down'],
    ],
    whenOpposed: 'lastWins',
  });
}

function technique(action: string, how: string): ControlHelp {
  return { action, keys: how, versus: [how, how], gamepad: how };
}
