import type { RelaySocket } from '../relay/socket.js';
import { hasTurn } from '../webrtc.js';
import type { Signal } from './signal.js';

/** What one end's signals have shown of its network. */
export class IceEvidence {
  /** Whether it has sent an offer or an answer, or said that it will send none. */
  described: boolean = false;
  /** The types of its ICE candidates: `srflx` takes an answer from STUN, and `relay` one from TURN. */
  readonly types: Set<string> = new Set();

  note(signal: Signal): void {
    const text = 'sdp' in signal ? signal.sdp : 'candidate' in signal ? signal.candidate.candidate : '';
    this.described ||= 'sdp' in signal || signal.type === 'no-webrtc';
    for (const [, type] of text.matchAll(/ typ (srflx|relay)\b/g)) this.types.add(type);
  }
}

const REMEDY: string = 'Start the server with --relay, or give it a TURN server';

/** Why two peers could not connect, and what mends it. */
export function explainNoRoute(
  here: IceEvidence,
  there: IceEvidence,
  config: RTCConfiguration,
  relay: RelaySocket,
): string {
  if (!there.described) return "The other player's page does not answer. It may be suspended, or have lost the server";
  if (relay.offered) {
    const who = relay.problem ? `This player (${relay.problem})` : 'The other player';
    return `${who} could not use the server's relay, and WebRTC found no route. Run hitconfirm doctor`;
  }
  const lacking = (type: string): string | undefined => {
    if (here.types.has(type)) return there.types.has(type) ? undefined : 'the other player';
    return there.types.has(type) ? 'this player' : 'either player';
  };
  if (hasTurn(config.iceServers)) {
    const cause = lacking('relay') ? `gave no address to ${lacking('relay')}` : 'passed no traffic';
    return `There is no direct route, and the TURN server ${cause}. Run hitconfirm doctor, or start the server with --relay`;
  }
  if (!config.iceServers?.length) return `There is no STUN server, so only players on one network can meet. ${REMEDY}`;
  if (!lacking('srflx')) return `The players' routers allow no direct route, as on many mobile networks. ${REMEDY}`;
  return `The STUN server did not answer ${lacking('srflx')}, so UDP is blocked on the way to it. ${REMEDY}`;
}
