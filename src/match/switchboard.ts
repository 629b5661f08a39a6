import { HitconfirmError } from '../base/error.js';
import { Courier, isPiece, type Parcel } from '../protocol/courier.js';
import type { PeerId, Transport, TransportListener } from '../transport/transport.js';

const MOST_DEFERRED: number = 4096;

export interface Recipient {
  /** Anything but a parcel. */
  message(from: PeerId, bytes: Uint8Array, reliable: boolean, arrivedAt: number): void;
  /** Whether it may send large parcels. */
  trusts(peer: PeerId): boolean;
  parcel(from: PeerId, parcel: Parcel): void;
  linkChanged(peer: PeerId, open: boolean): void;
}

/** Listens to the transport for a match, and puts parcels together. */
export class Switchboard implements TransportListener {
  /** While set, the match is half way through something: packets wait, since a transport may answer at once. */
  busy: boolean = true;
  readonly courier: Courier;
  readonly stop: () => void;
  private readonly recipient: Recipient;
  private readonly deferred: Parameters<TransportListener['message']>[] = [];

  /** It begins busy. */
  constructor(transport: Transport, recipient: Recipient) {
    this.recipient = recipient;
    this.courier = new Courier(transport);
    this.stop = transport.listen(this);
  }

  /** Ends `busy`, and takes in what arrived meanwhile. */
  release(): void {
    this.busy = false;
    for (let next = this.deferred.shift(); next; next = this.deferred.shift()) this.message(...next);
  }

  message(from: PeerId, bytes: Uint8Array, reliable: boolean, arrivedAt: number): void {
    if (!ArrayBuffer.isView(bytes)) {
      throw new HitconfirmError('invalid-option', 'A transport must deliver a Uint8Array: use new Uint8Array(data)');
    }
    if (this.busy) {
      if (this.deferred.length < MOST_DEFERRED) this.deferred.push([from, new Uint8Array(bytes), reliable, arrivedAt]);
      return;
    }
    const { recipient } = this;
    this.busy = true;
    try {
      if (reliable && isPiece(bytes)) {
        const parcel = this.courier.receive(from, bytes, recipient.trusts(from), arrivedAt);
        if (parcel) recipient.parcel(from, parcel);
      } else recipient.message(from, bytes, reliable, arrivedAt);
    } finally {
      this.release();
    }
  }

  peerAdded(peer: PeerId): void {
    this.recipient.linkChanged(peer, true);
  }

  /** Only silence counts: a link that reports trouble often carries on. */
  linkDown(): void {}

  peerGone(peer: PeerId): void {
    this.courier.forget(peer);
    this.recipient.linkChanged(peer, false);
  }
}
