import { createHmac } from 'node:crypto';
import { checkFunction, checkKeys, invalid, wholeOption } from '../../src/base/error.js';
import type { IceServer, ServerMessage } from '../../src/wire/signaling.js';
import type { Attachment } from '../net/attachment.js';
import { digest } from '../net/secrets.js';
import type { Credentials } from '../rooms/accounts.js';
import type { Client } from '../rooms/client.js';
import type { HandlerParts } from '../rooms/request-handler.js';
import { DEFAULT_TTL_SECONDS, HostedIce, type IceServersResult, type Lease, MAX_TTL_SECONDS } from './hosted-ice.js';
import { checkIceUrls } from './ice-urls.js';

export interface IceOptions {
  /**
   * STUN servers to hand to clients, such as `stun:turn.example.com:3478`. Without any, `startSignalingServer` answers
   * STUN itself if it listens beyond loopback. `false` turns that off, and `true` turns it on for any server.
   */
  stun?: string[] | boolean;
  /** `HOST` or `HOST:PORT`, at which UDP reaches this process. It turns the built-in STUN on, on every interface. */
  publicAddress?: string;
  /** A TURN server of your own, for which each client gets short-lived credentials. */
  turn?: {
    /** Such as `turn:turn.example.com:3478` and `turns:turn.example.com:443?transport=tcp`. */
    urls: string[];
    /** Shared with the TURN server, as coturn's `static-auth-secret`. Clients never see it. */
    secret: string;
    /** How long credentials last. 3,600 by default. */
    ttlSeconds?: number;
  };
  /** Gives a client more ICE servers, such as a hosted TURN service's. It has 3 s, and is asked again to renew them. */
  iceServers?: (credentials: Credentials) => IceServersResult | Promise<IceServersResult>;
}

type Turn = Required<NonNullable<IceOptions['turn']>>;
type IssuerParts = Pick<HandlerParts, 'limits' | 'logger' | 'metrics' | 'authenticate'> & {
  builtInStun?: Attachment;
};

/** What is kept from a client's `hello`, to renew its credentials. */
interface IceClient {
  stun: string[];
  turnUser?: string;
  /** For the `iceServers` function only, since it holds the whole request. */
  credentials?: Credentials;
  lease?: Lease;
}

/** Checks the options, and returns what makes a client's `ice` messages. */
export function iceIssuer(options: IceOptions, parts: IssuerParts): HandlerParts['issueIce'] {
  const { stun = [], iceServers: hook } = options;
  const stunUrls = typeof stun === 'boolean' ? [] : stun;
  checkIceUrls('stun', stunUrls);
  const turn = options.turn && readTurn(options.turn);
  if (hook !== undefined) checkFunction('iceServers', hook);
  const hosted = hook && new HostedIce(hook, parts);
  const clients: WeakMap<Client, IceClient> = new WeakMap();

  async function remember(connection: Client, credentials: Credentials): Promise<void> {
    const ownUrl = await parts.builtInStun?.stunUrlFor?.(credentials.request);
    if (!ownUrl && !turn && !hosted) return;
    // A token that nobody checks would let a client choose as many names as it likes.
    const token = (parts.authenticate && credentials.token) || '';
    clients.set(connection, {
      stun: ownUrl ? [ownUrl] : stunUrls,
      turnUser: turn && digest(turn.secret, connection.address, token),
      credentials: hosted && credentials,
    });
  }

  return async (connection: Client, credentials?: Credentials): Promise<ServerMessage> => {
    if (credentials) await remember(connection, credentials);
    const client = clients.get(connection) ?? { stun: stunUrls };
    const iceServers: IceServer[] = client.stun.length > 0 ? [{ urls: client.stun }] : [];
    let ttlMs = 0;
    if (turn && client.turnUser) {
      iceServers.push(turnServer(turn, client.turnUser));
      ttlMs = turn.ttlSeconds * 1000;
    }
    if (hosted && client.credentials) {
      client.lease = await hosted.renew(client.lease, client.credentials, connection.address);
      iceServers.push(...client.lease.iceServers);
      // A client asks again at half of this, and 0 would mean never.
      ttlMs = Math.min(ttlMs || Infinity, Math.max(1, 2 * Math.ceil(client.lease.renewAt - Date.now())));
    }
    return { type: 'ice', iceServers, ttlMs };
  };
}

function readTurn(turn: NonNullable<IceOptions['turn']>): Turn {
  checkKeys('turn option', turn, ['urls', 'secret', 'ttlSeconds']);
  const { urls, secret } = turn;
  checkIceUrls('turn', urls);
  if (urls.length === 0 || typeof secret !== 'string' || secret === '') {
    throw invalid('TURN needs both a URL and the secret shared with its server');
  }
  const ttl = turn.ttlSeconds ?? DEFAULT_TTL_SECONDS;
  return { urls, secret, ttlSeconds: wholeOption('The TURN lifetime in seconds', ttl, 1, MAX_TTL_SECONDS) };
}

/** coturn counts its `user-quota` by what follows the expiry in the name. */
function turnServer({ urls, secret, ttlSeconds }: Turn, user: string): IceServer {
  const username = `${Math.ceil(Date.now() / 1000) + ttlSeconds}:${user}`;
  return { urls, username, credential: createHmac('sha1', secret).update(username).digest('base64') };
}
