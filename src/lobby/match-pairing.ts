import { hashText } from '../bytes/hash.js';
import type { PeerId, Transport, TransportListener } from '../transport/transport.js';
import { type RoomMessage, type RoomMessageOf, randomId } from './room-messages.js';
import type { RoomListener, RoomTransport } from './room-transport.js';

const NONE: number = 0;

interface Closable {
  readonly closed: boolean;
}

interface OwnMatch {
  readonly id: number;
  readonly peers: readonly PeerId[];
  /** For each peer, the match of its own that this one means to play with. It is final once that one agrees. */
  readonly partners: Map<PeerId, { readonly match: number; readonly final: boolean }>;
  readonly listeners: Set<TransportListener>;
  match?: Closable;
}

/**
 * Members begin and close their matches at different moments, over the same links. So each tells the other which match
 * its packets are from, and a match hears a peer only once the two have named each other.
 */
export class MatchPairing implements RoomListener {
  readonly #links: RoomTransport;
  readonly #heard: Map<PeerId, RoomMessageOf<'playing'>> = new Map();
  #own: OwnMatch | undefined;

  constructor(links: RoomTransport) {
    this.#links = links;
    links.listenToRooms(this);
  }

  /** Makes a match among the sorted `peers`, over a transport that keeps their other matches from it. */
  begin<Match extends Closable>(peers: readonly PeerId[], create: (transport: Transport) => Match): Match {
    const { transport } = this.#links;
    const own: OwnMatch = { id: randomId(), peers, partners: new Map(), listeners: new Set() };
    const listen = (listener: TransportListener): (() => void) => {
      const stop = transport.listen({
        message: (from: PeerId, bytes: Uint8Array, reliable: boolean, now: number): void => {
          if (this.#hears(own, from)) listener.message(from, bytes, reliable, now);
        },
        peerAdded: (peer: PeerId): void => listener.peerAdded(peer),
        linkDown: (peer: PeerId): void => listener.linkDown(peer),
        peerGone: (peer: PeerId): void => listener.peerGone(peer),
      });
      own.listeners.add(listener);
      return (): void => {
        own.listeners.delete(listener);
        stop();
      };
    };
    this.#own = own;
    for (const peer of peers) this.#answer(peer, true);
    try {
      const match = create({ ...transport, listen });
      own.match = match;
      return match;
    } finally {
      if (!own.match) this.#own = undefined;
    }
  }

  /** For a match that goes on from before a reload. Its token shows where it belongs, so it names no match. */
  rejoin(peers: readonly PeerId[]): Transport {
    this.#own = undefined;
    for (const peer of peers) this.#answer(peer, true);
    return this.#links.transport;
  }

  receive(from: PeerId, message: RoomMessage): void {
    if (message.type !== 'playing') return;
    const isNews = message.match !== this.#heard.get(from)?.match;
    this.#heard.set(from, message);
    this.#answer(from, isNews && message.match !== NONE);
  }

  linkChanged(peer: PeerId, open: boolean): void {
    if (!open) this.#heard.delete(peer);
    else if (this.#playsWith(peer)) this.#answer(peer, true);
  }

  #playsWith(peer: PeerId): OwnMatch | undefined {
    const own = this.#own;
    return own?.peers.includes(peer) && !own.match?.closed ? own : undefined;
  }

  /** Tells the peer where this member stands, if that has changed or it `mustHear`. */
  #answer(peer: PeerId, mustHear: boolean): void {
    if (peer === this.#links.transport.id) return;
    const own = this.#playsWith(peer);
    const peers = own ? hashText(JSON.stringify(own.peers)) >>> 0 : NONE;
    const theirs = this.#heard.get(peer);
    const before = own?.partners.get(peer);
    if (own && theirs?.match && theirs.peers === peers && !before?.final) {
      own.partners.set(peer, { match: theirs.match, final: theirs.partner === own.id });
    }
    const after = own?.partners.get(peer);
    if (mustHear || after?.match !== before?.match) {
      this.#links.sendToRoom(peer, { type: 'playing', match: own?.id ?? NONE, peers, partner: after?.match ?? NONE });
    }
    // What the match has sent so far was not heard, and it sends that again on a link that has just opened.
    if (own && after?.final && !before?.final) for (const listener of own.listeners) listener.peerAdded(peer);
  }

  /** One who names no match is rejoining, or of an earlier release, or plays through `createMatch`: the match judges. */
  #hears(own: OwnMatch, peer: PeerId): boolean {
    const match = this.#heard.get(peer)?.match;
    const partner = own.partners.get(peer);
    return !match || !own.peers.includes(peer) || (!!partner?.final && partner.match === match);
  }
}
