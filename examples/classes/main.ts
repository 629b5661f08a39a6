import { keyboard, runLoop } from 'hitconfirm';
import { element } from '../shared/page.js';
import { playOrWatch } from '../shared/play-or-watch.js';
import { goOnline } from './online.js';

const pen = element<HTMLCanvasElement>('canvas').getContext('2d') as CanvasRenderingContext2D;

export const match = await playOrWatch(goOnline, 'Walk with the arrow keys, and throw with the space bar.');
runLoop(match, {
  input: keyboard({ left: 'ArrowLeft', right: 'ArrowRight', toss: 'Space' }),
  render: ({ state }) => state.draw(pen),
});
