import type { Reach } from './characters.js';

// The rules use whole pixels, from the middle of the floor and upwards. Sums of those are alike in every engine.

/** How far from the middle a fighter can go. */
export const WALL: number = 400;
export const BODY_WIDTH: number = 88;

export interface Area {
  readonly left: number;
  readonly right: number;
  readonly bottom: number;
  readonly top: number;
}

export function place({ near, far, bottom, top }: Reach, x: number, y: number, facing: number): Area {
  const ends = [x + near * facing, x + far * facing];
  return { left: Math.min(...ends), right: Math.max(...ends), bottom: y + bottom, top: y + top };
}

export function overlap(a: Area, b: Area): boolean {
  return a.left < b.right && b.left < a.right && a.bottom < b.top && b.bottom < a.top;
}

export function withinWalls(x: number): number {
  return Math.max(-WALL, Math.min(WALL, x));
}
