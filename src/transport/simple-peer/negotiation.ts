import SimplePeer from 'simple-peer';
import type { Link } from '../link.js';
import type { WebRtc } from '../webrtc.js';
import { DATAGRAMS, type WebRtcConnection } from '../webrtc-path.js';
import { MAX_CANDIDATES, type Signal } from './signal.js';

export interface NegotiationOptions {
  /** Names this connection in its signals. */
  id: number;
  wrtc: WebRtc;
  config: RTCConfiguration;
  /** True at exactly one end. */
  offers: boolean;
  onSignal(signal: Signal): void;
}

/** Has simple-peer negotiate one connection for a link. */
export class Negotiation {
  readonly id: number;
  readonly #options: NegotiationOptions;
  readonly #peer: SimplePeer.Instance;
  readonly #rtc: RTCPeerConnection;
  #described: boolean = false;
  #candidates: number = 0;

  constructor(link: Link, options: NegotiationOptions) {
    this.id = options.id;
    this.#options = options;
    const { peer, rtc, inputs } = createPeer(options);
    this.#peer = peer;
    this.#rtc = rtc;
    const control = rtc.createDataChannel('control', { negotiated: true, id: 1 });
    const failed = link.adopt({ rtc, inputs, control, destroy: (): void => void peer.destroy() });
    peer.on('signal', (signal: object): void => options.onSignal({ ...signal, id: this.id } as Signal));
    peer.on('error', failed);
    peer.on('close', failed);
  }

  /** Whether the other end's offer or answer has come. */
  get described(): boolean {
    return this.#described;
  }

  /** Sends the offer or answer again, in case it was lost. By now it lists the candidates too. */
  repeat(): void {
    const sdp = this.#peer.destroyed ? undefined : this.#rtc.localDescription?.sdp;
    if (sdp) this.#options.onSignal({ type: this.#options.offers ? 'offer' : 'answer', id: this.id, sdp });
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

type Made = Pick<WebRtcConnection, 'rtc' | 'inputs'>;

/** simple-peer keeps its connection and channel private, so a subclass catches them as they are made. */
function createPeer({ wrtc, config, offers }: NegotiationOptions): Made & { peer: SimplePeer.Instance } {
  let made: Made | undefined;
  class CaughtConnection extends wrtc.RTCPeerConnection {
    override createDataChannel(label: string | null, init?: RTCDataChannelInit): RTCDataChannel {
      const channel = super.createDataChannel(label ?? 'inputs', init);
      made ??= { rtc: this, inputs: channel };
      return channel;
    }

    // simple-peer ends the connection over one unusable candidate, though the others may do.
    override addIceCandidate(candidate?: RTCIceCandidateInit | null): Promise<void> {
      return super.addIceCandidate(candidate).catch((): void => {});
    }
  }
  const { RTCSessionDescription, RTCIceCandidate } = wrtc;
  const peer = new SimplePeer({
    initiator: offers,
    wrtc: { RTCPeerConnection: CaughtConnection, RTCSessionDescription, RTCIceCandidate },
    // Always given: the default names public STUN servers.
    config,
    channelName: 'inputs',
    channelConfig: { ...DATAGRAMS, id: 0 },
    // This timer does nothing when candidates trickle, and is never cleared: at its default it would outlive the link.
    iceCompleteTimeout: 1,
  });
  if (made) return { peer, ...made };
  peer.on('error', (): void => {});
  throw new Error('No RTCPeerConnection could be made');
}
