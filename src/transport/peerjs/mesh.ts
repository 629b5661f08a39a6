import type { DataConnection } from 'peerjs';
import type { Link } from '../link.js';
import { Mesh } from '../mesh.js';
import type { PeerId } from '../transport.js';
import { DATAGRAMS } from '../webrtc-path.js';
import type { Registration } from './registration.js';

// Clear of the ids that WebRTC picks for PeerJS's own channel.
const INPUTS_ID: number = 100;
const CONTROL_ID: number = 101;
// PeerJS cannot send an offer again, so one that goes unanswered for this many dials is replaced.
const DIALS_PER_OFFER: number = 3;

/** Links made by PeerJS. Either end may offer; when offers cross, that of the lower id stands. */
export class PeerJsMesh extends Mesh {
  readonly #registration: Registration;
  readonly #pass: string;
  readonly #offers: WeakMap<Link, { connection: DataConnection; dials: number }> = new WeakMap();

  /** `pass` goes with each offer, to show that it comes from the room. */
  constructor(registration: Registration, pass: string) {
    super(registration.id);
    this.#registration = registration;
    this.#pass = pass;
  }

  /** Takes a member's offer. */
  accept(connection: DataConnection): void {
    const link = this.link(connection.peer);
    if (!link || (this.transport.id < connection.peer && this.#unanswered(link))) connection.close();
    else adopt(link, connection);
  }

  protected dial(peer: PeerId, link: Link): void {
    const offer = this.#unanswered(link);
    if (offer && link.state === 'down' && this.#registration.refresh()) {
      // Until the new socket is open nothing can be sent, and this offer must not stand in the way of the peer's.
      link.dropAttempt();
      return;
    }
    if (offer ? ++offer.dials < DIALS_PER_OFFER : link.attempting) return;
    const connection = this.#registration.connect(peer, this.#pass, 'raw');
    if (!connection) return;
    this.#offers.set(link, { connection, dials: 0 });
    adopt(link, connection);
  }

  #unanswered(link: Link): { dials: number } | undefined {
    const offer = this.#offers.get(link);
    // PeerJS forgets the RTCPeerConnection of a connection that has closed.
    const rtc = offer?.connection.peerConnection;
    return rtc && !rtc.remoteDescription ? offer : undefined;
  }
}

/** PeerJS's own channel retransmits even with `reliable: false`, so it is left unused. */
function adopt(link: Link, connection: DataConnection): void {
  const rtc = connection.peerConnection;
  // It may have closed while it waited for this end's seat.
  if (!rtc) return;
  const failed = link.adopt({
    rtc,
    inputs: rtc.createDataChannel('inputs', { ...DATAGRAMS, id: INPUTS_ID }),
    control: rtc.createDataChannel('control', { negotiated: true, id: CONTROL_ID }),
    destroy: (): void => connection.close(),
  });
  connection.on('error', failed);
  // PeerJS's channel may close just before the goodbye on ours is read.
  connection.on('close', (): void => void setTimeout(failed));
}
