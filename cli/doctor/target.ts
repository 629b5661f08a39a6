import { show, wholeOption } from '../../src/base/error.js';
import { type Flag, misuse, type Settings } from '../command-line.js';
import type { Destination } from './finding.js';

/** The server to check, and the client that the doctor stands in for. */
export interface Target extends Destination {
  /** With the scheme `ws` or `wss`. */
  readonly url: URL;
  readonly origin: string | undefined;
  readonly auth: string | undefined;
  readonly game: string;
  readonly gameVersion: string;
  /** For each check as a whole. */
  readonly timeoutMs: number;
}

export const DOCTOR_FLAGS: Record<string, Flag> = {
  origin: { value: 'ORIGIN', help: 'Connect as a page from there, such as https://game.example.com' },
  auth: { value: 'TOKEN', help: "For the server's authenticate hook; safer in the variable", env: ['HITCONFIRM_AUTH'] },
  game: { value: 'NAME', help: "The game's name, if that hook checks it" },
  'game-version': { value: 'VERSION', help: "The game's version, likewise" },
  timeout: { value: 'N', help: 'Seconds to wait for each check (default: 5)' },
};

export function readTarget(settings: Settings, [address, extra]: string[]): Target {
  if (address === undefined) throw misuse('doctor needs the URL that your game connects to');
  if (extra !== undefined) throw misuse(`Unexpected argument ${show(extra)}`);
  if (!/^(http|ws)s?:\/\//i.test(address) || !URL.canParse(address)) {
    throw misuse(`${show(address)} is not a URL such as wss://game.example.com or http://localhost:8080`);
  }
  const url = new URL(address.replace(/^http/i, 'ws').replace(/#.*/s, ''));
  const isSecure = url.protocol === 'wss:';
  const given = (name: string): string | undefined => settings[name]?.values.at(-1);
  const [origin, seconds = '5'] = [given('origin'), given('timeout')];
  return {
    url,
    host: bareHost(url.hostname),
    port: Number(url.port || (isSecure ? 443 : 80)),
    transport: isSecure ? 'tls' : 'tcp',
    origin: origin === undefined ? undefined : readOrigin(origin),
    auth: given('auth'),
    game: given('game') ?? 'hitconfirm-doctor',
    gameVersion: given('game-version') ?? '',
    timeoutMs: 1000 * wholeOption('--timeout', /^\d+$/.test(seconds) ? Number(seconds) : seconds, 1, 60),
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
