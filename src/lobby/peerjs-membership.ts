import { HitconfirmError } from '../base/error.js';
import { PeerJsMesh } from '../transport/peerjs/mesh.js';
import { type DataConnection, type PeerJsServer, Registration } from '../transport/peerjs/registration.js';
import type { PeerId, Transport } from '../transport/transport.js';
import type { Membership } from './connector.js';
import { doorId, hasPass, keepDoor, type Welcome } from './peerjs-door.js';

export interface PeerJsSeat {
  server: PeerJsServer;
  self: Registration;
  /** What shows that a peer knows the room's game and code. */
  pass: string;
  welcome: Welcome;
  /** Held by the room's creator. */
  door?: Registration;
}

const SECOND_CLAIM_MS: number = 200;
const CHORE_MS: number = 3000;

/** A place in a room that the members keep themselves, with a PeerJS server only to carry offers. */
export class PeerJsMembership implements Membership {
  readonly code: string;
  readonly size: number;
  readonly transport: Transport;
  readonly #seat: PeerJsSeat;
  readonly #mesh: PeerJsMesh;
  /** The other members, and whether the link to each has ever opened. */
  readonly #members: Map<PeerId, boolean> = new Map();
  readonly #watchers: Set<() => void> = new Set();
  readonly #leaving: AbortController = new AbortController();
  readonly #chores: ReturnType<typeof setInterval>;
  #keeper: PeerId;
  #door: Registration | undefined;
  #claiming: boolean = false;
  #closedBy: HitconfirmError | undefined;

  constructor(seat: PeerJsSeat) {
    const { self, pass, welcome, door } = seat;
    this.code = welcome.code;
    this.size = welcome.size;
    this.#seat = seat;
    this.#keeper = welcome.keeper;
    this.#mesh = new PeerJsMesh(self, pass);
    this.transport = this.#mesh.transport;
    this.transport.listen({
      message: (): void => {},
      linkDown: (): void => this.#changed(),
      peerAdded: (peer: PeerId): void => {
        this.#members.set(peer, true);
        this.#changed();
      },
      // One who could never be reached is still in the room, and may play through the others.
      peerGone: (peer: PeerId): void => (this.#members.get(peer) ? this.#remove(peer) : this.#changed()),
    });
    for (const peer of welcome.others) if (this.#add(peer)) this.#mesh.connect(peer);
    self.listen({
      connection: (connection: DataConnection): void => this.#accept(connection),
      absent: (peer: PeerId): void => {
        if (this.#mesh.state(peer) !== 'open') this.#remove(peer);
      },
      lost: (lost: boolean): void => {
        this.#closedBy = lost ? new HitconfirmError('signaling-lost', 'The PeerJS server went away') : undefined;
        this.#changed();
      },
    });
    if (door) this.#keep(door);
    this.#chores = setInterval((): void => {
      void this.#claimDoor();
      // Only an offer makes the server tell whether someone who cannot be reached is still there.
      for (const peer of this.#members.keys()) this.#mesh.connect(peer);
    }, CHORE_MS);
  }

  others(): ReturnType<Membership['others']> {
    const others: ReturnType<Membership['others']> = new Map();
    // The newest: the keeper may have given away the seat of one whose leaving has not been noticed here.
    for (const peer of [...this.#members.keys()].slice(1 - this.size)) {
      const state = this.#mesh.state(peer);
      others.set(peer, state === 'closed' ? 'failed' : state === 'open' ? 'open' : 'connecting');
    }
    return others;
  }

  closedBy(): HitconfirmError | undefined {
    return this.#closedBy;
  }

  watch(changed: () => void): () => void {
    this.#watchers.add(changed);
    return (): void => void this.#watchers.delete(changed);
  }

  async leave(): Promise<void> {
    clearInterval(this.#chores);
    this.#leaving.abort();
    this.#watchers.clear();
    this.#members.clear();
    // First, so that the door is free by the time the next keeper reads the goodbye.
    this.#door?.close();
    await this.#mesh.close();
    this.#seat.self.close();
  }

  #accept(connection: DataConnection): void {
    if (hasPass(connection, this.#seat.pass) && this.#add(connection.peer)) {
      this.#mesh.accept(connection);
      this.#changed();
    } else connection.close();
  }

  #add(peer: PeerId): boolean {
    if (this.#members.has(peer)) return true;
    if (peer === this.transport.id || this.#leaving.signal.aborted || this.#members.size >= 2 * this.size) return false;
    this.#members.set(peer, false);
    // The newcomer offers.
    this.#mesh.connect(peer, { onDemand: true });
    return true;
  }

  #remove(peer: PeerId): void {
    if (!this.#members.delete(peer)) return;
    this.#mesh.disconnect(peer);
    if (peer === this.#keeper) [this.#keeper] = [this.transport.id, ...this.#members.keys()].sort();
    // Twice, since the server may learn that the last keeper has gone a moment after this peer does.
    void this.#claimDoor().then((): unknown => setTimeout((): Promise<void> => this.#claimDoor(), SECOND_CLAIM_MS));
    this.#changed();
  }

  async #claimDoor(): Promise<void> {
    if (this.#keeper !== this.transport.id || this.#door || this.#claiming) return;
    const { server, pass } = this.#seat;
    this.#claiming = true;
    // The server may be away, or still hold the last keeper's claim. The next round of chores tries again.
    const door = await Registration.claim(server, doorId(pass), this.#leaving.signal).catch((): undefined => undefined);
    this.#claiming = false;
    if (this.#leaving.signal.aborted) door?.close();
    else if (door) this.#keep(door);
  }

  #keep(door: Registration): void {
    this.#door = door;
    keepDoor(door, this.#seat.pass, (guest: PeerId): Welcome | undefined => {
      const { id } = this.transport;
      const others = [id, ...this.#members.keys()].filter((peer) => peer !== guest);
      if (others.length >= this.size || !this.#add(guest)) return undefined;
      this.#changed();
      return { code: this.code, size: this.size, keeper: id, others };
    });
  }

  #changed(): void {
    for (const changed of this.#watchers) changed();
  }
}
