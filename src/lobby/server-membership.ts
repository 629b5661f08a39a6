import type { ServerMessage } from '../../signaling/messages.js';
import { HitconfirmError } from '../base/error.js';
import { decode, encode } from '../bytes/msgpack.js';
import type { WebRtc } from '../transport/simple-peer/link.js';
import { Mesh } from '../transport/simple-peer/mesh.js';
import type { PeerId, Transport } from '../transport/transport.js';
import type { Membership } from './connector.js';
import type { SignalingSocket } from './signaling-socket.js';

/** A place in a room of the signaling server. The server introduces peers; once linked, they no longer depend on it. */
export class ServerMembership implements Membership {
  readonly code: string;
  readonly size: number;
  readonly transport: Transport;
  readonly #socket: SignalingSocket;
  readonly #mesh: Mesh;
  /** The others whom the server lists. */
  readonly #seated: Set<PeerId> = new Set();
  /** The others whose link has opened and not closed. */
  readonly #linked: Set<PeerId> = new Set();
  /** The others who have lost the server but still answer on their link. */
  readonly #unseated: Set<PeerId> = new Set();
  readonly #watchers: Set<() => void> = new Set();
  #closedBy: HitconfirmError | undefined;

  constructor(
    socket: SignalingSocket,
    welcome: Extract<ServerMessage, { type: 'welcome' }>,
    rtc: { wrtc: WebRtc; iceServers: RTCIceServer[] },
  ) {
    this.code = welcome.code;
    this.size = welcome.size;
    this.#socket = socket;
    this.#mesh = new Mesh({
      ...rtc,
      id: welcome.id,
      onSignal: (to: PeerId, signal: unknown): void => socket.send({ type: 'signal', to, data: encode(signal) }),
    });
    this.transport = this.#mesh.transport;
    this.transport.listen({
      message: (): void => {},
      linkDown: (): void => {},
      peerAdded: (peer: PeerId): void => {
        this.#linked.add(peer);
        this.#changed();
      },
      peerGone: (peer: PeerId): void => {
        this.#unseated.delete(peer);
        // With no server to say who has left, a link that closes says it.
        if (this.#linked.delete(peer) && this.#closedBy) this.#seated.delete(peer);
        this.#changed();
      },
    });
    for (const peer of welcome.others) this.#seat(peer);
  }

  others(): ReturnType<Membership['others']> {
    const others: ReturnType<Membership['others']> = new Map();
    // Seated first: one who lost the server counts as a member only until its seat is given to someone else.
    for (const peer of [...this.#seated, ...this.#unseated].slice(0, this.size - 1)) {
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

  leave(): Promise<void> {
    this.#watchers.clear();
    this.#seated.clear();
    this.#unseated.clear();
    this.#socket.close();
    return this.#mesh.close();
  }

  receive(message: ServerMessage): void {
    if (message.type === 'joined') {
      this.#seat(message.id);
      this.#changed();
    } else if (message.type === 'left') {
      this.#unseat(message.id);
      this.#changed();
    } else if (message.type === 'signal') {
      try {
        this.#mesh.signal(message.from, decode(message.data));
      } catch {
        // Another member wrote it. One that cannot be used is as good as lost.
      }
    }
  }

  serverLost(error: HitconfirmError): void {
    this.#closedBy = error;
    this.#changed();
  }

  #seat(peer: PeerId): void {
    if (peer === this.transport.id || this.#seated.size >= this.size - 1) return;
    this.#seated.add(peer);
    try {
      this.#mesh.connect(peer);
    } catch (cause) {
      this.#socket.close();
      this.#closedBy = new HitconfirmError('connection-failed', `WebRTC failed: ${cause}`, { cause });
    }
  }

  /** An open link stays: the peer may only have lost the server, or its last messages may be on their way. */
  #unseat(peer: PeerId): void {
    this.#seated.delete(peer);
    if (!this.#linked.has(peer)) this.#mesh.disconnect(peer);
    this.#mesh.probe(peer, (): void => {
      this.#unseated.add(peer);
      this.#changed();
    });
  }

  #changed(): void {
    for (const changed of this.#watchers) changed();
  }
}
