import * as v from 'valibot';
import { show } from '../../src/base/error.js';
import type { IceServer } from '../../src/wire/signaling.js';
import { MinuteQuota } from '../net/addresses.js';
import { reasonOf } from '../net/telemetry.js';
import { withTimeLimit } from '../net/time-limit.js';
import type { Credentials } from '../rooms/accounts.js';
import type { HandlerParts } from '../rooms/request-handler.js';
import { faultOfIceUrl } from './ice-urls.js';

/** A list as `RTCPeerConnection` takes it, alone or with how long its credentials last: 3,600 seconds by default. */
export type IceServersResult = IceServerList | { iceServers: IceServerList; ttlSeconds?: number };
type IceServerList = { urls: string | string[]; username?: string; credential?: string }[];
type IceServersHook = (credentials: Credentials) => IceServersResult | Promise<IceServersResult>;

/** What the hook last gave one client. The times are the wall clock's, by which credentials expire. */
export interface Lease {
  iceServers: IceServer[];
  expiresAt: number;
  renewAt: number;
}

export const DEFAULT_TTL_SECONDS: number = 3600;
export const MAX_TTL_SECONDS: number = 7 * 86_400;
const TIMEOUT_MS: number = 3000;
const RETRY_MS: number = 10_000;
const MAX_URLS: number = 32;
/** Browsers refuse a longer user name. */
const MAX_TEXT_BYTES: number = 509;

// Each has a message of its own, since the library's would put a credential in the log.
const TEXT_RULE: string = `must be a string of at most ${MAX_TEXT_BYTES} bytes`;
const TTL_RULE: string = `must be a number from 1 to ${MAX_TTL_SECONDS}`;
const Text = v.pipe(v.string(TEXT_RULE), v.maxBytes(MAX_TEXT_BYTES, TEXT_RULE));
const Server = v.object(
  {
    urls: v.union([Text, v.array(Text)], 'must be a URL or an array of URLs'),
    username: v.nullish(Text),
    credential: v.nullish(Text),
  },
  'must be given, as in { urls, username, credential }',
);
const Result = v.object(
  {
    iceServers: v.array(Server, 'must be an array'),
    ttlSeconds: v.optional(
      v.pipe(v.number(TTL_RULE), v.minValue(1, TTL_RULE), v.maxValue(MAX_TTL_SECONDS, TTL_RULE)),
      DEFAULT_TTL_SECONDS,
    ),
  },
  'must be an array',
);

type Parts = Pick<HandlerParts, 'limits' | 'logger' | 'metrics'>;

/** Calls the user's `iceServers` function sparingly, since each call may cost money, and survives whatever it does. */
export class HostedIce {
  readonly #hook: IceServersHook;
  readonly #parts: Parts;
  readonly #calls: MinuteQuota;

  constructor(hook: IceServersHook, parts: Parts) {
    this.#hook = hook;
    this.#parts = parts;
    // Enough for everybody at an address to connect once a minute.
    this.#calls = new MinuteQuota(parts.limits.connectionsPerAddress);
  }

  /** The same lease until half of it has passed. When no new one can be had, what is left of the old one. */
  async renew(lease: Lease | undefined, credentials: Credentials, address: string): Promise<Lease> {
    if (lease && Date.now() < lease.renewAt) return lease;
    const { logger, metrics } = this.#parts;
    if (this.#calls.isSpent(address)) metrics.iceCalls.inc({ outcome: 'limited' });
    else {
      this.#calls.charge(address);
      try {
        const call = (): unknown => this.#hook.call(undefined, credentials);
        const renewed = this.#read(await withTimeLimit(TIMEOUT_MS, call));
        metrics.iceCalls.inc({ outcome: 'answered' });
        return renewed;
      } catch (error) {
        metrics.iceCalls.inc({ outcome: 'failed' });
        // Not the whole error: an HTTP client's holds the request, with its API key.
        logger.error({ reason: reasonOf(error) }, 'The iceServers function failed, so a client may have no TURN');
      }
    }
    const now = Date.now();
    const iceServers = lease && now < lease.expiresAt ? lease.iceServers : [];
    return { iceServers, expiresAt: lease?.expiresAt ?? now, renewAt: now + RETRY_MS };
  }

  #read(result: unknown): Lease {
    const { success, output, issues } = v.safeParse(Result, Array.isArray(result) ? { iceServers: result } : result);
    if (!success) throw new Error(`In its result, ${v.getDotPath(issues[0]) ?? 'iceServers'} ${issues[0].message}`);
    const count = output.iceServers.flatMap(({ urls }): string | string[] => urls).length;
    if (count > MAX_URLS) throw new Error(`Its result has ${count} URLs, and the limit is ${MAX_URLS}`);
    const now = Date.now();
    return {
      iceServers: output.iceServers.flatMap((server): IceServer[] => this.#usable(server)),
      expiresAt: now + output.ttlSeconds * 1000,
      renewAt: now + output.ttlSeconds * 500,
    };
  }

  #usable({ urls: given, username, credential }: v.InferOutput<typeof Server>): IceServer[] {
    const login = username && credential ? { username, credential } : undefined;
    const urls = [given].flat().filter((url): boolean => {
      const kind = url.startsWith('turn') ? 'turn' : 'stun';
      const fault = kind === 'turn' && !login ? 'needs a username and a credential' : faultOfIceUrl(kind, url);
      // Some services write a password before an "@".
      const reason = fault && `${show(url.replace(/:.*@/s, ':…@'))} ${fault}`;
      if (reason) this.#parts.logger.warn({ reason }, 'A URL from the iceServers function was left out');
      return !reason;
    });
    return urls.length > 0 ? [{ urls, ...login }] : [];
  }
}
