import type { Transfer } from '../protocol/bulk-channel.js';
import type { Peer } from '../session/peer.js';
import type { Session } from '../session/session.js';

/** How long no piece may come before we ask anew: from a peer that is still heard, and from one that is not. */
const STALLED_MS: number = 2500;
const UNHEARD_MS: number = 600;

/** Asks one peer at a time for the state, for as long as pieces keep coming, and then another. */
export class StateDownload {
  readonly #session: Session;
  #provider: Peer | undefined;
  #received: number = 0;
  #movedAt: number = Number.NEGATIVE_INFINITY;

  constructor(session: Session) {
    this.#session = session;
  }

  /** `providers` is a mask of those who have the state, or will. Returns the transfer if it has moved. */
  update(providers: number): Transfer | undefined {
    const { roster, datagrams } = this.#session;
    const { awake } = roster.context.clock;
    const provider = this.#provider;
    const transfer = provider && roster.context.bulk.transferFrom(provider.id);
    const hasMoved = transfer !== undefined && transfer.received !== this.#received;
    this.#received = transfer?.received ?? 0;
    if (hasMoved) this.#movedAt = awake;
    // Only one that is heard directly can send it, which is what leads around a dead link.
    const heard = roster.members.filter(({ index, bit }) => providers & bit && datagrams.links[index].isHeard(awake));
    const patience = provider && heard.includes(provider) ? STALLED_MS : UNHEARD_MS;
    // An outage is no reason to begin again.
    if (provider && !heard.length) this.#movedAt = Math.max(this.#movedAt, awake - UNHEARD_MS);
    else if (heard.length && awake - this.#movedAt >= patience) {
      this.#provider = heard.find(({ index }) => index > (provider?.index ?? -1)) ?? heard[0];
      this.#movedAt = awake;
      roster.context.bulk.send(this.#provider.id, { type: 'fetch', lineage: roster.lineup.lineage });
    }
    return hasMoved ? transfer : undefined;
  }

  isFrom(peer: Peer): boolean {
    return peer === this.#provider;
  }
}
