import { Broadcast } from '../protocol/broadcast.js';
import { DropAgreement } from '../protocol/drop-agreement.js';
import type { PeerId, Transport } from '../transport/transport.js';
import { EventQueue } from './events.js';
import { MatchClock } from './match-clock.js';
import type { Config } from './options.js';
import { Peer } from './peer.js';
import { type SimulationCounts, simulationTally, type Tally } from './stats.js';

/** The peers of a match and what its parts share. It outlasts each bout, which is one match from start to result. */
export class Party {
  /** Sorted, so that an index means the same peer everywhere. */
  readonly ids: readonly PeerId[];
  readonly self: number;
  /** Tells this match object from earlier ones on the same transport, and goes into the seed. */
  readonly session: number = Math.floor(Math.random() * 2 ** 32);
  /** The others. */
  readonly peers: readonly Peer[];
  readonly transport: Transport;
  readonly clock: MatchClock = new MatchClock();
  readonly events: EventQueue = new EventQueue();
  readonly tally: Tally<SimulationCounts> = simulationTally();
  readonly agreement: DropAgreement;
  readonly broadcast: Broadcast;
  config: Config;
  /** A mask of the peers whose messages we ask the others to forward, and so accept from them. */
  wants: number = 0;

  constructor(transport: Transport, ids: readonly PeerId[], config: Config) {
    this.transport = transport;
    this.ids = ids;
    this.config = config;
    this.self = ids.indexOf(transport.id);
    this.peers = ids.map((id, index) => new Peer(index, id)).filter((peer) => peer.index !== this.self);
    this.agreement = new DropAgreement(ids.length);
    this.broadcast = new Broadcast(ids, this.self, this.session, (to, bytes) =>
      this.send(this.peerAt(to), bytes, true),
    );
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
