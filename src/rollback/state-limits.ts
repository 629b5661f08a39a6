import { HitconfirmError } from '../base/error.js';

// Of a state that travels: to a spectator, to a returning player or into a replay.
export const MAX_STATE_BYTES: number = 16 * 2 ** 20;
export const MAX_STATE_VALUES: number = 2_000_000;

export function checkStateSize(size: number, limit: number, unit: string): void {
  if (size <= limit) return;
  const problem = `The game's state takes ${size} ${unit}, and at most ${limit} can be sent or stored`;
  throw new HitconfirmError('state-too-large', problem);
}

/** Whether `serialize` has refused a state, which leaves the match unharmed. */
export function cannotTravel(error: unknown): error is HitconfirmError {
  return error instanceof HitconfirmError && (error.code === 'state-too-large' || error.code === 'invalid-state');
}

/** For the bytes of a state that come from a peer or a file. */
export function checkSaved(holds: unknown, why: string = 'it is damaged'): asserts holds {
  if (!holds) throw new HitconfirmError('malformed', `The saved state cannot be read: ${why}`);
}
