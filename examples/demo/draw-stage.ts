export const WIDTH: number = 960;
export const HEIGHT: number = 480;
export const FLOOR: number = 424;

const HORIZON: number = 380;

/** Paints the scenery once, so that a frame only has to copy it. */
export function paintStage(): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement('canvas'), { width: WIDTH, height: HEIGHT });
  const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
  const gradient = (top: number, bottom: number, ...colours: string[]): CanvasGradient => {
    const fill = pen.createLinearGradient(0, top, 0, bottom);
    for (const [at, colour] of colours.entries()) fill.addColorStop(at / (colours.length - 1), colour);
    return fill;
  };

  pen.fillStyle = gradient(0, HORIZON, '#150f33', '#3a1c5c', '#a1396b', '#f58f5c');
  pen.fillRect(0, 0, WIDTH, HORIZON);
  pen.fillStyle = '#fff8';
  for (let star = 1; star < 60; star++) pen.fillRect((star * star * 97) % WIDTH, (star * 53) % 170, 1.5, 1.5);
  pen.fillStyle = gradient(160, HORIZON, '#ffe9a3', '#ff7b6b');
  pen.arc(WIDTH / 2, 285, 115, 0, 2 * Math.PI);
  pen.fill();

  for (const [layer, colour] of ['#6d2d68', '#45215a', '#2b1745'].entries()) {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.moveTo(0, HORIZON);
    for (let x = 0; x <= WIDTH; x += 40) {
      const towardsEdge = Math.abs(x / WIDTH - 0.5) * (190 - 55 * layer);
      pen.lineTo(x, 330 + 16 * layer - towardsEdge + 14 * Math.sin(x * x + layer));
    }
    pen.lineTo(WIDTH, HORIZON);
    pen.fill();
  }

  pen.fillStyle = gradient(HORIZON, HEIGHT, '#5b3358', '#211533');
  pen.fillRect(0, HORIZON, WIDTH, HEIGHT - HORIZON);
  pen.strokeStyle = '#ffb58a26';
  pen.beginPath();
  for (let board = -10; board <= 10; board++) {
    pen.moveTo(WIDTH / 2 + board * 52, HORIZON);
    pen.lineTo(WIDTH / 2 + board * 104, HEIGHT);
  }
  for (const depth of [0, 14, 36, 68]) pen.rect(-1, HORIZON + depth, WIDTH + 2, HEIGHT);
  pen.stroke();
  return canvas;
}
