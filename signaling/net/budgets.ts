import { TokenBucket } from '../../src/base/token-bucket.js';

/** Bytes a second, of which `burstSeconds` may be spent at once. */
export interface Rates {
  member: number;
  address: number;
  burstSeconds: number;
}

/** What the sockets of one address have in common. */
export interface AddressShare {
  readonly address: string;
  sockets: number;
  /** The sockets that have logged in. Only they draw on `bytes`. */
  members: number;
  readonly bytes: TokenBucket;
}

const ADDRESS_DEBT_SECONDS: number = 2;

/**
 * Each socket has one budget in bytes. While an address is in debt, its members pay more for each byte, so that each
 * gets an equal part of the address's rate. Whoever keeps below that part never waits for a neighbour's flood.
 */
export class Budgets {
  readonly #rates: Rates;
  readonly #shares: Map<string, AddressShare> = new Map();

  constructor(rates: Rates) {
    this.#rates = rates;
  }

  socketsAt(address: string): number {
    return this.#shares.get(address)?.sockets ?? 0;
  }

  shareOf(address: string): AddressShare {
    const share = this.#shares.get(address) ?? { address, sockets: 0, members: 0, bytes: this.fresh('address') };
    this.#shares.set(address, share);
    return share;
  }

  fresh(whose: 'member' | 'address'): TokenBucket {
    return new TokenBucket(this.#rates[whose], this.#rates[whose] * this.#rates.burstSeconds);
  }

  /** Returns the milliseconds until the socket's debt is paid. One that has not logged in gives no `share`. */
  spend(now: number, bytes: number, own: TokenBucket, share?: AddressShare): number {
    if (!share) return own.borrow(now, bytes);
    const { member, address } = this.#rates;
    const credit = share.bytes.available(now) + ADDRESS_DEBT_SECONDS * address;
    const isCrowded = share.bytes.borrow(now, Math.min(bytes, credit)) > 0;
    return own.borrow(now, isCrowded ? bytes * Math.max(1, (member * share.members) / address) : bytes);
  }

  /** A share is kept until it is whole again, or connecting anew would refill it. */
  sweep(now: number): void {
    const whole = this.#rates.address * this.#rates.burstSeconds;
    for (const { address, sockets, bytes } of this.#shares.values()) {
      if (sockets === 0 && bytes.available(now) >= whole) this.#shares.delete(address);
    }
  }
}
