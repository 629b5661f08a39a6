import { box, disc, FLOOR, type Pen, WIDTH } from './art.js';
import { Fireball } from './fireball.js';
import { playSound } from './sound.js';

export type Pad = Record<'left' | 'right' | 'jump' | 'punch' | 'fire', boolean>;
type Move = 'stand' | 'punch' | 'throw' | 'hurt';

export class Fighter {
  static readonly GRAVITY: number = 0.5;
  readonly colour: string;
  x: number = 0;
  y: number = FLOOR;
  facing: number = 1;
  health: number = 100;
  wins: number = 0;
  fireballs: Fireball[] = [];
  #fall: number = 0;
  #move: Move = 'stand';
  #age: number = 0;
  #thrownAt: number = 0;

  readonly #moves: Record<Move, (pad: Pad, rival: Fighter) => void> = {
    stand: (pad, rival) => {
      this.facing = Math.sign(rival.x - this.x) || this.facing;
      this.x += 2.5 * (+pad.right - +pad.left);
      if (pad.jump && this.y === FLOOR) this.#fall = -10;
      if (pad.punch) this.#begin('punch');
      else if (pad.fire && Date.now() - this.#thrownAt > 1200) this.#begin('throw');
    },
    punch: (_, rival) => {
      if (this.#age === 5 && !rival.isHitAt(this.x + 34 * this.facing, this.y - 45, 9)) playSound(330);
      if (this.#age > 20) this.#begin('stand');
    },
    throw: (_, rival) => {
      this.#thrownAt = Date.now();
      if (this.#age === 8) this.fireballs.push(new Fireball(this, rival));
      if (this.#age > 24) this.#begin('stand');
    },
    hurt: () => {
      this.x -= 5 * this.facing * 0.85 ** this.#age;
      if (this.#age > 14 && this.health > 0) this.#begin('stand');
    },
  };

  constructor(colour: string) {
    this.colour = colour;
  }

  enter(x: number): void {
    Object.assign(this, { x, health: 100, fireballs: [] });
    this.#begin('stand');
  }

  update(pad: Pad, rival: Fighter): void {
    this.#age++;
    this.#moves[this.#move](pad, rival);
    this.#fall = this.y < FLOOR || this.#fall < 0 ? this.#fall + Fighter.GRAVITY : 0;
    this.y = Math.min(FLOOR, this.y + this.#fall);
    if (Math.hypot(rival.x - this.x, rival.y - this.y) < 28) this.x -= 2.5 * this.facing;
    this.x = Math.max(20, Math.min(WIDTH - 20, this.x));
    this.fireballs = this.fireballs.filter((fireball) => fireball.update());
  }

  isHitAt(x: number, y: number, damage: number): boolean {
    if (Math.hypot(x - this.x, (y - this.y + 36) / 2) > 20) return false;
    this.health = Math.max(0, this.health - damage - Math.floor(Math.random() * 4));
    this.#begin('hurt');
    playSound(110);
    return true;
  }

  draw(pen: Pen): void {
    box(pen, '#0004', Math.round(this.x) - 20, FLOOR, 40, 5);
    const colour = this.#move === 'hurt' && this.#age < 6 ? 'white' : this.colour;
    const reach = (this.#move === 'punch' || this.#move === 'throw') && this.#age > 3 && this.#age < 14 ? 34 : 17;
    const stride = 3 * Math.sin(this.x / 7);
    pen.save();
    pen.translate(this.x, this.y);
    pen.scale(this.facing, 1);
    if (this.#move === 'hurt') pen.rotate(this.health ? -0.2 : -Math.min(1.5, this.#age / 10));
    for (const x of [stride - 11, 3 - stride]) box(pen, colour, x, -26, 9, 26);
    box(pen, colour, -12, -54, 24, 30);
    box(pen, '#221a33', -13, -29, 26, 4);
    disc(pen, '#f2c29b', 1, -63, 10);
    box(pen, colour, -11, -70, 22, 4);
    box(pen, '#221a33', 5, -64, 3, 3);
    box(pen, '#f2c29b', 0, -49, reach, 7);
    disc(pen, 'white', reach, -46, 6);
    pen.restore();
    for (const fireball of this.fireballs) fireball.draw(pen);
  }

  #begin(move: Move): void {
    this.#move = move;
    this.#age = 0;
  }
}
