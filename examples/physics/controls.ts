import { combineInputs, gamepad, type InputSource, keyboard, type Match } from 'hitconfirm';
import { onScreenButtons } from '../shared/on-screen-buttons.js';
import { type Pad, type Pitch, Striker } from './game.js';

export function controls(): InputSource<Pad> {
  return combineInputs<Pad>([
    keyboard({
      left: ['KeyA', 'ArrowLeft'],
      right: ['KeyD', 'ArrowRight'],
      jump: ['KeyW', 'ArrowUp'],
      kick: ['KeyJ', 'Space'],
    }),
    gamepad({
      left: ['dpadLeft', 'leftStickLeft'],
      right: ['dpadRight', 'leftStickRight'],
      jump: ['south'],
      kick: ['west', 'rightTrigger'],
    }),
    onScreenButtons<Pad>(),
  ]);
}

export function autopilot(match: Match<Pad, Pitch>): InputSource<Pad> {
  return (): Partial<Pad> =>
    match.state
      ?.all(Striker)
      .find(({ owner }) => owner !== null && match.players[owner].local)
      ?.autopilot() ?? {};
}
