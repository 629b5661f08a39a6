import * as v from 'valibot';
import { hashText } from '../bytes/hash.js';
import { encode } from '../bytes/msgpack.js';
import { readMessage, UINT32 } from '../bytes/shapes.js';
import { Demultiplexer } from '../transport/demultiplexer.js';
import { randomId } from '../transport/random-id.js';
import type { PeerId, Transport, TransportListener } from '../transport/transport.js';
import { type LaneSend, PAIRING_LANE, type RoomTransport } from './room-transport.js';

const NONE: number = 0;
/** The sender's match, a hash of its peers, and the receiver's match that it means to play with. */
const PLAYING = v.object({ match: UINT32, peers: UINT32, partner: UINT32 });

type Playing = v.InferOutput<typeof PLAYING>;

interface Closable {
  readonly closed: boolean;
}

interface OwnMatch {
  readonly id: number;
  readonly peers: readonly PeerId[];
  /** For each peer, the match of its own that this one means to play with. It is final once that one agrees. */
  readonly partners: Map<PeerId, { readonly match: number; readonly final: boolean }>;
  readonly news: Demultiplexer;
  match?: Closable;
}

/**
 * Members begin and close their matches at different moments, over the same links. So each tells the other which match
 * its packets are from, and a match hears a peer only once the two have named each other.
 */
export class MatchPairing {
  readonly #links: RoomTransport;
  readonly #heard: Map<PeerId, Playing> = new Map();
  readonly #send: LaneSend;
  #own: OwnMatch | undefined;

  constructor(links: RoomTransport) {
    this.#links = links;
    this.#send = links.openLane(PAIRING_LANE, {
      message: (from: PeerId, bytes: Uint8Array): void => this.#receive(from, readMessage(PLAYING, bytes)),
      peerAdded: (peer: PeerId): void => this.#playsWith(peer) && this.#answer(peer, true),
      peerGone: (peer: PeerId): void => void this.#heard.delete(peer),
    });
  }

  /** Makes a match among the sorted `peers`, over a transport that keeps their other matches from it. */
  begin<Match extends Closable>(peers: readonly PeerId[], create: (transport: Transport) => Match): Match {
    const { transport } = this.#links;
    const news = new Demultiplexer((from: PeerId): boolean => this.#hears(own, from));
    const own: OwnMatch = { id: randomId(), peers, partners: new Map(), news };
    const listen = (listener: TransportListener): (() => void) => {
      const [stop, detach] = [news.listen(listener), transport.listen(news)];
      return (): void => {
        stop();
        if (!news.listeners.size) detach();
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

  #receive(from: PeerId, message: Playing | undefined): void {
    if (!message) return;
    const isNews = message.match !== this.#heard.get(from)?.match;
    this.#heard.set(from, message);
    this.#answer(from, isNews && message.match !== NONE);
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
      this.#send(peer, encode({ match: own?.id ?? NONE, peers, partner: after?.match ?? NONE }));
    }
    // What the match has sent so far was not heard, and it sends that again on a link that has just opened.
    if (own && after?.final && !before?.final) own.news.peerAdded(peer);
  }

  /** One who names no match is rejoining, or plays through `createMatch`: the match judges. */
  #hears(own: OwnMatch, peer: PeerId): boolean {
    const match = this.#heard.get(peer)?.match;
    const partner = own.partners.get(peer);
    return !match || !own.peers.includes(peer) || (!!partner?.final && partner.match === match);
  }
}
