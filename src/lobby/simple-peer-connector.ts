import { type ServerMessage, SIGNALING_VERSION } from '../../signaling/messages.js';
import { HitconfirmError } from '../base/error.js';
import type { WebRtc } from '../transport/simple-peer/link.js';
import type { Connector, Membership, RoomRequest } from './connector.js';
import { ServerMembership } from './server-membership.js';
import { SignalingSocket } from './signaling-socket.js';

export interface SimplePeerOptions {
  /** The signaling server: `ws://`, `wss://`, `http://` or `https://`, or in a browser a path on the page's origin. */
  url: string | URL;
  /** STUN and TURN servers. None by default, which is enough on one network but rarely across the internet. */
  iceServers?: RTCIceServer[];
  /** WebRTC where there is no global one: in Node, the package `@roamhq/wrtc`. */
  wrtc?: { RTCPeerConnection: unknown; RTCSessionDescription: unknown; RTCIceCandidate: unknown };
  /** A WebSocket class where there is no global one: in Node 20, that of the package `ws`. */
  WebSocket?: new (
    url: string,
  ) => unknown;
}

/** WebRTC through simple-peer, with rooms on a hitconfirm signaling server. Nothing opens until a room is entered. */
export function simplePeer(options: SimplePeerOptions): Connector {
  return { enter: (request: RoomRequest, signal: AbortSignal): Promise<Membership> => enter(options, request, signal) };
}

function enter(options: SimplePeerOptions, request: RoomRequest, signal: AbortSignal): Promise<Membership> {
  return new Promise((resolve: (membership: Membership) => void, reject: (error: unknown) => void): void => {
    const Socket = (options.WebSocket ?? globalThis.WebSocket) as typeof WebSocket | undefined;
    const wrtc = (options.wrtc ?? globalThis) as WebRtc;
    const iceServers = options.iceServers ?? [];
    if (!Socket) throw new HitconfirmError('unsupported', 'There is no WebSocket here. Pass { WebSocket } from "ws"');
    checkWebRtc(wrtc, iceServers);

    let membership: ServerMembership | undefined;
    const socket = new SignalingSocket(
      Socket,
      options.url,
      { type: 'enter', version: SIGNALING_VERSION, ...request },
      {
        message(message: ServerMessage): void {
          if (membership) membership.receive(message);
          else if (message.type === 'welcome') {
            membership = new ServerMembership(socket, message, { wrtc, iceServers });
            resolve(membership);
          }
        },
        ended: (error: HitconfirmError): void => (membership ? membership.serverLost(error) : reject(error)),
      },
    );
    signal.addEventListener('abort', (): void => {
      if (membership) return;
      socket.close();
      reject(signal.reason);
    });
  });
}

/** Tries the settings at once, rather than when an opponent has been found. This gathers and sends nothing. */
function checkWebRtc(wrtc: WebRtc, iceServers: RTCIceServer[]): void {
  if (!wrtc.RTCPeerConnection) {
    throw new HitconfirmError('unsupported', 'There is no WebRTC here. In Node, pass { wrtc } from "@roamhq/wrtc"');
  }
  try {
    new wrtc.RTCPeerConnection({ iceServers }).close();
  } catch (cause) {
    throw new HitconfirmError('invalid-option', `WebRTC refused iceServers: ${cause}`, { cause });
  }
}
