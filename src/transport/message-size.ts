import { HitconfirmError } from '../base/error.js';

/** What every browser's data channels and the server's relay can carry. */
const MAX_MESSAGE_BYTES: number = 16 * 1024;

export function checkMessageSize({ byteLength }: Uint8Array): void {
  if (byteLength > MAX_MESSAGE_BYTES) {
    const problem = `A message may have ${MAX_MESSAGE_BYTES} bytes, not ${byteLength}. Send it in pieces`;
    throw new HitconfirmError('invalid-option', problem);
  }
}
