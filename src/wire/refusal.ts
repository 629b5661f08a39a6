import { HitconfirmError } from '../base/error.js';
import type { SignalingErrorCode } from './signaling.js';

/** An error meant for the client. Any other is the server's own fault, and is only logged. */
export class Refusal extends HitconfirmError {
  declare readonly code: SignalingErrorCode;

  constructor(code: SignalingErrorCode, message: string) {
    super(code, message);
  }
}
