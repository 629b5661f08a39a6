import { TokenBucket } from '../../src/base/token-bucket.js';

/** What the sockets of one address have in common. Each socket counts itself in, and out. */
export interface AddressShare {
  connections: number;
  readonly quota: TokenBucket;
}

export class AddressQuotas {
  readonly #bytesPerSecond: number;
  readonly #shares: Map<string, AddressShare> = new Map();

  constructor(bytesPerSecond: number) {
    this.#bytesPerSecond = bytesPerSecond;
  }

  of(address: string): AddressShare {
    const share = this.#shares.get(address) ?? { connections: 0, quota: quotaOf(this.#bytesPerSecond) };
    this.#shares.set(address, share);
    return share;
  }

  sweep(now: number): void {
    for (const [address, { connections, quota }] of this.#shares) {
      // Kept until its quota is whole again, or connecting anew would refill it.
      if (connections === 0 && quota.available(now) >= this.#bytesPerSecond) this.#shares.delete(address);
    }
  }
}

/** A second's worth may be sent at once. */
export function quotaOf(bytesPerSecond: number): TokenBucket {
  return new TokenBucket(bytesPerSecond, bytesPerSecond);
}
