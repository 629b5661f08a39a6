import {
  addressBytes,
  BINDING,
  type Endpoint,
  readStun,
  SUCCESS,
  writeStun,
  writeXorAddress,
  XOR_MAPPED_ADDRESS,
} from './message.js';

export const ANSWERS_PER_ADDRESS: number = 100;
export const ANSWERS_IN_ALL: number = 5000;
const WINDOW_MS: number = 1000;
/** The most that the standard lets a client send when it does not know the path's MTU. */
const MAX_REQUEST_BYTES: number = 1232;
/** A server must understand any attribute below this, and this one understands none. */
const FIRST_OPTIONAL_ATTRIBUTE: number = 0x8000;

/**
 * Tells the senders of Binding requests their addresses. A sender's address may be forged, so answers are as small as
 * the protocol allows and few, and errors get none.
 */
export class Responder {
  /** This window's answers by IPv4 address or IPv6 /64. Only an answer adds an entry, which bounds its size. */
  readonly #answered: Map<string, number> = new Map();
  #total: number = 0;
  #since: number = -Infinity;

  answer(bytes: Buffer, from: Endpoint, now: number): Buffer | 'ignored' | 'limited' {
    const request = bytes.length <= MAX_REQUEST_BYTES ? readStun(bytes) : undefined;
    if (request?.type !== BINDING || from.port === 0) return 'ignored';
    if (request.attributes.some(({ type }): boolean => type < FIRST_OPTIONAL_ATTRIBUTE)) return 'ignored';
    if (!this.#admit(addressBytes(from.address).slice(0, 8).join(), now)) return 'limited';
    const { transactionId } = request;
    const attributes = [{ type: XOR_MAPPED_ADDRESS, value: writeXorAddress(from, transactionId) }];
    return writeStun({ type: BINDING | SUCCESS, transactionId, attributes });
  }

  #admit(network: string, now: number): boolean {
    if (now - this.#since >= WINDOW_MS) {
      this.#answered.clear();
      this.#total = 0;
      this.#since = now;
    }
    const answered = this.#answered.get(network) ?? 0;
    if (answered >= ANSWERS_PER_ADDRESS || this.#total >= ANSWERS_IN_ALL) return false;
    this.#answered.set(network, answered + 1);
    this.#total++;
    return true;
  }
}
