import type { CharacterId } from '../characters.js';
import type { Look } from './looks.js';
import { INK, type Pen, shape } from './pen.js';

export type Mood = 'calm' | 'fierce' | 'pained';

/** Draws a head about the origin, looking right, with y downwards. */
export function drawHead(pen: Pen, character: CharacterId, look: Look, mood: Mood, time: number): void {
  const { skin, hair, trim } = look;
  if (character === 'ilka') {
    const [sway, flick] = [4 * Math.sin(time / 9), 7 * Math.sin(time / 9 - 1.2)];
    const tail = `M-10-18 Q-30 ${sway - 42} -46 ${sway - 14} Q-54 ${flick + 6} -74 ${flick + 10}`;
    shape(pen, `${tail} Q-52 ${flick + 22} -38 ${sway + 4} Q-28-18-16-8Z`, hair[1], 3);
    shape(pen, `${tail} Q-50 ${flick + 13} -41 ${sway - 6} Q-29-26-14-13Z`, hair[0]);
    shape(pen, 'M-17-4 Q-17-21 1-21 Q18-20 18-3 L21 5 L18 7 Q16 19 9 20 Q-15 16-17-4Z', skin[1], 3);
    shape(pen, 'M-5-16 L17-12 L18-3 L21 5 L18 7 Q16 19 9 19 Q-6 12-5-16Z', skin[0]);
    shape(pen, 'M-15 10 Q-28-22-1-26 Q22-26 25-5 L15-12 L13-6 L5-13 L-2-6 L-4 7 L-9-2Z', hair[0], 2);
    shape(pen, 'M-22-16 L-14-25 L-10-20 L-18-11Z', trim[0], 1.5);
  } else {
    shape(pen, 'M-20-10 L-30-18 L-18-21 L-23-32 L-9-28 L-9-39 L2-30 L8-37 L13-17Z', look.top[0], 3);
    shape(pen, 'M-19-3 Q-19-22 1-22 Q19-21 20-4 L24 5 L19 8 L17 20 Q-17 22-19-3Z', skin[1], 3);
    shape(pen, 'M-8-18 Q16-25 20-4 L24 5 L19 8 L0 12 Q-9 0-8-18Z', skin[0]);
    shape(pen, 'M-9-2 L-3 0 Q0 10 9 8 L21 8 Q27 24 15 34 Q-12 28-9-2Z', hair[0], 2);
    shape(pen, 'M-16 6 a3.5 3.5 0 1 0 7 0 a3.5 3.5 0 1 0-7 0', '#ffd447', 1);
  }
  if (mood === 'pained') shape(pen, 'M5-5 L15 0 L5 4 L5 2 L10 0 L5-3Z', INK);
  else {
    shape(pen, 'M5-3 L15-1 L14 3.5 L7 3.5Z', '#fff', 0.8);
    shape(pen, 'M10.5-2 L14.5-1 L14 3.5 L10.5 3.5Z M3-7.5 L18-3.5 L17-1 L3-4.5Z', INK);
  }
  if (mood === 'calm') shape(pen, 'M9 12 L17 11.5 L17 13 L9 13.5Z', character === 'ilka' ? '#9c3550' : skin[0]);
  else shape(pen, 'M8 11 L17 10.5 L15 16 L10 16Z', mood === 'fierce' ? '#fff' : '#8c1f3c', 1);
}
