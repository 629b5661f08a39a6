import { invalid } from '../base/error.js';
import { isRoomCode } from '../wire/signaling.js';

/** The code travels with the server's token, so that a page has one string to keep. */
export function writeToken(token: string, code: string): string {
  return `${token}:${code}`;
}

export function readToken(text: unknown): { token: string; code: string } {
  const [, token, code] = /^([^:]{1,128}):(.*)$/s.exec(typeof text === 'string' ? text : '') ?? [];
  if (isRoomCode(code)) return { token, code };
  throw invalid('token must be the value of an earlier room.token');
}
