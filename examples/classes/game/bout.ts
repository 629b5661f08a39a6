// A game as it might be written with no thought of a network.
import { box, disc, HEIGHT, type Pen, pixelRatio, WIDTH } from './art.js';
import { Fighter, type Pad } from './fighter.js';
import { Harbour } from './harbour.js';
import { playSound } from './sound.js';

let round: number = 0;

export class Bout {
  readonly fighters: Fighter[] = [new Fighter('#ff5d5d'), new Fighter('#4fd6c8')];
  winner: number | undefined;
  readonly #harbour: Harbour = new Harbour();
  #banner: string = '';
  #seconds: number = 0;
  #clock: ReturnType<typeof setInterval> | undefined;

  constructor() {
    this.#beginRound();
  }

  update(pads: readonly Pad[]): void {
    const [red, green] = this.fighters;
    red.update(pads[0], green);
    green.update(pads[1], red);
    if (this.#clock && !(this.#seconds && red.health && green.health)) this.#endRound();
  }

  draw(pen: Pen): void {
    // Sizing a canvas clears it.
    Object.assign(pen.canvas, { width: WIDTH * pixelRatio, height: HEIGHT * pixelRatio });
    pen.scale(pixelRatio, pixelRatio);
    this.#harbour.draw(pen);
    for (const [side, fighter] of this.fighters.entries()) {
      const outwards = side ? 1 : -1;
      const start = WIDTH / 2 + 26 * outwards;
      box(pen, '#0007', start, 14, 200 * outwards, 12);
      box(pen, fighter.colour, start, 14, 2 * fighter.health * outwards, 12);
      for (let win = 0; win < fighter.wins; win++) disc(pen, 'gold', start + (5 + 13 * win) * outwards, 35, 4);
      fighter.draw(pen);
    }
    Object.assign(pen, { fillStyle: 'white', textAlign: 'center', font: 'bold 22px sans-serif' });
    pen.fillText(`${this.#seconds}`, WIDTH / 2, 28);
    pen.fillText(this.#banner, WIDTH / 2, 95);
  }

  #beginRound(): void {
    for (const [side, fighter] of this.fighters.entries()) fighter.enter(140 + 220 * side);
    this.#seconds = 60;
    this.#clock = setInterval(() => this.#seconds--, 1000);
    this.#banner = `Round ${++round}`;
    setTimeout(() => (this.#banner = ''), 1000);
    playSound(660);
  }

  #endRound(): void {
    clearInterval(this.#clock);
    this.#clock = undefined;
    const [red, green] = this.fighters;
    const side = red.health > green.health ? 0 : 1;
    const isDraw = red.health === green.health;
    this.#banner = isDraw ? 'Draw' : `${['Red', 'Green'][side]} wins`;
    if (!isDraw && ++this.fighters[side].wins === 2) setTimeout(() => (this.winner = side), 1500);
    else setTimeout(() => this.#beginRound(), 2000);
  }
}
