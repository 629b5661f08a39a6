import { HitconfirmError } from '../base/error.js';
import { ignore } from '../base/ignore.js';
import { PeerJsMesh } from '../transport/peerjs/mesh.js';
import { type DataConnection, type PeerJsServer, Registration } from '../transport/peerjs/registration.js';
import type { PeerId, Transport } from '../transport/transport.js';
import type { Membership, PlayerLinks } from './membership.js';
import { type Admission, answerSeatRequests, hasPass, roomPeerId } from './peerjs-admission.js';
import { RoomTransport } from './room-transport.js';

export interface PeerJsMembershipOptions {
  server: PeerJsServer;
  self: Registration;
  /** What shows that a peer knows the room's game and code. */
  pass: string;
  admission: Admission;
  /** The room's own id, which its creator holds. */
  roomRegistration?: Registration;
}

const SECOND_CLAIM_MS: number = 200;
const CHORE_MS: number = 3000;

/** A place in a room that the members keep themselves, with a PeerJS server only to carry offers. */
export class PeerJsMembership implements Membership {
  readonly code: string;
  readonly size: number;
  readonly roomTransport: RoomTransport = new RoomTransport();
  readonly transport: Transport = this.roomTransport.transport;
  readonly #options: PeerJsMembershipOptions;
  readonly #mesh: PeerJsMesh;
  /** The other members, and whether the link to each has ever opened. */
  readonly #members: Map<PeerId, boolean> = new Map();
  readonly #watchers: Set<() => void> = new Set();
  readonly #leaving: AbortController = new AbortController();
  readonly #chores: ReturnType<typeof setInterval>;
  #host: PeerId;
  #roomRegistration: Registration | undefined;
  #claiming: boolean = false;
  #closedBy: HitconfirmError | undefined;

  constructor(options: PeerJsMembershipOptions) {
    const { self, pass, admission, roomRegistration } = options;
    this.code = admission.code;
    this.size = admission.size;
    this.#options = options;
    this.#host = admission.keeper;
    this.#mesh = new PeerJsMesh(self, pass);
    this.#mesh.news.listen({
      linkDown: (): void => this.#changed(),
      peerAdded: (peer: PeerId): void => {
        this.#members.set(peer, true);
        this.#changed();
      },
      // One who could never be reached is still in the room, and may play through the others.
      peerGone: (peer: PeerId): void => (this.#members.get(peer) ? this.#remove(peer) : this.#changed()),
    });
    this.roomTransport.use(this.#mesh.transport);
    for (const peer of admission.others) if (this.#add(peer)) this.#mesh.connect(peer);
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
    if (roomRegistration) this.#startHosting(roomRegistration);
    this.#chores = setInterval((): void => {
      void this.#claimRoomId();
      // Only an offer makes the server tell whether someone who cannot be reached is still there.
      // One that is under way must be left to run out of time.
      for (const peer of this.#members.keys()) if (this.#mesh.state(peer) !== 'connecting') this.#mesh.connect(peer);
    }, CHORE_MS);
  }

  others(among?: readonly PeerId[]): PlayerLinks {
    const others: PlayerLinks = new Map();
    // The newest: the host may have given away the seat of one whose leaving has not been noticed here.
    for (const peer of [...this.#members.keys()].slice(1 - this.size)) {
      if (among && !among.includes(peer)) continue;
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
    // First, so that the room's id is free by the time the next host reads the goodbye.
    this.#roomRegistration?.close();
    await this.#mesh.close();
    this.#options.self.close();
  }

  #accept(connection: DataConnection): void {
    if (hasPass(connection, this.#options.pass) && this.#add(connection.peer)) {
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
    if (peer === this.#host) [this.#host] = [this.transport.id, ...this.#members.keys()].sort();
    // Twice, since the server may learn that the last host has gone a moment after this peer does.
    void this.#claimRoomId().then((): unknown => setTimeout((): Promise<void> => this.#claimRoomId(), SECOND_CLAIM_MS));
    this.#changed();
  }

  async #claimRoomId(): Promise<void> {
    if (this.#host !== this.transport.id || this.#roomRegistration || this.#claiming) return;
    const { server, pass } = this.#options;
    this.#claiming = true;
    // The server may be away, or still hold the last host's claim. The next round of chores tries again.
    const roomRegistration = await Registration.claim(server, roomPeerId(pass), this.#leaving.signal).catch(ignore);
    this.#claiming = false;
    if (this.#leaving.signal.aborted) roomRegistration?.close();
    else if (roomRegistration) this.#startHosting(roomRegistration);
  }

  #startHosting(roomRegistration: Registration): void {
    this.#roomRegistration = roomRegistration;
    answerSeatRequests(roomRegistration, this.#options.pass, (guest: PeerId): Admission | undefined => {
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
