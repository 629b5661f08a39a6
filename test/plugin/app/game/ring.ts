import { Fighter } from './fighter.js';
import * as pads from './pads.js';

enum Round {
  First = 1,
}

export let score: number = 0;
let round = Round.First;
const sparks: number[] = [];
const LUCK = Array.from({ length: 8 }, () => Math.random());

export default class Ring {
  fighters: Fighter[] = [new Fighter(), new Fighter()];

  update(): void {
    this.fighters.forEach((fighter, i) => {
      if (!pads.held[i]) return;
      score += fighter.punch() * LUCK[round++ % 8];
      if (sparks.push(score) > 5) score += sparks.shift() as number;
      score %= 1000;
    });
  }
}

export function fail(): never {
  throw new Error(`round ${round ** 2}`);
}

export function counter(): () => number {
  let count = 0;
  return () => count++;
}
