import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';

/** What limits are counted against: the client's IPv4 address, or its IPv6 /64, which one household owns whole. */
export function addressOf(request: IncomingMessage, trustedProxies: number): string {
  const direct = request.socket.remoteAddress ?? '';
  // Each proxy appends whom it heard from, so only the last entries can be believed.
  const hops = [...String(request.headers['x-forwarded-for'] ?? '').split(','), direct];
  const claimed = (hops.at(-1 - trustedProxies) ?? '').trim().replace(/^([\d.]+):\d+$|^\[(.+)\](?::\d+)?$/, '$1$2');
  const address = (isIP(claimed) ? claimed : direct).replace(/^::ffff:(?=\d+\.)/i, '');
  if (isIP(address) !== 6) return address;
  // A zone, which follows a percent sign, may hold colons too.
  const halves = address.split('%')[0].split('::');
  const [head, tail = []] = halves.map((half): string[] => half.split(':').filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill('0'), ...tail];
  return groups
    .slice(0, 4)
    .map((group): string => Number.parseInt(group, 16).toString(16))
    .join(':');
}

export function isLoopback(address: string): boolean {
  return address === '::1' || /^(::ffff:)?127\./.test(address);
}

/** Counts something by address, in windows of a minute. */
export class MinuteQuota {
  readonly #limit: number;
  readonly #used: Map<string, number> = new Map();
  #since: number = Date.now();

  constructor(limit: number) {
    this.#limit = limit;
  }

  isSpent(address: string): boolean {
    if (Math.abs(Date.now() - this.#since) >= 60_000) {
      this.#used.clear();
      this.#since = Date.now();
    }
    return (this.#used.get(address) ?? 0) >= this.#limit;
  }

  charge(address: string): void {
    this.#used.set(address, (this.#used.get(address) ?? 0) + 1);
  }
}
