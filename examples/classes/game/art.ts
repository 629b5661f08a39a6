export type Pen = CanvasRenderingContext2D;

export const WIDTH: number = 480;
export const HEIGHT: number = 270;
export const FLOOR: number = 240;
export const pixelRatio: number = globalThis.devicePixelRatio ?? 1;
export let isLoaded: boolean = false;

export function sprite(shapes: string): HTMLImageElement {
  const image = new Image();
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="240" height="240" viewBox="-30 -30 60 60">${shapes}</svg>`;
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  return image;
}

export const BOAT: HTMLImageElement = sprite(
  '<path d="M-28 14h56l-10 12h-38z" fill="#2b1b3d"/><path d="M2-28q24 20 20 38H2zM-2-20l-20 30h20z" fill="#fde8d0"/>',
);
BOAT.onload = (): void => {
  isLoaded = true;
};

export function box(pen: Pen, colour: string | CanvasGradient, ...area: [number, number, number, number]): void {
  pen.fillStyle = colour;
  pen.fillRect(...area);
}

export function disc(pen: Pen, colour: string, x: number, y: number, radius: number): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}
