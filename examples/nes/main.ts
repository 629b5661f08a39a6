import { keyboard } from 'hitconfirm';
import { playOnline } from 'hitconfirm/online';
import { game, picture } from './online.js';

const pen = document.querySelector('canvas')?.getContext('2d') as CanvasRenderingContext2D;
const image: ImageData = pen.createImageData(256, 240);
const pixels: Uint32Array = new Uint32Array(image.data.buffer);
const OPAQUE: number = 0xff000000;

export const online = playOnline({
  game,
  room: { spectators: 8 },
  watch: new URLSearchParams(location.search).has('watch'),
  input: keyboard({ up: 'ArrowUp', down: 'ArrowDown', left: 'ArrowLeft', right: 'ArrowRight' }),
  render(): void {
    for (let i = 0; i < picture.length; i++) pixels[i] = OPAQUE | picture[i];
    pen.putImageData(image, 0, 0);
  },
});
