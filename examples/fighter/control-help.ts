import type { Action, Layout } from './layouts.js';

/** One row of a table of controls. */
export interface ControlHelp {
  readonly action: string;
  readonly keyboard: string;
  readonly gamepad: string;
}

export const ACTION_LABELS: Record<Action, string> = {
  up: 'Jump',
  left: 'Left',
  down: 'Crouch',
  right: 'Right',
  light: 'Light',
  heavy: 'Heavy',
  throw: 'Throw',
};

export const TECHNIQUES: Record<string, string> = {
  Block: 'Hold back; down-back for lows',
  Dash: 'Tap a direction twice',
  Projectile: '↓ ↘ → + Light or Heavy',
};

const FACE_BUTTONS: Record<string, string> = { south: 'A/✕', east: 'B/○', west: 'X/□', north: 'Y/△' };
const ARROWS: Record<string, string> = { Up: '↑', Left: '←', Down: '↓', Right: '→' };
const DIRECTIONS: readonly Action[] = ['up', 'left', 'down', 'right'];

/** A short name for a key or a gamepad control: `'KeyA'` is "A", and `'dpadUp'` is "D-pad ↑". */
export function controlLabel(control: string): string {
  const words = control
    .replace(/^(Arrow|dpad|\w+Stick)(Up|Left|Down|Right)$/, (_, part, way) => `${part} ${ARROWS[way]}`)
    .replace(/^(Key|Digit|Arrow |left(?=Stick ))/, '')
    .replace('dpad', 'D-pad')
    .replace(/([a-z])([A-Z\d])/g, '$1 $2');
  return FACE_BUTTONS[control] ?? words.replace(/^./, (first) => first.toUpperCase());
}

export function controlHelp({ keyboard, gamepad }: Layout): ControlHelp[] {
  const row = (action: string, actions: readonly Action[]): ControlHelp => ({
    action,
    keyboard: describe(actions.map((each) => keyboard[each])),
    gamepad: describe(actions.map((each) => gamepad[each])),
  });
  const attacks = (['light', 'heavy', 'throw'] as const).map((attack) => row(ACTION_LABELS[attack], [attack]));
  return [row('Move', DIRECTIONS), ...attacks];
}

/** The first control of each action, then the second if they all have one: "W A S D or ↑ ← ↓ →". */
function describe(actions: readonly (readonly string[])[]): string {
  const setCount = Math.max(1, Math.min(...actions.map(({ length }) => length)));
  const sets = Array.from({ length: setCount }, (_, at) => actions.map((list) => controlLabel(list[at] ?? '–')));
  return (
    sets
      .map((labels) => labels.join(' ').replace(/^(.+) ↑ \1 ← \1 ↓ \1 →$/, '$1'))
      // A line may break between the sets, but not within one.
      .map((set) => set.replaceAll(' ', '\u00a0'))
      .join(' or ')
  );
}
