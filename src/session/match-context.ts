import type { EventQueue } from '../context/events.js';
import type { MatchClock } from '../context/match-clock.js';
import { type MatchOptions, resolveOptions, type Terms } from '../context/options.js';
import type { SimulationCounts, Tally } from '../context/stats.js';
import { BulkChannel } from '../protocol/bulk-channel.js';
import type { PeerId, Transport } from '../transport/transport.js';
import { Peer } from './peer.js';

/** Who a peer is. A page that reloads keeps its `token`, which proves its seat, and has a new random `page`. */
export interface Identity {
  readonly token: string;
  readonly page: number;
}

/** All that a match object is given from outside, its random numbers included. */
export interface MatchArguments {
  readonly transport: Transport;
  /** Sorted, so that an index means the same peer everywhere. */
  readonly ids: readonly PeerId[];
  readonly identity: Identity;
  readonly options: MatchOptions;
}

/** What outlives every session of one match object. */
export class MatchContext {
  readonly transport: Transport;
  readonly bulk: BulkChannel;
  readonly ids: readonly PeerId[];
  readonly identity: Identity;
  readonly clock: MatchClock;
  readonly events: EventQueue;
  readonly tally: Tally<SimulationCounts>;
  readonly self: number;
  /** The others. */
  readonly peers: readonly Peer[];
  /** A rematch, a rejoin or a choice of the game's puts new ones in their place. */
  terms: Terms;
  #sessions: number = 0;

  constructor(
    { transport, ids, identity, options }: MatchArguments,
    { clock, events, tally }: Pick<MatchContext, 'clock' | 'events' | 'tally'>,
  ) {
    this.transport = transport;
    this.bulk = new BulkChannel(transport);
    this.ids = ids;
    this.identity = identity;
    this.clock = clock;
    this.events = events;
    this.tally = tally;
    this.self = ids.indexOf(transport.id);
    this.peers = ids.flatMap((id, index) => (index === this.self ? [] : new Peer(index, id, transport, events.emit)));
    this.terms = resolveOptions(options);
  }

  /** Consecutive, since datagrams carry only its low half, and two sessions of a match are in flight together. */
  get nextSession(): number {
    return (this.identity.page + this.#sessions) >>> 0;
  }

  takeSessionNumber(): number {
    const number = this.nextSession;
    this.#sessions++;
    return number;
  }

  peerAt(index: number): Peer {
    return this.peers[index > this.self ? index - 1 : index];
  }

  peerWithId(id: PeerId): Peer | undefined {
    for (const peer of this.peers) if (peer.id === id) return peer;
    return undefined;
  }
}
