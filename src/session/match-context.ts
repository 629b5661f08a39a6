import type { EventQueue } from '../context/events.js';
import type { MatchClock } from '../context/match-clock.js';
import { type Config, type MatchOptions, resolveOptions } from '../context/options.js';
import type { SimulationCounts, Tally } from '../context/stats.js';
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

interface Shared {
  readonly clock: MatchClock;
  readonly events: EventQueue;
  readonly tally: Tally<SimulationCounts>;
}

/** What outlives every session of one match object. */
export class MatchContext {
  readonly transport: Transport;
  readonly ids: readonly PeerId[];
  readonly identity: Identity;
  readonly clock: MatchClock;
  readonly events: EventQueue;
  readonly tally: Tally<SimulationCounts>;
  readonly self: number;
  /** The others. */
  readonly peers: readonly Peer[];
  #options: MatchOptions;
  #config: Config;
  #sessions: number = 0;

  constructor({ transport, ids, identity, options }: MatchArguments, { clock, events, tally }: Shared) {
    this.transport = transport;
    this.ids = ids;
    this.identity = identity;
    this.clock = clock;
    this.events = events;
    this.tally = tally;
    this.self = ids.indexOf(transport.id);
    this.peers = ids.flatMap((id, index) => (index === this.self ? [] : new Peer(index, id, transport, events.emit)));
    this.#options = options;
    this.#config = resolveOptions(options);
  }

  /** As given, with what has changed since. */
  get options(): MatchOptions {
    return this.#options;
  }

  get config(): Config {
    return this.#config;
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

  configure(changes: MatchOptions): void {
    const options = { ...this.#options, ...changes };
    this.#config = resolveOptions(options);
    this.#options = options;
  }

  /** What `configure` needs to bring these options back to how they are now. */
  currentOptions(names: readonly (keyof MatchOptions)[]): MatchOptions {
    return Object.fromEntries(names.map((name) => [name, this.#options[name]]));
  }

  peerAt(index: number): Peer {
    return this.peers[index > this.self ? index - 1 : index];
  }

  peerWithId(id: PeerId): Peer | undefined {
    for (const peer of this.peers) if (peer.id === id) return peer;
    return undefined;
  }
}
