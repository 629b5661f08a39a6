import type { Link } from '../link.js';
import { Mesh } from '../mesh.js';
import { randomId } from '../random-id.js';
import { type RelayServer, RelaySocket } from '../relay/socket.js';
import type { PeerId } from '../transport.js';
import type { WebRtc } from '../webrtc.js';
import type { WebRtcPath } from '../webrtc-path.js';
import { IcePolicy, type IceSettings } from './ice.js';
import { Negotiation } from './negotiation.js';
import { explainNoRoute, IceEvidence } from './no-route.js';
import { MAX_CANDIDATES, readSignal, type Signal } from './signal.js';

export interface SimplePeerMeshOptions extends IceSettings {
  id: PeerId;
  /** Undefined where WebRTC is missing or blocked, which leaves the relay. */
  wrtc: WebRtc | undefined;
  /** Where the relay is, if the signaling server has one now. */
  relay?(): RelayServer | undefined;
  /** Carry this to the peer's `signal`, in order, by any means. What is lost is sent again. */
  onSignal(to: PeerId, signal: Signal): void;
}

/** What has passed between the two ends of a link. */
interface Exchange {
  latest?: Negotiation;
  /** Ids of requests and offers that have been acted on. */
  seen: number[];
  /** Candidates that came before their offer. */
  early: Signal[];
  readonly here: IceEvidence;
  readonly there: IceEvidence;
  /** Whether this end, and the other, last said `no-webrtc`. */
  declinedHere?: boolean;
  declinedThere?: boolean;
  /** Why the link could not be opened, if that is how it last closed. */
  failure?: string;
}

const REMEMBERED_IDS: number = 64;
/** An end that has tried for less than this, as one that was frozen has, does not yet agree that there is no route. */
const FAIR_TRY_SECONDS: number = 10;
/** Long enough for the server to have shown a frozen peer as away, which is no failure. */
const UNANSWERED_SECONDS: number = 45;

/**
 * Links made by simple-peer. It knows nothing of rooms or of how signals travel. The lower id always offers, so offers
 * never cross; the higher one asks for an offer.
 */
export class SimplePeerMesh extends Mesh {
  readonly #options: SimplePeerMeshOptions;
  readonly #exchanges: WeakMap<Link, Exchange> = new WeakMap();
  readonly #relay: RelaySocket;
  readonly #ice: IcePolicy;

  constructor(options: SimplePeerMeshOptions) {
    const relay = new RelaySocket(options.id, (): RelayServer | undefined => options.relay?.());
    super(options.id, relay);
    this.#options = options;
    this.#relay = relay;
    this.#ice = new IcePolicy(options, (): boolean => relay.offered);
    this.news.listen({
      peerAdded: (peer: PeerId): void => {
        this.#exchange(this.link(peer) as Link).failure = undefined;
      },
    });
  }

  /** Why the link to the peer is closed, if that is for want of a route. */
  failure(peer: PeerId): string | undefined {
    const link = this.link(peer);
    return link?.state === 'closed' ? this.#exchange(link).failure : undefined;
  }

