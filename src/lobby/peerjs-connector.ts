import { checkKeys, HitconfirmError, invalid, show } from '../base/error.js';
import { loadPeer } from '../transport/peerjs/load.js';
import { type PeerJsServer, Registration, randomName } from '../transport/peerjs/registration.js';
import { checkedIceServers, hasTurn, refusalOf } from '../transport/webrtc.js';
import { randomRoomCode, roomKey } from '../wire/signaling.js';
import { parseAddress } from './address.js';
import type { Connector, RoomRequest } from './connector.js';
import type { Membership } from './membership.js';
import { requestSeat, roomPeerId } from './peerjs-admission.js';
import { PeerJsMembership } from './peerjs-membership.js';

export interface PeerJsOptions {
  /** A PeerJS server with its path, such as `https://0.peerjs.com`. There is no default. */
  url: string | URL;
  /** The server's API key, if it is not `peerjs`. */
  key?: string;
  /** STUN and TURN servers. None by default, which is enough on one network but rarely across the internet. */
  iceServers?: RTCIceServer[];
  /** Uses TURN alone, so that the other players never learn this machine's address. */
  relayOnly?: boolean;
}

/** WebRTC through PeerJS, with rooms by code on any PeerJS server. Nothing loads or opens until a room is entered. */
export function peerJs(options: PeerJsOptions): Connector {
  return { backend: { kind: 'peers', enter: (request, signal) => enter(options, request, signal) } };
}

async function enter(options: PeerJsOptions, request: RoomRequest, signal: AbortSignal): Promise<Membership> {
  const server = await serverOf(options);
  const self = await Registration.claim(server, randomName(), signal);
  if (!self) throw new HitconfirmError('signaling-unreachable', `The PeerJS server at ${server.url} refused a new id`);
  try {
    return await takeSeat(server, self, request, signal);
  } catch (error) {
    self.close();
    throw error;
  }
}

async function takeSeat(
  server: PeerJsServer,
  self: Registration,
  { mode, size, game, code: chosen }: RoomRequest,
  signal: AbortSignal,
): Promise<Membership> {
  const code = chosen ?? randomRoomCode();
  const pass = JSON.stringify([game, roomKey(code)]);
  for (;;) {
    // Claiming the room's id tells at once whether the room exists. An offer to nobody takes 5 s to fail.
    const roomRegistration = await Registration.claim(server, roomPeerId(pass), signal);
    if (roomRegistration && mode === 'join') {
      roomRegistration.close();
      throw new HitconfirmError('room-not-found', `There is no room ${show(code)}`);
    }
    if (!roomRegistration && mode === 'create')
      throw new HitconfirmError('room-exists', `There is already a room ${show(code)}`);
    const admission = roomRegistration
      ? { code, size, keeper: self.id, others: [] }
      : await requestSeat(self, pass, signal);
    if (admission) return new PeerJsMembership({ server, self, pass, admission, roomRegistration });
  }
}

async function serverOf(given: PeerJsOptions): Promise<PeerJsServer> {
  checkKeys('peerJs option', given ?? {}, ['url', 'key', 'iceServers', 'relayOnly']);
  const { protocol, hostname, port, pathname, origin } = readUrl(given?.url);
  const config = configOf(given);
  const secure = protocol.endsWith('s:');
  const address = { host: hostname, port: Number(port) || (secure ? 443 : 80), path: pathname, secure };
  // `config` is always given: the default names public STUN and TURN servers.
  return {
    Peer: await loadPeer(),
    url: origin + pathname,
    options: { ...address, key: given.key ?? 'peerjs', config },
  };
}

function readUrl(value: unknown): URL {
  const url = value instanceof URL || (typeof value === 'string' && value) ? parseAddress(value) : undefined;
  if (url && /^(http|ws)s?:$/.test(url.protocol)) return url;
  throw invalid(`url must be the address of a PeerJS server, such as https://0.peerjs.com, not ${show(value)}`);
}

function configOf({ iceServers: given = [], relayOnly }: PeerJsOptions): RTCConfiguration {
  const cause = refusalOf(globalThis);
  if (cause || !globalThis.WebSocket) {
    const remedy = "Where WebRTC is missing or blocked, use simplePeer with the server's relay";
    throw new HitconfirmError('unsupported', `PeerJS needs a global RTCPeerConnection and WebSocket. ${remedy}`, {
      cause,
    });
  }
  const iceServers = checkedIceServers(globalThis, given);
  if (relayOnly && !hasTurn(iceServers)) {
    throw invalid('relayOnly needs a TURN server in iceServers');
  }
  return { iceServers, iceTransportPolicy: relayOnly ? 'relay' : 'all' };
}
