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

export function isText(value: unknown, min: number, max: number): value is string {
  return typeof value === 'string' && value.length >= min && value.length <= max;
}

/** Whether it has fields, which a list, a function and null do not. */
export function isObject(value: unknown): boolean {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A mistake in an option or an argument. */
export function invalid(problem: string, options?: ErrorOptions): HitconfirmError {
  return new HitconfirmError('invalid-option', problem, options);
}

export function checkOption(name: string, value: unknown, rule: string, holds: boolean): void {
  if (!holds) throw invalid(`${name} must be ${rule}, not ${show(value)}`);
}

export function checkFunction(name: string, value: unknown): void {
  checkOption(name, value, 'a function', typeof value === 'function');
}

export function checkText(name: string, value: unknown, min: number, max: number): void {
  checkOption(name, value, `a string of ${min ? `${min} to` : 'at most'} ${max} characters`, isText(value, min, max));
}

export function wholeOption(name: string, value: unknown, min: number, max: number): number {
  checkOption(name, value, `a whole number from ${min} to ${max}`, isWhole(value, min, max));
  return value as number;
}

/** A misspelt option would otherwise do nothing, without a word. */
export function checkKeys(what: string, given: object, known: readonly string[]): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown !== undefined) throw invalid(`There is no ${what} ${show(unknown)}. Choose from: ${known.join(', ')}`);
}
