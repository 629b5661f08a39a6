import { combineInputs, type DisposableSource, gamepad, type InputSource, keyboard } from 'hitconfirm';
import type { Pad } from './input.js';
import type { Owner } from './layouts.js';
import { followLayouts } from './saved-layouts.js';

export interface ControlOptions {
  readonly owner?: Owner;
  /** Which gamepad to read. Default: all. */
  readonly pad?: number;
  /** Buttons on the screen. */
  readonly touch?: InputSource<Pad>;
}

/** A player's keys and gamepad as they have bound them, even if they do that in another tab meanwhile. */
export function controls({ owner = 'alone', pad, touch }: ControlOptions = {}): DisposableSource<Pad> {
  const [keys, buttons] = [keyboard<Pad>({}), gamepad<Pad>({}, { pad })];
  const following = new AbortController();
  followLayouts((layouts): void => {
    keys.remap(layouts[owner].keyboard);
    buttons.remap(layouts[owner].gamepad);
  }, following.signal);
  const source = combineInputs<Pad>(touch ? [keys, buttons, touch] : [keys, buttons], {
    opposites: [
      ['left', 'right'],
      ['up', 'down'],
    ],
    whenOpposed: 'lastWins',
  });
  const { dispose } = source;
  source.dispose = (): void => {
    following.abort();
    dispose();
  };
  return source;
}
