import { combineInputs, type DisposableSource, gamepad, keyboard } from 'hitconfirm';
import { onScreenButtons } from '../shared/on-screen-buttons.js';
import type { Pad } from './game.js';

export function controls(): DisposableSource<Pad> {
  return combineInputs<Pad>(
    [
      keyboard({
        left: ['KeyA', 'ArrowLeft'],
        right: ['KeyD', 'ArrowRight'],
        jump: ['KeyW', 'ArrowUp'],
        punch: ['KeyJ', 'KeyX'],
      }),
      gamepad({
        left: ['dpadLeft', 'leftStickLeft'],
        right: ['dpadRight', 'leftStickRight'],
        jump: ['dpadUp', 'leftStickUp', 'south'],
        punch: 'west',
      }),
      onScreenButtons<Pad>(),
    ],
    { opposites: [['left', 'right']], whenOpposed: 'lastWins' },
  );
}
