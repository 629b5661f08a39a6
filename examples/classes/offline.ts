// The game's own entry, for two players at one keyboard.
import { Bout } from './game/bout.js';

const KEYS: string[][] = [
  ['KeyA', 'KeyD', 'KeyW', 'KeyF', 'KeyG'],
  ['ArrowLeft', 'ArrowRight', 'ArrowUp', 'KeyK', 'KeyL'],
];
const pen = document.querySelector('canvas')?.getContext('2d') as CanvasRenderingContext2D;
const held = new Set<string>();
addEventListener('keydown', ({ code }) => held.add(code));
addEventListener('keyup', ({ code }) => held.delete(code));

const bout = new Bout();
const loop = setInterval(() => {
  const pads = KEYS.map((codes) => codes.map((code) => held.has(code)));
  bout.update(pads.map(([left, right, jump, punch, fire]) => ({ left, right, jump, punch, fire })));
  bout.draw(pen);
  if (bout.winner !== undefined) clearInterval(loop);
}, 1000 / 60);
