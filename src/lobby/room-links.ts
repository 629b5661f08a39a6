import { decode, encode } from '../bytes/msgpack.js';
import { SimplePeerMesh, type SimplePeerMeshOptions } from '../transport/simple-peer/mesh.js';
import type { PeerId, Transport } from '../transport/transport.js';
import type { MemberInfo } from '../wire/signaling.js';

export type RtcOptions = Omit<SimplePeerMeshOptions, 'id' | 'onSignal'>;

/** Decides whom to link to: players and opponents at once, and a spectator when either end first sends. */
export class RoomLinks {
  readonly transport: Transport;
  readonly mesh: SimplePeerMesh;
  /** The members whom `play` last named. */
  opponents: readonly PeerId[] = [];
  #members: Map<PeerId, MemberInfo> = new Map();

  constructor(id: PeerId, rtc: RtcOptions, signal: (to: PeerId, data: Uint8Array) => void, changed: () => void) {
    this.mesh = new SimplePeerMesh({
      ...rtc,
      id,
      // This end decides, by the server's word on roles, since a spectator's page may do anything.
      trusts: (peer: PeerId): boolean => this.#playsWith(peer),
      onSignal: (to: PeerId, value: unknown): void => signal(to, encode(value)),
    });
    const inner = this.mesh.transport;
    this.transport = {
      ...inner,
      send: (to: PeerId, bytes: Uint8Array, reliable: boolean): void => {
        if (!this.#areBothPlayers(to)) this.revive(to);
        inner.send(to, bytes, reliable);
      },
    };
    this.mesh.news.listen({
      linkDown: changed,
      peerAdded: changed,
      peerGone: (peer: PeerId): void => {
        if (!this.#members.has(peer)) this.mesh.disconnect(peer);
        changed();
      },
    });
  }

  /** `retry` opens the links that have failed, as they may have for want of signals while this peer was away. */
  update(members: readonly MemberInfo[], retry: boolean): void {
    const before = this.#members;
    this.#members = new Map(members.map((member) => [member.id, member]));
    // An open link stays: the peer may only have lost the server, or its last messages may be on their way.
    for (const id of before.keys()) if (!this.#members.has(id) && !this.#isUp(id)) this.mesh.disconnect(id);
    const self = this.transport.id;
    for (const { id, reloads, away, role } of members) {
      const old = before.get(id);
      const reloaded = old && old.reloads !== reloads;
      if (reloaded) this.mesh.disconnect(id, { sayGoodbye: false });
      const roleChanged = old?.role !== role || before.get(self)?.role !== this.#members.get(self)?.role;
      if (retry || reloaded || roleChanged || (old?.away && !away))
        this.mesh.connect(id, { onDemand: away || !this.#playsWith(id) });
    }
  }

  /** Has a member's link that has closed open again with the next message. */
  revive(peer: PeerId): void {
    if (this.mesh.state(peer) === 'closed' && this.#members.has(peer)) this.mesh.connect(peer, { onDemand: true });
  }

  signal(from: PeerId, data: Uint8Array): void {
    try {
      this.mesh.signal(from, decode(data));
    } catch {
      // Another member wrote it. One that cannot be used is as good as lost.
    }
  }

  close(): Promise<void> {
    this.#members.clear();
    return this.mesh.close();
  }

  #playsWith(peer: PeerId): boolean {
    return this.opponents.includes(peer) || this.#areBothPlayers(peer);
  }

  #areBothPlayers(peer: PeerId): boolean {
    return this.#members.get(peer)?.role === 'player' && this.#members.get(this.transport.id)?.role === 'player';
  }

  #isUp(peer: PeerId): boolean {
    const state = this.mesh.state(peer);
    return state === 'open' || state === 'down';
  }
}