  /** Takes what a member's `onSignal` gave. Anything malformed, repeated or out of turn is ignored. */
  signal(from: PeerId, value: unknown): void {
    const link = this.link(from);
    const signal = readSignal(value);
    if (!link || !signal) return;
    const exchange = this.#exchange(link);
    const { latest, seen } = exchange;
    exchange.there.note(signal);
    if (signal.type === 'relay') link.expectRelay(false);
    else if (signal.type === 'no-webrtc') {
      exchange.declinedThere = true;
      link.dropAttempt();
      link.expectRelay(true);
    } else if (signal.type === 'no-route') {
      if (link.state === 'connecting' && link.seconds >= FAIR_TRY_SECONDS) this.#fail(from, link);
    } else if (signal.type === (this.#offersTo(from) ? 'request' : 'offer') && !seen.includes(signal.id)) {
      exchange.seen = [...seen.slice(1 - REMEMBERED_IDS), signal.id];
      exchange.declinedThere = false;
      const renews = 'renews' in signal && !!signal.renews;
      if (this.#declines(from)) this.#decline(from, link);
      else if (signal.type === 'offer') this.#answer(from, link, signal, renews);
      // A request that crossed the offer needs no second connection.
      else if (link.attempting && !latest?.described) latest?.repeat();
      else this.#negotiate(from, link, randomId(), renews);
    } else if (signal.id === latest?.id) {
      if (signal.type === 'offer' && link.attempting && !this.#offersTo(from)) latest.repeat();
      else latest.signal(signal);
    } else if (signal.type === 'candidate') {
      exchange.early = [...exchange.early.slice(1 - MAX_CANDIDATES), signal];
    }
  }

  protected dial(peer: PeerId, link: Link, renews: boolean = false): void {
    const { latest, declinedThere } = this.#exchange(link);
    if (this.#declines(peer)) {
      if (link.state !== 'open') this.#decline(peer, link);
    } else if (declinedThere && link.route === 'relay' && link.state === 'open') return;
    else if (link.attempting) {
      if (!latest?.described) latest?.repeat();
    } else if (this.#offersTo(peer)) this.#negotiate(peer, link, randomId(), renews);
    else this.#options.onSignal(peer, { type: 'request', id: randomId(), renews });
  }

  /** A TURN server may end an allocation when its credentials expire, and a spectator may have become a player. */
  protected override review(peer: PeerId, link: Link, current: WebRtcPath | undefined): void {
    const exchange = this.#exchange(link);
    if (exchange.declinedHere && !this.#declines(peer)) {
      exchange.declinedHere = exchange.declinedThere = false;
      this.dial(peer, link);
    } else if (current?.usesTurnHere && !this.#declines(peer)) {
      const isOutdated = JSON.stringify(current.connection.config) !== JSON.stringify(this.#ice.configFor(peer));
      if (isOutdated) this.dial(peer, link, true);
    }
  }

  protected override callToRelay(peer: PeerId): void {
    this.#options.onSignal(peer, { type: 'relay', id: 0 });
  }

  /** The two ends fail together. One that failed alone would leave the room, and the other would wait for ever. */
  protected override overdue(peer: PeerId, link: Link): void {
    if (link.seconds >= UNANSWERED_SECONDS) this.#fail(peer, link);
    else this.#options.onSignal(peer, { type: 'no-route', id: 0 });
  }

  #fail(peer: PeerId, link: Link): void {
    const exchange = this.#exchange(link);
    const refusals = [...this.#ice.refusals].map(([url, cause]) => `This browser refused ${url} (${cause}). `);
    exchange.failure =
      refusals.join('') + explainNoRoute(exchange.here, exchange.there, this.#ice.configFor(peer), this.#relay);
    this.#options.onSignal(peer, { type: 'no-route', id: 0 });
    link.giveUp();
  }

  #declines(peer: PeerId): boolean {
    return !this.#options.wrtc || this.#ice.leavesOnlyRelay(peer);
  }

  #decline(peer: PeerId, link: Link): void {
    this.#exchange(link).declinedHere = true;
    this.#options.onSignal(peer, { type: 'no-webrtc', id: 0 });
    link.expectRelay(true);
  }

  #offersTo(peer: PeerId): boolean {
    return this.#options.id < peer;
  }

  #answer(peer: PeerId, link: Link, offer: Signal, renews: boolean): void {
    const negotiation = this.#negotiate(peer, link, offer.id, renews);
    for (const signal of [offer, ...this.#exchange(link).early.splice(0)]) {
      if (signal.id === offer.id) negotiation.signal(signal);
    }
  }

  #negotiate(peer: PeerId, link: Link, id: number, renews: boolean): Negotiation {
    const exchange = this.#exchange(link);
    const wrtc = this.#options.wrtc as WebRtc;
    const config = this.#ice.configFor(peer);
    exchange.failure = undefined;
    exchange.latest = new Negotiation(link, {
      id,
      wrtc,
      rtc: this.#ice.connect(wrtc, config),
      config,
      renews,
      offers: this.#offersTo(peer),
      onSignal: (signal: Signal): void => {
        exchange.here.note(signal);
        this.#options.onSignal(peer, signal);
      },
    });
    return exchange.latest;
  }

  #exchange(link: Link): Exchange {
    const exchange = this.#exchanges.get(link) ?? {
      seen: [],
      early: [],
      here: new IceEvidence(),
      there: new IceEvidence(),
    };
    this.#exchanges.set(link, exchange);
    return exchange;
  }
}
