import type { CharacterId } from '../characters.js';
import type { Impact } from '../types.js';
import { FLOOR, GOLD, glow, oval, type Pen, scatter, shape, WIDTH } from './pen.js';

export const SPARK_KINDS = ['hit', 'heavyHit', 'block', 'step', 'thud'] as const;
export const SPARK_FRAMES: number = 18;

export interface Spark extends Impact {
  readonly kind: (typeof SPARK_KINDS)[number];
  readonly frame: number;
}

export function drawSpark(pen: Pen, { kind, x, y, direction, frame }: Spark, time: number): void {
  const progress = Math.max(0, Math.min(1, (time - frame) / SPARK_FRAMES));
  const spread = 1 - (1 - progress) ** 3;
  pen.save();
  pen.translate(WIDTH / 2 + x, FLOOR - y);
  pen.scale(direction, 1);
  if (kind === 'step' || kind === 'thud') {
    pen.globalAlpha = 0.5 * (1 - progress);
    const width = kind === 'thud' ? 40 : 20;
    for (let puff = -3; puff <= 3; puff++)
      oval(pen, [puff * width * spread, -4 - 14 * spread * scatter(puff)], 8 + 10 * spread, 5 + 7 * spread, '#f3c9c0');
  } else if (kind === 'block') {
    pen.globalAlpha = 1 - progress;
    pen.scale(0.7 + 0.6 * spread, 0.7 + 0.6 * spread);
    glow(pen, [0, 0], 60, '#5cc8ff');
    shape(pen, 'M8-52 Q-38 0 8 52 Q-16 0 8-52 M-16-34 Q-46 0-16 34 Q-36 0-16-34', '#e2f7ff');
  } else drawBurst(pen, kind === 'heavyHit' ? 1.35 : 0.85, progress, spread, frame);
  pen.restore();
}

function drawBurst(pen: Pen, size: number, progress: number, spread: number, seed: number): void {
  const left = 1 - progress;
  pen.scale(size, size);
  glow(pen, [0, 0], 64 * left, '#ff9a3c');
  for (let ray = 0; ray < 11; ray++) {
    pen.rotate((2 * Math.PI) / 11);
    const tip = (26 + 50 * scatter(seed + ray)) * (0.6 + 0.6 * spread);
    const root = tip * progress;
    shape(
      pen,
      `M${root} 0 L${root + 8 * left} ${-5 * left} L${tip} 0 L${root + 8 * left} ${5 * left}Z`,
      ray % 2 ? GOLD : '#fff',
    );
    oval(pen, [tip * 1.15, 9], 3.5 * left, 1.6 * left, '#ffe9a8');
  }
  oval(pen, [0, 0], 14 * left ** 2, 14 * left ** 2, '#fff');
}

/** Draws about the origin, flying right. */
export function drawProjectile(pen: Pen, character: CharacterId, colour: string, time: number): void {
  glow(pen, [0, 0], 84, colour);
  const flicker = 5 * Math.sin(time * 0.9);
  const outline =
    character === 'ilka'
      ? `M0-26 A26 26 0 0 1 0 26 Q-30 26 ${flicker - 66} 20 L-38 10 L${-104 - flicker} 0 L-38-9 L${-72 - flicker}-22 Q-30-26 0-26`
      : `M-90 31 Q-56 22-48 ${flicker - 8} Q-40 8-32 6 Q-24 ${-52 - flicker} 14-42 Q36-34 36-14 Q14-26 12-2 Q14 22 38 31Z`;
  for (const [scale, fill] of [
    [1, colour],
    [0.8, '#ffffff80'],
    [0.55, '#fff'],
  ] as const) {
    pen.save();
    // A wave's core stays on the floor.
    pen.translate(0, character === 'ilka' ? 0 : 31 * (1 - scale));
    pen.scale(scale, scale);
    shape(pen, outline, fill);
    pen.restore();
  }
  for (let mote = 0; mote < 9; mote++) {
    const life = (time / 22 + scatter(mote)) % 1;
    oval(pen, [-20 - 110 * life, 56 * (scatter(mote + 20) - 0.6)], 5 * (1 - life), 3 * (1 - life), colour);
  }
}
