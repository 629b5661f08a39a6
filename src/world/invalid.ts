import { HitconfirmError } from '../base/error.js';

/** A mistake in how a world is described or used. */
export function invalid(problem: string): HitconfirmError {
  return new HitconfirmError('invalid-world', problem);
}
