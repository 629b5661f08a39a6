import { chosenCharacter } from '../characters.js';
import { drawFigure } from './figure.js';
import { LOOKS } from './looks.js';
import { fade, glow, type Pen } from './pen.js';
import { STANCE } from './poses.js';

/** Fills a canvas of any size with a character from the waist up. */
export function drawPortrait(canvas: HTMLCanvasElement, id: string): void {
  const character = chosenCharacter({ character: id }, 0);
  const [look] = LOOKS[character];
  const { width, height } = canvas;
  const pen = canvas.getContext('2d') as Pen;
  const scale = Math.min(width, height) / 160;
  pen.save();
  pen.fillStyle = fade(pen, 0, height, '#241548', '#6d2d68');
  pen.fillRect(0, 0, width, height);
  pen.translate(width / 2, height / 2);
  pen.scale(scale, scale);
  glow(pen, [0, 0], 105, look.energy);
  pen.translate(-2, 158);
  drawFigure(pen, { character, look, pose: STANCE, mood: 'calm', time: 0 });
  pen.restore();
}
