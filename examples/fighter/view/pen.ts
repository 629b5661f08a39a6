export type Pen = CanvasRenderingContext2D;
export type Point = readonly [x: number, y: number];

export const WIDTH: number = 960;
export const HEIGHT: number = 540;
export const FLOOR: number = 488;
export const INK: string = '#140c24';
export const GOLD: string = '#ffd447';

export function between([x, y]: Point, [toX, toY]: Point, share: number): Point {
  return [x + (toX - x) * share, y + (toY - y) * share];
}

/** A number from 0 to 1 that looks random, and is the same on every frame. */
export function scatter(seed: number): number {
  return Math.abs(Math.sin(seed * 127.1 + 3.7) * 43_758.5) % 1;
}

export function fade(pen: Pen, top: number, bottom: number, ...colours: string[]): CanvasGradient {
  const fill = pen.createLinearGradient(0, top, 0, bottom);
  for (const [at, colour] of colours.entries()) fill.addColorStop(at / (colours.length - 1), colour);
  return fill;
}

export function oval(pen: Pen, [x, y]: Point, width: number, height: number, fill: string | CanvasGradient): void {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.ellipse(x, y, width, height, 0, 0, 2 * Math.PI);
  pen.fill();
}

/** `colour` is `#rrggbb`. */
export function glow(pen: Pen, [x, y]: Point, radius: number, colour: string): void {
  const fill = pen.createRadialGradient(x, y, 0, x, y, radius);
  fill.addColorStop(0, `${colour}b0`);
  fill.addColorStop(0.4, `${colour}48`);
  fill.addColorStop(1, `${colour}00`);
  oval(pen, [x, y], radius, radius, fill);
}

/** Fills an SVG path, with an outline of the given width. */
export function shape(pen: Pen, data: string, fill: string | CanvasGradient, outline = 0): void {
  const path = new Path2D(data);
  if (outline) Object.assign(pen, { strokeStyle: INK, lineWidth: 2 * outline, lineJoin: 'round' }).stroke(path);
  pen.fillStyle = fill;
  pen.fill(path);
}

export function write(
  pen: Pen,
  text: string,
  [x, y]: Point,
  size: number,
  fill: string | CanvasGradient,
  textAlign: CanvasTextAlign = 'center',
  maxWidth: number = WIDTH,
): void {
  const font = `italic 900 ${size}px system-ui, sans-serif`;
  Object.assign(pen, {
    font,
    fillStyle: fill,
    textAlign,
    strokeStyle: INK,
    lineWidth: 2 + size / 7,
    lineJoin: 'round',
  });
  pen.strokeText(text, x, y + size / 22, maxWidth);
  pen.fillText(text, x, y, maxWidth);
}
