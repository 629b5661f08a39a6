import { extra, fromBigInt, scale } from './exact.js';

// A step is a 128th of a doubling. Its logarithm's head has an exact product with any count of steps.
export const STEP: number = 0.0054152123482253955;
export const STEP_TAIL: number = -1.0082281460997769e-13;

/** 2^(n/128) for n below 128, each as a head of 24 bits and a tail. The long number is 2^(96 + 1/128). */
function stepPowers(): Float64Array {
  const table = new Float64Array(256);
  for (let at = 0, power = 1n << 96n; at < 256; at += 2, power = (power * 79658363602065864296602447411n) >> 96n) {
    const head = fromBigInt(power, 96);
    table[at] = Math.fround(head);
    table[at + 1] = head - table[at] + extra.tail;
  }
  return table;
}

export const STEP_POWERS: Float64Array = /* @__PURE__ */ stepPowers();

/** The steps from 1 to 1 + n/1024, to within 0.7 of one. */
const stepsWithinDoubling = (): Uint8Array =>
  new Uint8Array(1024).map((_, n) => ((n * 1.865e-8 - 7.05e-5) * n + 0.1776) * n + 0.6);

const STEPS_WITHIN_DOUBLING: Uint8Array = /* @__PURE__ */ stepsWithinDoubling();
const bits: DataView = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** About how many steps lead from 1 to a finite x above 0. */
export function stepsTo(x: number): number {
  const tiny = x < 1e-300;
  bits.setFloat64(0, tiny ? scale(x, 64) : x);
  const word = bits.getInt32(0);
  return ((word >> 20) - (tiny ? 1087 : 1023)) * 128 + STEPS_WITHIN_DOUBLING[(word >> 10) & 1023];
}
