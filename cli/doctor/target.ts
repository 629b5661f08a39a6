import { show } from '../../src/base/error.js';
import { misuse } from '../flags.js';
import type { Destination } from './finding.js';

export interface DoctorFlags {
  readonly origin?: string;
  readonly auth?: string;
  readonly game: string;
  readonly gameVersion: string;
  readonly timeout?: number;
}

/** The server to check, and the client that the doctor stands in for. */
export interface Target extends Destination, Omit<DoctorFlags, 'timeout'> {
  /** With the scheme `ws` or `wss`. */
  readonly url: URL;
  /** For each check as a whole. */
  readonly timeoutMs: number;
}

export function readTarget(address: string, { origin, timeout = 5, ...client }: DoctorFlags): Target {
  if (!/^(http|ws)s?:\/\//i.test(address) || !URL.canParse(address)) {
    throw misuse(`${show(address)} is not a URL such as wss://game.example.com or http://localhost:8080`);
  }
  const url = new URL(address.replace(/^http/i, 'ws').replace(/#.*/s, ''));
  const isSecure = url.protocol === 'wss:';
  return {
    ...client,
    url,
    host: bareHost(url.hostname),
    port: Number(url.port || (isSecure ? 443 : 80)),
    transport: isSecure ? 'tls' : 'tcp',
    origin: origin === undefined ? undefined : readOrigin(origin),
    timeoutMs: 1000 * timeout,
  };
}

/** Without the brackets that a URL puts round an IPv6 address. */
export function bareHost(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}

/** A page's whole address will do. */
function readOrigin(page: string): string {
  const url = URL.canParse(page) ? new URL(page) : undefined;
  if (url?.host && !page.includes(',')) return `${url.protocol}//${url.host}`;
  throw misuse(`--origin takes one origin, such as https://game.example.com, not ${show(page)}`);
}
