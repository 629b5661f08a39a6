import { Demultiplexer } from './demultiplexer.js';
import { Link, type LinkEvents, type LinkState } from './link.js';
import { checkMessageSize } from './message-size.js';
import type { RelaySocket } from './relay/socket.js';
import type { PeerId, Route, Transport } from './transport.js';
import type { WebRtcPath } from './webrtc-path.js';

/** A link to each other member, as a `Transport`. A subclass says how connections are made. */
export abstract class Mesh {
  /** A plain object, so that a wrapper may spread it. */
  readonly transport: Required<Transport>;
  /** Hears all that the links tell. */
  readonly news: Demultiplexer = new Demultiplexer();
  readonly #links: Map<PeerId, Link> = new Map();
  readonly #goodbyes: Set<Promise<void>> = new Set();
  readonly #relay: RelaySocket | undefined;
  #closed: boolean = false;

  constructor(id: PeerId, relay?: RelaySocket) {
    this.#relay = relay;
    this.transport = {
      id,
      send: (to: PeerId, bytes: Uint8Array, reliable: boolean): void => {
        checkMessageSize(bytes);
        this.#links.get(to)?.send(bytes, reliable);
      },
      listen: this.news.listen,
      buffered: (peer: PeerId): number => this.#links.get(peer)?.buffered ?? 0,
      route: (peer: PeerId): Route | undefined => this.#links.get(peer)?.route,
      relayed: (peer: PeerId): boolean | undefined => {
        const route = this.transport.route(peer);
        return route && route !== 'direct';
      },
    };
  }

  state(peer: PeerId): LinkState {
    return this.#links.get(peer)?.state ?? 'closed';
  }

  /**
   * Makes the peer a member until `disconnect`, and opens the link unless it is open or on its way. Both ends call
   * this, in either order. With `onDemand` the link stays `idle` until either end sends.
   */
  connect(peer: PeerId, { onDemand = false }: { onDemand?: boolean } = {}): void {
    if (peer === this.transport.id || this.#closed) return;
    if (onDemand && this.state(peer) === 'closed') this.#links.delete(peer);
    const link = this.#links.get(peer) ?? this.#add(peer);
    if (!onDemand) link.open();
  }

  /** A page that has reloaded gets no goodbye: on the relay its successor would read it. */
  disconnect(peer: PeerId, { sayGoodbye = true }: { sayGoodbye?: boolean } = {}): void {
    const link = this.#links.get(peer);
    if (!link) return;
    this.#links.delete(peer);
    const goodbye: Promise<void> = link.close(sayGoodbye).then((): void => void this.#goodbyes.delete(goodbye));
    this.#goodbyes.add(goodbye);
  }

  /** Listeners hear nothing more. Resolves when what was sent reliably has been read, or given up on. */
  async close(): Promise<void> {
    this.#closed = true;
    this.news.listeners.clear();
    for (const peer of [...this.#links.keys()]) this.disconnect(peer);
    await Promise.all(this.#goodbyes);
    this.#relay?.close();
  }

  protected link(peer: PeerId): Link | undefined {
    return this.#links.get(peer);
  }

  /** Starts a connection for the link to adopt, or asks the peer to. Called every second until one opens. */
  protected abstract dial(peer: PeerId, link: Link): void;

  /** Starts a connection if a better one can now be had, for a subclass whose settings change. */
  protected review(_peer: PeerId, _link: Link, _current: WebRtcPath | undefined): void {}

  /** Tells the peer to connect to the relay, for a subclass that has one. */
  protected callToRelay(_peer: PeerId): void {}

  /** The link should have opened by now. Called every second until it does, or is given up. */
  protected overdue(_peer: PeerId, link: Link): void {
    link.giveUp();
  }

  #add(peer: PeerId): Link {
    const events: LinkEvents = {
      dial: (): void => this.dial(peer, link),
      callToRelay: (): void => this.callToRelay(peer),
      review: (current: WebRtcPath | undefined): void => this.review(peer, link, current),
      overdue: (): void => this.overdue(peer, link),
      message: (bytes: Uint8Array, reliable: boolean): void =>
        this.news.message(peer, bytes, reliable, performance.now()),
      state: (state: LinkState): void => {
        if (state === 'open') this.news.peerAdded(peer);
        else if (state === 'down') this.news.linkDown(peer);
        else if (state === 'closed') this.news.peerGone(peer);
      },
    };
    const link: Link = new Link(peer, events, this.#relay);
    this.#links.set(peer, link);
    return link;
  }
}
