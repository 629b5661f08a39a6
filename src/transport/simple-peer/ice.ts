import type { PeerId } from '../transport.js';
import { acceptedIceServers, hasTurn, type WebRtc } from '../webrtc.js';

export interface IceSettings {
  /** A function is read again and again, so that TURN credentials can be renewed. */
  iceServers: RTCIceServer[] | (() => RTCIceServer[]);
  /** Uses TURN or the relay alone, so that no peer learns this machine's address. */
  relayOnly?: boolean;
  /** The same for each peer that this says no to, provided that there is TURN or a relay. */
  trusts?(peer: PeerId): boolean;
}

/** Decides what a connection to each peer may use, and so what that peer learns. */
export class IcePolicy {
  /** Why the browser refused each URL that is left out. */
  readonly refusals: Map<string, unknown> = new Map();
  readonly #settings: IceSettings;
  readonly #hasRelay: () => boolean;

  constructor(settings: IceSettings, hasRelay: () => boolean) {
    this.#settings = settings;
    this.#hasRelay = hasRelay;
  }

  configFor(peer: PeerId): Required<Pick<RTCConfiguration, 'iceServers' | 'iceTransportPolicy'>> {
    const { iceServers: given, relayOnly, trusts } = this.#settings;
    const iceServers = typeof given === 'function' ? given() : given;
    const hides = relayOnly || (trusts?.(peer) === false && (this.#hasRelay() || hasTurn(iceServers)));
    return { iceServers, iceTransportPolicy: hides ? 'relay' : 'all' };
  }

  /** Whether WebRTC could find no route that it may use, so that the relay need not wait for it. */
  leavesOnlyRelay(peer: PeerId): boolean {
    const { iceServers, iceTransportPolicy } = this.configFor(peer);
    return iceTransportPolicy === 'relay' && !hasTurn(iceServers) && this.#hasRelay();
  }

  connect(wrtc: WebRtc, config: RTCConfiguration): RTCPeerConnection {
    try {
      return new wrtc.RTCPeerConnection(config);
    } catch {
      const iceServers = acceptedIceServers(wrtc, config.iceServers ?? [], (url, why) => this.refusals.set(url, why));
      return new wrtc.RTCPeerConnection({ ...config, iceServers });
    }
  }
}
