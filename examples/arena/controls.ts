import { combineInputs, gamepad, type InputSource, keyboard } from 'hitconfirm';
import { onScreenButtons } from '../shared/on-screen-buttons.js';
import type { ArenaMatch } from './game.js';
import { type Pad, Ship } from './game.js';

export function controls(): InputSource<Pad> {
  return combineInputs<Pad>([
    keyboard({
      left: ['KeyA', 'ArrowLeft'],
      right: ['KeyD', 'ArrowRight'],
      up: ['KeyW', 'ArrowUp'],
      down: ['KeyS', 'ArrowDown'],
      fire: ['KeyJ', 'Space'],
    }),
    gamepad({
      left: ['dpadLeft', 'leftStickLeft'],
      right: ['dpadRight', 'leftStickRight'],
      up: ['dpadUp', 'leftStickUp'],
      down: ['dpadDown', 'leftStickDown'],
      fire: ['south', 'rightTrigger'],
    }),
    onScreenButtons<Pad>(),
  ]);
}

export function autopilot(match: ArenaMatch): InputSource<Pad> {
  return (): Partial<Pad> =>
    match.state
      ?.all(Ship)
      .find(({ owner }) => owner !== null && match.players[owner].local)
      ?.autopilot() ?? {};
}
