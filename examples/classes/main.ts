import { keyboard } from 'hitconfirm';
import { playOnline } from 'hitconfirm/online';
import { game } from './online.js';

const pen = document.querySelector('canvas')?.getContext('2d') as CanvasRenderingContext2D;

export const online = playOnline({
  game,
  room: { spectators: 8 },
  watch: new URLSearchParams(location.search).has('watch'),
  input: keyboard({ left: 'ArrowLeft', right: 'ArrowRight', jump: 'ArrowUp', punch: 'KeyZ', fire: 'KeyX' }),
  render: ({ state }) => state.draw(pen),
});
