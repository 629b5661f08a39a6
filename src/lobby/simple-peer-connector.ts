import { checkKeys, checkOption, HitconfirmError, wholeOption } from '../base/error.js';
import { checkedIceServers, hasTurn, refusalOf, type WebRtc } from '../transport/webrtc.js';
import type { ServerMessage } from '../wire/signaling.js';
import type { Connector, FirstRequest, Queued } from './connector.js';
import type { ServerMembership } from './membership.js';
import { loaded } from './on-demand.js';
import { connectAndAwait, type SignalingEndpoint, type SignalingSocket, socketUrl } from './signaling-socket.js';
import { lastLeftSeat } from './unloading.js';

export interface SimplePeerOptions {
  /** The signaling server: `ws://`, `wss://`, `http://` or `https://`, or in a browser a path on the page's origin. */
  url: string | URL;
  /** STUN and TURN servers, used beside those that the signaling server hands out. */
  iceServers?: RTCIceServer[];
  /** Connects through TURN or the server's relay alone, so that the others never learn this player's address. */
  relayOnly?: boolean;
  /** For the server's `authenticate` hook. A function is called for each connection, so it can renew a token. */
  auth?: string | (() => string | Promise<string>);
  /** Milliseconds for which a room tries to reach a lost server again. Default 120,000. */
  reconnectTimeout?: number;
  /** WebRTC where there is no global one: in Node, the package `@roamhq/wrtc`. */
  wrtc?: { RTCPeerConnection: unknown; RTCSessionDescription: unknown; RTCIceCandidate: unknown };
  /** A WebSocket class where there is no global one: in Node 20, that of the package `ws`. */
  WebSocket?: new (
    url: string,
  ) => unknown;
}

const OPTIONS: readonly string[] = ['url', 'iceServers', 'relayOnly', 'auth', 'reconnectTimeout', 'wrtc', 'WebSocket'];

/** WebRTC through simple-peer, with rooms on a hitconfirm signaling server. Nothing opens until a room is entered. */
export function simplePeer(options: SimplePeerOptions): Connector {
  checkOption("simplePeer's options", options, 'like { url }', typeof options === 'object' && !!options);
  checkKeys('option of simplePeer', options, OPTIONS);
  return {
    backend: {
      kind: 'server',
      ask: async (firstRequest: FirstRequest, signal: AbortSignal): Promise<ServerMessage> =>
        connectAndAwait(endpointOf(options), firstRequest, signal, (answer: ServerMessage, socket: SignalingSocket) => {
          socket.close();
          return answer;
        }),
      enter: (firstRequest: FirstRequest, signal: AbortSignal, queued?: Queued): Promise<ServerMembership> =>
        enter(options, firstRequest, signal, queued),
    },
  };
}

async function enter(
  options: SimplePeerOptions,
  firstRequest: FirstRequest,
  signal: AbortSignal,
  queued?: Queued,
): Promise<ServerMembership> {
  const endpoint = endpointOf(options);
  const { relayOnly = false } = options;
  const wrtc = (options.wrtc ?? globalThis) as WebRtc;
  const noWebRtc = refusalOf(wrtc);
  const iceServers = noWebRtc ? [] : checkedIceServers(wrtc, options.iceServers ?? []);
  const rtc = { wrtc: noWebRtc ? undefined : wrtc, iceServers, relayOnly };
  const reconnectTimeout = wholeOption('reconnectTimeout', options.reconnectTimeout ?? 120_000, 0, 2 ** 31 - 1);
  checkOption('relayOnly', relayOnly, 'true or false', typeof relayOnly === 'boolean');
  const request = withLeftSeat(firstRequest, endpoint);
  // It loads while the socket opens, and must be here before the server is asked: the welcome cannot wait for it.
  let links: typeof import('./simple-peer-membership.js');
  const loading = loaded('links', import('./simple-peer-membership.js'));
  const auth = async (): Promise<string | undefined> => {
    links = await loading;
    return endpoint.auth();
  };
  // The socket may fail before anything waits for it.
  loading.catch((): void => {});
  return connectAndAwait({ ...endpoint, auth }, request, signal, (message: ServerMessage, socket: SignalingSocket) => {
    if (noWebRtc && !socket.hasRelay) {
      const remedy = 'Start the server with --relay, or in Node pass { wrtc } from "@roamhq/wrtc"';
      throw new HitconfirmError('unsupported', `WebRTC is missing or blocked here. ${remedy}`, { cause: noWebRtc });
    }
    if (relayOnly && !socket.hasRelay && !hasTurn([...iceServers, ...socket.iceServers])) {
      throw new HitconfirmError('no-relay', 'relayOnly needs a server with --relay, or a TURN server');
    }
    if (message.type === 'queued') {
      socket.setWaiting(true);
      queued?.();
    } else if (message.type === 'pong') queued?.(message.searchers);
    if (message.type !== 'welcome') return undefined;
    return new links.SimplePeerMembership(socket, message, { endpoint, firstRequest, rtc, reconnectTimeout });
  });
}

function withLeftSeat(request: FirstRequest, { url }: SignalingEndpoint): FirstRequest {
  const { message } = request;
  if (message.type !== 'enter' || message.formerToken) return request;
  return { ...request, message: { ...message, formerToken: lastLeftSeat(url) } };
}

function endpointOf({ url, auth, WebSocket: given }: SimplePeerOptions): SignalingEndpoint {
  const Socket = (given ?? globalThis.WebSocket) as typeof WebSocket | undefined;
  if (!Socket) throw new HitconfirmError('unsupported', 'There is no WebSocket here. Pass { WebSocket } from "ws"');
  checkOption('auth', auth, 'a string or a function', ['undefined', 'string', 'function'].includes(typeof auth));
  return {
    Socket,
    url: socketUrl(url),
    async auth(): Promise<string | undefined> {
      try {
        return typeof auth === 'function' ? await auth() : auth;
      } catch (cause) {
        throw new HitconfirmError('auth-failed', `auth failed: ${cause}`, { cause });
      }
    },
  };
}
