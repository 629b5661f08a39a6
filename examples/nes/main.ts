import { keyboard, runLoop } from 'hitconfirm';
import { element } from '../shared/page.js';
import { playOrWatch } from '../shared/play-or-watch.js';
import { goOnline, picture } from './online.js';

const pen = element<HTMLCanvasElement>('canvas').getContext('2d') as CanvasRenderingContext2D;
const image: ImageData = pen.createImageData(256, 240);
const pixels: Uint32Array = new Uint32Array(image.data.buffer);
const OPAQUE: number = 0xff000000;

export const match = await playOrWatch(goOnline, 'Race to the coin with the arrow keys.');
runLoop(match, {
  input: keyboard({ up: 'ArrowUp', down: 'ArrowDown', left: 'ArrowLeft', right: 'ArrowRight' }),
  render(): void {
    for (let i = 0; i < picture.length; i++) pixels[i] = OPAQUE | picture[i];
    pen.putImageData(image, 0, 0);
  },
});
