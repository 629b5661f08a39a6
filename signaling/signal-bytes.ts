// Signals are nearly all of a server's traffic, so their usual encoding is read and written without a general codec.
import type { Request } from './client-messages.js';

const ID_LENGTH: number = 9;
const BEFORE_TO: Buffer = Buffer.from('\x83\xa4type\xa6signal\xa2to\xa9', 'latin1');
const BEFORE_FROM: Buffer = Buffer.from('\x83\xa4type\xa6signal\xa4from\xa9', 'latin1');
const BEFORE_DATA: Buffer = Buffer.from('\xa4data', 'latin1');
const BIN_8: number = 0xc4;
const BIN_16: number = 0xc5;

/** Undefined for anything else, a signal encoded in another way included. `data` is a view into `bytes`. */
export function readUsualSignal(bytes: Buffer): Request<'signal'> | undefined {
  const idEnd = BEFORE_TO.length + ID_LENGTH;
  const at = idEnd + BEFORE_DATA.length;
  if (!holds(bytes, 0, BEFORE_TO) || !holds(bytes, idEnd, BEFORE_DATA)) return undefined;
  if (bytes[at] !== BIN_8 && bytes[at] !== BIN_16) return undefined;
  const start = at + (bytes[at] === BIN_8 ? 2 : 3);
  const length = bytes[at] === BIN_8 ? bytes[at + 1] : bytes[at + 1] * 256 + bytes[at + 2];
  if (start + length !== bytes.length) return undefined;
  return { type: 'signal', to: bytes.toString('utf8', BEFORE_TO.length, idEnd), data: bytes.subarray(start) };
}

/** `from` is a member's id, and `data` came in one message, so its length fits 16 bits. */
export function writeSignal(from: string, data: Uint8Array): Buffer {
  const idEnd = BEFORE_FROM.length + ID_LENGTH;
  const at = idEnd + BEFORE_DATA.length;
  const bytes = Buffer.allocUnsafe(at + 3 + data.length);
  bytes.set(BEFORE_FROM);
  for (let i = 0; i < ID_LENGTH; i++) bytes[BEFORE_FROM.length + i] = from.charCodeAt(i);
  bytes.set(BEFORE_DATA, idEnd);
  bytes[at] = BIN_16;
  bytes.writeUInt16BE(data.length, at + 1);
  bytes.set(data, at + 3);
  return bytes;
}

function holds(bytes: Buffer, at: number, expected: Buffer): boolean {
  for (let i = 0; i < expected.length; i++) if (bytes[at + i] !== expected[i]) return false;
  return true;
}
