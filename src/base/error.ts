import type { ErrorCode } from './error-code.js';

/** The one error type. Branch on `code`; later versions may add codes, so keep a default branch. */
export class HitconfirmError extends Error {
  /** Always `'HitconfirmError'`. */
  override readonly name: string = 'HitconfirmError';
  /** What went wrong, for a program to branch on. The message is for people, and may change. */
  readonly code: ErrorCode;
  /** With the code `'diverged'`: the first tick whose checksum differs. */
  declare readonly tick?: number;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Shows a value in an error message: quoted, on one line and short, whoever wrote it. */
export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

export function isWhole(value: unknown, min: number, max: number): value is number {
  return Number.isInteger(value) && (value as number) >= min && (value as number) <= max;
}

export function checkOption(name: string, value: unknown, rule: string, holds: boolean): void {
  if (!holds) throw new HitconfirmError('invalid-option', `${name} must be ${rule}, not ${show(value)}`);
}

export function wholeOption(name: string, value: unknown, min: number, max: number): number {
  checkOption(name, value, `a whole number from ${min} to ${max}`, isWhole(value, min, max));
  return value as number;
}

/** A misspelt option would otherwise do nothing, without a word. */
export function checkKeys(what: string, given: object, known: readonly string[]): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  throw new HitconfirmError('invalid-option', `There is no ${what} ${show(unknown)}. Choose from: ${known.join(', ')}`);
}
