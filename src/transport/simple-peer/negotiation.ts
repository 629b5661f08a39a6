import SimplePeer from 'simple-peer';
import type { Link } from '../link.js';
import type { WebRtc } from '../webrtc.js';
import { DATAGRAMS } from '../webrtc-path.js';
import { MAX_CANDIDATES, type Signal } from './signal.js';

export interface NegotiationOptions {
  /** Names this connection in its signals. */
  id: number;
  wrtc: WebRtc;
  rtc: RTCPeerConnection;
  /** What `rtc` was asked to use. */
  config: RTCConfiguration;
  renews: boolean;
  /** True at exactly one end. */
  offers: boolean;
  onSignal(signal: Signal): void;
}

/** Has simple-peer negotiate one connection for a link. */
export class Negotiation {
  readonly id: number;
  readonly #options: NegotiationOptions;
  readonly #peer: SimplePeer.Instance;
  #described: boolean = false;
  #candidates: number = 0;

  constructor(link: Link, options: NegotiationOptions) {
    this.id = options.id;
    this.#options = options;
    const { rtc, config, renews } = options;
    const inputs = rtc.createDataChannel('inputs', { ...DATAGRAMS, id: 0 });
    const control = rtc.createDataChannel('control', { negotiated: true, id: 1 });
    const peer = createPeer(options, inputs);
    this.#peer = peer;
    const failed = link.adopt({ rtc, inputs, control, config, renews, destroy: (): void => void peer.destroy() });
    peer.on('signal', (signal: object): void => options.onSignal({ ...signal, id: this.id, renews } as Signal));
    peer.on('error', failed);
    peer.on('close', failed);
  }

  /** Whether the other end's offer or answer has come. */
  get described(): boolean {
    return this.#described;
  }

  /** Sends the offer or answer again, in case it was lost. By now it lists the candidates too. */
  repeat(): void {
    const sdp = this.#peer.destroyed ? undefined : this.#options.rtc.localDescription?.sdp;
    const { offers, renews, onSignal } = this.#options;
    if (sdp) onSignal({ type: offers ? 'offer' : 'answer', id: this.id, sdp, renews });
  }

  /** Anything repeated or out of turn is ignored. */
  signal(signal: Signal): void {
    if (this.#peer.destroyed) return;
    if (signal.type === 'candidate') {
      if (++this.#candidates > MAX_CANDIDATES) return;
    } else {
      if (this.#described || signal.type !== (this.#options.offers ? 'answer' : 'offer')) return;
      this.#described = true;
    }
    this.#peer.signal(signal as SimplePeer.SignalData);
  }
}

/**
 * simple-peer makes its own connection and channel and keeps them private, so it is handed ours instead. A subclass would
 * not do: on Safari, webrtc-adapter replaces the constructor with a function that returns another object.
 */
function createPeer({ wrtc, rtc, offers }: NegotiationOptions, inputs: RTCDataChannel): SimplePeer.Instance {
  const addIceCandidate = rtc.addIceCandidate.bind(rtc);
  rtc.createDataChannel = (): RTCDataChannel => inputs;
  // simple-peer ends the connection over one unusable candidate, though the others may do.
  rtc.addIceCandidate = (candidate?: RTCIceCandidateInit | null): Promise<void> =>
    addIceCandidate(candidate).catch((): void => {});
  function ourConnection(): RTCPeerConnection {
    return rtc;
  }
  const { RTCSessionDescription, RTCIceCandidate } = wrtc;
  return new SimplePeer({
    initiator: offers,
    wrtc: { RTCPeerConnection: ourConnection as never, RTCSessionDescription, RTCIceCandidate },
    channelName: 'inputs',
    channelConfig: { negotiated: true },
    // This timer does nothing when candidates trickle, and is never cleared: at its default it would outlive the link.
    iceCompleteTimeout: 1,
  });
}
