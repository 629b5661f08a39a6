import { chosenCharacter, FRAME_DATA } from './characters.js';

export function drawPortrait(canvas: HTMLCanvasElement, id: string): void {
  canvas.getContext('2d')?.fillText(FRAME_DATA[chosenCharacter({ character: id }, 0)].name, 10, 20);
}
