import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import proxyAddress from 'proxy-addr';
import type { SignalingLogger } from './telemetry.js';

const PROXY_HEADERS: string[] = ['x-forwarded-for', 'forwarded', 'x-real-ip'];

/** `addressOf` for one server, which says once if it seems to stand behind a proxy that it was not told of. */
export function addressReader(trustedProxies: number, logger: SignalingLogger): (request: IncomingMessage) => string {
  let isSettled = trustedProxies > 0;
  return (request) => {
    const header = isSettled ? undefined : PROXY_HEADERS.find((name): boolean => name in request.headers);
    if (header) {
      isSettled = true;
      const advice =
        'If one is in front, set --trust-proxy (trustProxy), or all players share the limits of one address';
      logger.warn({ header }, `A request came with the header of a proxy. ${advice}`);
    }
    return addressOf(request, trustedProxies);
  };
}

/** What limits are counted against: the client's IPv4 address, or its IPv6 /64, which one household owns whole. */
export function addressOf(request: IncomingMessage, trustedProxies: number): string {
  // Each proxy appends whom it heard from, so only the last entries can be believed. Some add the port.
  const forwarded = proxyAddress(request, (_: string, hop: number): boolean => hop < trustedProxies) ?? '';
  const claimed = forwarded.replace(/^([\d.]+):\d+$|^\[(.+)\](?::\d+)?$/, '$1$2');
  const [text] = (isIP(claimed) ? claimed : (request.socket.remoteAddress ?? '')).split('%');
  if (!ipaddr.isValid(text)) return text;
  const address = ipaddr.process(text);
  return address instanceof ipaddr.IPv6 ? address.toNormalizedString().split(':', 4).join(':') : `${address}`;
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
