import { Broadcast } from '../protocol/broadcast.js';
import { DropAgreement } from '../protocol/drop-agreement.js';
import type { PeerId, Transport } from '../transport/transport.js';
import type { EventQueue } from './events.js';
import type { MatchClock } from './match-clock.js';
import type { Config } from './options.js';
import { Peer } from './peer.js';
import type { SimulationCounts, Tally } from './stats.js';

/** What stays when a match goes on in a new session. */
export interface Commons {
  readonly transport: Transport;
  /** Sorted, so that an index means the same peer everywhere. */
  readonly ids: readonly PeerId[];
  readonly token: string;
  readonly clock: MatchClock;
  readonly events: EventQueue;
  readonly tally: Tally<SimulationCounts>;
}

export function newSession(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

/** Not a random one: datagrams carry only its low half, and two sessions of a match are in flight together. */
export function sessionAfter(session: number): number {
  return (session + 1) >>> 0;
}

/** The peers of a session and what its parts share. It outlasts each bout, which is one match from start to result. */
export class Party implements Commons {
  readonly transport: Transport;
  readonly ids: readonly PeerId[];
  readonly token: string;
  readonly clock: MatchClock;
  readonly events: EventQueue;
  readonly tally: Tally<SimulationCounts>;
  readonly self: number;
  /** Tells this session from earlier ones on the same transport, and goes into the seed. */
  readonly session: number;
  /** The others. */
  readonly peers: readonly Peer[];
  readonly agreement: DropAgreement;
  readonly broadcast: Broadcast;
  config: Config;
  /** A mask of the peers whose messages we ask the others to forward, and so accept from them. */
  wants: number = 0;
  private readonly bornAt: number;

  constructor({ transport, ids, token, clock, events, tally }: Commons, session: number, config: Config) {
    this.transport = transport;
    this.ids = ids;
    this.token = token;
    this.clock = clock;
    this.events = events;
    this.tally = tally;
    this.session = session;
    this.config = config;
    this.bornAt = clock.awake;
    this.self = ids.indexOf(transport.id);
    this.peers = ids.map((id, index) => new Peer(index, id)).filter((peer) => peer.index !== this.self);
    for (const peer of this.peers) peer.aliveAt = clock.awake;
    this.agreement = new DropAgreement(ids.length);
    this.broadcast = new Broadcast(ids, this.self, session, (to, bytes) => this.send(this.peerAt(to), bytes, true));
  }

  /** In awake milliseconds. */
  get age(): number {
    return this.clock.awake - this.bornAt;
  }

  peerAt(index: number): Peer {
    return this.peers[index > this.self ? index - 1 : index];
  }

  peerWithId(id: PeerId): Peer | undefined {
    for (const peer of this.peers) if (peer.id === id) return peer;
    return undefined;
  }

  /** Whether we still listen to it. */
  isMember(peer: Peer): boolean {
    return !(this.agreement.suspects & peer.bit);
  }

  send(peer: Peer, bytes: Uint8Array, reliable: boolean): void {
    if (peer.linkClosed) return;
    peer.tally.second.packetsSent++;
    peer.tally.second.bytesSent += bytes.length;
    this.transport.send(peer.id, bytes, reliable);
  }

  /** Counts a message that was dropped. `blame` is for what an honest peer would not send, or not for long. */
  reject(peer: Peer, now: number, blame: boolean): void {
    peer.tally.second.packetsRejected++;
    if (blame && !peer.patience.spend(now, 0)) this.ban(peer, 'flooding');
  }

  ban(peer: Peer, reason: string): void {
    if (!peer.banned) this.events.emit('misbehaved', { peer: peer.id, reason });
    peer.banned = true;
  }
}
