import { createHmac } from 'node:crypto';
import { checkKeys, HitconfirmError, show, wholeOption } from '../src/base/error.js';
import type { IceServer, ServerMessage } from './messages.js';
import { randomToken } from './secrets.js';

export interface IceOptions {
  /** Such as `stun:turn.example.com:3478`. */
  stun?: string[];
  turn?: {
    /** Such as `turn:turn.example.com:3478` and `turns:turn.example.com:443?transport=tcp`. */
    urls: string[];
    /** Shared with the TURN server, as coturn's `static-auth-secret`. Clients never see it. */
    secret: string;
    /** How long credentials last. 3,600 by default. */
    ttlSeconds?: number;
  };
}

/** Checks the options, and returns what makes an `ice` message, with new credentials each time. */
export function iceIssuer({ stun = [], turn }: IceOptions): () => ServerMessage {
  checkUrls('stun', stun);
  const iceServers: IceServer[] = stun.length > 0 ? [{ urls: stun }] : [];
  if (!turn) return (): ServerMessage => ({ type: 'ice', iceServers, ttlMs: 0 });
  checkKeys('turn option', turn, ['urls', 'secret', 'ttlSeconds']);
  const { urls, secret } = turn;
  checkUrls('turn', urls);
  if (urls.length === 0 || typeof secret !== 'string' || secret === '') {
    throw new HitconfirmError('invalid-option', 'TURN needs both a URL and the secret shared with its server');
  }
  const ttlSeconds = wholeOption('The TURN lifetime in seconds', turn.ttlSeconds ?? 3600, 1, 7 * 86_400);
  return (): ServerMessage => {
    const username = `${Math.ceil(Date.now() / 1000) + ttlSeconds}:${randomToken()}`;
    const credential = createHmac('sha1', secret).update(username).digest('base64');
    return { type: 'ice', iceServers: [...iceServers, { urls, username, credential }], ttlMs: ttlSeconds * 1000 };
  };
}

function checkUrls(scheme: string, urls: string[]): void {
  if (!Array.isArray(urls)) throw new HitconfirmError('invalid-option', `The ${scheme} URLs must be an array`);
  for (const url of urls) {
    if (new RegExp(`^${scheme}s?:[^\\s/@]+$`).test(url)) continue;
    throw new HitconfirmError('invalid-option', `${show(url)} is not of the form ${scheme}:HOST:PORT`);
  }
}
