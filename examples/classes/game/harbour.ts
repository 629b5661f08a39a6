import { BOAT, box, disc, FLOOR, HEIGHT, isLoaded, type Pen, WIDTH } from './art.js';

const STARS = Array.from({ length: 40 }, () => ({ x: Math.random() * WIDTH, y: Math.random() ** 2 * 110 }));
let ripple: number = 0;

export class Harbour {
  readonly #boat = { image: BOAT, x: 0, y: 0 };

  draw(pen: Pen): void {
    const sky = pen.createLinearGradient(0, 0, 0, 170);
    sky.addColorStop(0, '#1d1646');
    sky.addColorStop(1, '#e8745c');
    box(pen, sky, 0, 0, WIDTH, 170);
    for (const { x, y } of STARS) box(pen, '#fff8', x, y, 1, 1);
    disc(pen, '#ffd38a', WIDTH / 2, 165, 38);
    box(pen, '#35346e', 0, 170, WIDTH, FLOOR - 170);
    ripple += 0.03;
    for (let i = 0; i < 7; i++)
      box(pen, '#ffd38a70', 205 + 4 * i + 5 * Math.sin(ripple + 2 * i), 174 + 7 * i, 70 - 8 * i, 2);

    const boat = this.#boat;
    boat.x = ((performance.now() / 150 + 100) % (WIDTH + 60)) - 60;
    boat.y = 122 + 2 * Math.sin(performance.now() / 400);
    if (isLoaded) pen.drawImage(boat.image, boat.x, boat.y, 60, 60);
    box(pen, '#a06c4a', 0, FLOOR - 12, WIDTH, HEIGHT);
    box(pen, '#5c3a2e', 0, FLOOR + 14, WIDTH, HEIGHT);
  }
}
