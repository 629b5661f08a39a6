import type { DelayRange } from './options.js';

/** In ticks of latency. It keeps a link that sits on the edge between two delays from flipping between them. */
const DELAY_HYSTERESIS: number = 0.3;

export function within({ min, max }: DelayRange, value: number): number {
  return Math.min(max, Math.max(min, value));
}

/** Hides half of the latency, and more only where the rollback window could not cover the rest. */
export function chooseDelay(range: DelayRange, latency: number, window: number, current?: number): number {
  const delayFor = (ticks: number): number =>
    within(range, Math.max(Math.ceil(ticks / 2), Math.ceil(ticks) + 1 - window));
  const stillFits =
    current !== undefined &&
    current >= delayFor(latency - DELAY_HYSTERESIS) &&
    current <= delayFor(latency + DELAY_HYSTERESIS);
  return stillFits ? current : delayFor(latency);
}
