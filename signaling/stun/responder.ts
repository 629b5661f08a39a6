import { TokenBucket } from '../../src/base/token-bucket.js';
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

/** In a second, and at once. */
export const ANSWERS_PER_ADDRESS: number = 100;
export const ANSWERS_IN_ALL: number = 5000;
const SWEEP_MS: number = 1000;
/** The most that the standard lets a client send when it does not know the path's MTU. */
const MAX_REQUEST_BYTES: number = 1232;
/** A server must understand any attribute below this, and this one understands none. */
const FIRST_OPTIONAL_ATTRIBUTE: number = 0x8000;

/**
 * Tells the senders of Binding requests their addresses. A sender's address may be forged, so answers are as small as
 * the protocol allows and few, and errors get none.
 */
export class Responder {
  /** By IPv4 address or IPv6 /64. Only an answer adds an entry, which bounds its size. */
  readonly #quotas: Map<string, TokenBucket> = new Map();
  readonly #total: TokenBucket = new TokenBucket(ANSWERS_IN_ALL, ANSWERS_IN_ALL);
  #sweptAt: number = -Infinity;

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
    if (now - this.#sweptAt >= SWEEP_MS) this.#forgetFullQuotas(now);
    const quota = this.#quotas.get(network) ?? new TokenBucket(ANSWERS_PER_ADDRESS, ANSWERS_PER_ADDRESS);
    // In this order, so that an address that is past its own quota spends nothing of the others'.
    if (this.#total.available(now) < 1 || !quota.take(now)) return false;
    this.#quotas.set(network, quota);
    return this.#total.take(now);
  }

  #forgetFullQuotas(now: number): void {
    this.#sweptAt = now;
    for (const [network, quota] of this.#quotas) {
      if (quota.available(now) >= ANSWERS_PER_ADDRESS) this.#quotas.delete(network);
    }
  }
}
