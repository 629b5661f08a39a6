import { HitconfirmError } from '../base/error.js';
import type { ErrorCode } from '../base/error-code.js';

/** One cause often spreads to many fields. */
const MOST_FINDINGS: number = 20;

/** The mistakes that a test has found, each once, in order. */
export class Findings {
  readonly #found: Map<string, HitconfirmError> = new Map();

  get areEnough(): boolean {
    return this.#found.size >= MOST_FINDINGS;
  }

  get any(): boolean {
    return this.#found.size > 0;
  }

  has(code: ErrorCode): boolean {
    return [...this.#found.values()].some((finding) => finding.code === code);
  }

  /** Two findings are the same if their `subject` differs only in its numbers. `tick` is -1 for `init`. */
  add(code: ErrorCode, tick: number, problem: string, subject: string = problem): void {
    const key = subject.replace(/\[\d+]|#\d+/g, '');
    const when = tick < 0 ? 'after init' : `tick ${tick}`;
    if (!this.#found.has(key) && !this.areEnough)
      this.#found.set(key, new HitconfirmError(code, `${when}: ${problem}`));
  }

  /** One error with a line for each finding, and the code of the first. */
  toError(cause?: unknown): HitconfirmError {
    const errors = [...this.#found.values()];
    const lines = [...errors.map(({ message }) => message), ...(cause ? [`Then the test stopped at ${cause}`] : [])];
    return new HitconfirmError(errors[0].code, lines.join('\n'), { cause });
  }
}
