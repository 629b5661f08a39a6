import { combineInputs, type DisposableSource, gamepad, type InputSource, keyboard } from 'hitconfirm';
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
      onScreenButtons(),
    ],
    { opposites: [['left', 'right']], whenOpposed: 'lastWins' },
  );
}

/** Any function is an input source. This one makes the key legend work under a finger. */
function onScreenButtons(): InputSource<Pad> {
  const held: Record<string, boolean> = {};
  let tapped: Record<string, boolean> = {};
  for (const button of document.querySelectorAll<HTMLElement>('[data-control]')) {
    const field = button.dataset.control as string;
    button.onpointerdown = (): void => {
      held[field] = true;
      tapped[field] = true;
    };
    button.onpointerup = button.onpointerleave = (): void => {
      held[field] = false;
    };
  }
  return (): Partial<Pad> => {
    const pad = { ...held, ...tapped };
    tapped = {};
    return pad;
  };
}
