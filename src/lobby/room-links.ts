import type { Member } from '../../signaling/messages.js';
import { decode, encode } from '../bytes/msgpack.js';
import { Mesh, type MeshOptions } from '../transport/simple-peer/mesh.js';
import type { PeerId, Transport } from '../transport/transport.js';

export type RtcOptions = Omit<MeshOptions, 'id' | 'onSignal'>;

interface Pair {
  /** Numbers the links to this peer. Every signal carries it, and the higher one wins, so both ends agree on one. */
  attempt: number;
  /** Reliable messages that wait for a link that is made on demand. */
  held: Uint8Array[];
}

// A reload forgets the count of attempts, so each one moves the count past all that came before.
const ATTEMPTS_PER_RELOAD: number = 2 ** 20;

/** Decides whom to link to: players at once, and a spectator when either end first sends. */
export class RoomLinks {
  readonly transport: Transport;
  readonly mesh: Mesh;
  readonly #pairs: Map<PeerId, Pair> = new Map();
  readonly #relay: (to: PeerId, data: Uint8Array) => void;
  #members: Map<PeerId, Member> = new Map();

  constructor(id: PeerId, rtc: RtcOptions, relay: (to: PeerId, data: Uint8Array) => void, changed: () => void) {
    this.#relay = relay;
    this.mesh = new Mesh({ ...rtc, id, onSignal: (to: PeerId, signal: unknown): void => this.#tell(to, signal) });
    const inner = this.mesh.transport;
    this.transport = {
      ...inner,
      send: (to: PeerId, bytes: Uint8Array, reliable: boolean): void => {
        const pair = this.#pairs.get(to);
        if (pair && !this.#isEager(to) && !this.#isUp(to)) {
          if (this.mesh.state(to) === 'closed') this.#dial(to, pair);
          if (reliable) pair.held.push(bytes);
        } else inner.send(to, bytes, reliable);
      },
      buffered: (peer: PeerId): number =>
        (this.#pairs.get(peer)?.held ?? []).reduce((sum, { length }) => sum + length, inner.buffered(peer)),
    };
    inner.listen({
      message: (): void => {},
      linkDown: (): void => {},
      peerAdded: (peer: PeerId): void => {
        for (const bytes of this.#pairs.get(peer)?.held.splice(0) ?? []) inner.send(peer, bytes, true);
        changed();
      },
      peerGone: (peer: PeerId): void => {
        this.#pairs.get(peer)?.held.splice(0);
        changed();
      },
    });
  }

  /** `resumed` says that this peer was away, so signals may have been lost. */
  update(members: readonly Member[], resumed: boolean): void {
    const before = this.#members;
    this.#members = new Map(members.map((member) => [member.id, member]));
    for (const id of this.#pairs.keys()) {
      if (this.#members.has(id)) continue;
      this.#pairs.delete(id);
      // An open link stays: the peer may only have lost the server, or its last messages may be on their way.
      if (this.mesh.state(id) !== 'open') this.mesh.disconnect(id);
    }
    const self = this.#members.get(this.transport.id);
    for (const { id, reloads, away, role } of members) {
      if (!self || id === self.id) continue;
      const old = before.get(id);
      const first = (self.reloads + reloads) * ATTEMPTS_PER_RELOAD;
      let pair = this.#pairs.get(id);
      const isNew = !pair || pair.attempt < first;
      if (!pair || isNew) {
        this.#pairs.delete(id);
        this.mesh.disconnect(id);
        pair = { attempt: first, held: [] };
        this.#pairs.set(id, pair);
      }
      if (away || this.#isUp(id)) continue;
      const connecting = this.mesh.state(id) === 'connecting';
      const isBack = resumed || old?.away;
      const roleChanged = old?.role !== role || before.get(self.id)?.role !== self.role;
      if (connecting ? isBack : this.#isEager(id) && (isNew || isBack || roleChanged)) this.#dial(id, pair);
    }
  }

  signal(from: PeerId, data: Uint8Array): void {
    const pair = this.#pairs.get(from);
    try {
      const [attempt, signal] = decode(data) as [number, unknown];
      if (!pair || !Number.isSafeInteger(attempt) || attempt < pair.attempt) return;
      if (attempt > pair.attempt) this.#dial(from, pair, attempt);
      if (signal) this.mesh.signal(from, signal);
    } catch {
      // Another member wrote it. One that cannot be used is as good as lost.
    }
  }

  close(): Promise<void> {
    this.#pairs.clear();
    return this.mesh.close();
  }

  #dial(peer: PeerId, pair: Pair, attempt: number = pair.attempt + 1): void {
    // Out of reach meanwhile, so that a listener who sends on `peerGone` does not dial in turn.
    this.#pairs.delete(peer);
    this.mesh.disconnect(peer);
    this.#pairs.set(peer, pair);
    pair.attempt = attempt;
    // Only the lower id offers, so the other end must hear of the attempt even when there is nothing to say yet.
    this.#tell(peer, null);
    try {
      this.mesh.connect(peer);
    } catch {
      // WebRTC could make no connection. The link stays closed, which counts as failed.
    }
  }

  #tell(to: PeerId, signal: unknown): void {
    const pair = this.#pairs.get(to);
    if (pair) this.#relay(to, encode([pair.attempt, signal]));
  }

  #isEager(peer: PeerId): boolean {
    return this.#members.get(peer)?.role === 'player' && this.#members.get(this.transport.id)?.role === 'player';
  }

  #isUp(peer: PeerId): boolean {
    const state = this.mesh.state(peer);
    return state === 'open' || state === 'down';
  }
}
