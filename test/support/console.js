import { onTestFinished, vi } from 'vitest';

/** The lines that are given to `console.warn` during this test, in place of printing them. */
export function warnings() {
  const lines = [];
  const spy = vi.spyOn(console, 'warn').mockImplementation((line) => lines.push(line));
  onTestFinished(() => spy.mockRestore());
  return lines;
}
