import { type Pen, sprite, WIDTH } from './art.js';
import type { Fighter } from './fighter.js';

const { atan2, cos, sin } = Math;
const WOBBLES: number[] = Array.from({ length: 8 }, () => Math.random() * 2 * Math.PI);

export class Fireball {
  static thrown: number = 0;
  readonly #wobble: number = WOBBLES[Fireball.thrown++ % WOBBLES.length];
  readonly #image: HTMLImageElement;
  readonly #target: Fighter;
  readonly #angle: number;
  #x: number;
  #y: number;

  constructor(thrower: Fighter, target: Fighter) {
    this.#image = sprite(`<circle r="28" fill="${thrower.colour}" opacity=".7"/><circle r="16" fill="white"/>`);
    this.#target = target;
    this.#x = thrower.x + 24 * thrower.facing;
    this.#y = thrower.y - 45;
    this.#angle = atan2(target.y - thrower.y, target.x - thrower.x);
  }

  /** Returns whether it flies on. */
  update(): boolean {
    this.#x += 4 * cos(this.#angle);
    this.#y += 4 * sin(this.#angle) + sin(this.#wobble + performance.now() / 60);
    return !this.#target.isHitAt(this.#x, this.#y, 6) && Math.abs(this.#x - WIDTH / 2) + Math.abs(this.#y) < 2 * WIDTH;
  }

  draw(pen: Pen): void {
    pen.drawImage(this.#image, this.#x - 12, this.#y - 12, 24, 24);
  }
}
