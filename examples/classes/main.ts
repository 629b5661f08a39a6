import { keyboard, runLoop } from 'hitconfirm';
import { element } from '../shared/page.js';
import { playOrWatch } from '../shared/play-or-watch.js';
import { goOnline } from './online.js';

const pen = element<HTMLCanvasElement>('canvas').getContext('2d') as CanvasRenderingContext2D;

export const match = await playOrWatch(goOnline, 'Move with the arrow keys. Z punches, and X throws fire.');
runLoop(match, {
  input: keyboard({ left: 'ArrowLeft', right: 'ArrowRight', jump: 'ArrowUp', punch: 'KeyZ', fire: 'KeyX' }),
  render: ({ state }) => state.draw(pen),
});
