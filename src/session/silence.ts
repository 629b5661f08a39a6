import type { RunningMatch } from './match-packet.js';
import { maskOf, type Peer } from './peer.js';
import type { PeerLink } from './peer-link.js';
import type { Roster } from './roster.js';

/** Watches how long each peer has been silent, and says when it has had its time. */
export class Silence {
  readonly #roster: Roster;
  readonly #links: readonly PeerLink[];
  #interrupted: number = 0;
  #forgivenUpTo: number;
  /** Whether a silent peer gets the time to rejoin as well, before it is dropped. */
  #patient: boolean = false;

  constructor(roster: Roster, links: readonly PeerLink[]) {
    this.#roster = roster;
    this.#links = links;
    this.#forgivenUpTo = roster.bornAt;
  }

  /** Whether all have been silent for so long that they may be playing on without us. */
  get cutOff(): boolean {
    if (!this.#patient || this.#roster.deserted) return false;
    return this.#roster.members.every((peer) => this.of(peer) > this.#roster.context.terms.disconnectTimeout);
  }

  isInterrupted(peer: Peer): boolean {
    return (this.#interrupted & peer.bit) !== 0;
  }

  /** Milliseconds until silence drops the peer. */
  timeLeft(peer: Peer): number {
    const { disconnectTimeout, rejoinTimeout, connectTimeout } = this.#roster.context.terms;
    const toGreet = this.#roster.lineup.lineage ? 2 * disconnectTimeout : connectTimeout;
    const allowed = this.#roster.hasGreeted(peer) ? disconnectTimeout + (this.#patient ? rejoinTimeout : 0) : toGreet;
    return allowed - this.of(peer);
  }

  /**
   * When everyone falls silent in play the fault may be ours, and there is nobody to play on with. If seats are kept we
   * wait with the streams as they are, so that nothing is lost if the network comes back.
   */
  isStranded(match: RunningMatch | undefined, leaving: number): boolean {
    const { context, agreement } = this.#roster;
    if (!context.terms.rejoinTimeout || !match || match.over || agreement.pending) return false;
    const isSilent = (peer: Peer): boolean => peer.linkClosed || this.of(peer) >= context.terms.interruptTimeout;
    const silent = maskOf(context.peers, (peer) => isSilent(peer) && !peer.banned) & ~leaving;
    return !this.#roster.deserted && !(agreement.members & ~silent & ~(1 << context.self));
  }

  /** Raises `interrupted` and `resumed`, and returns a mask of the members whose time is up. */
  update(patient: boolean): number {
    const { peers, terms, clock, events } = this.#roster.context;
    if (this.#patient && !patient) {
      // When our network comes back, the first peer to be heard must not cost the others their place.
      this.#forgivenUpTo = clock.awake - Math.min(terms.interruptTimeout, terms.disconnectTimeout / 2);
    }
    this.#patient = patient;
    let timedOut = 0;
    for (const peer of peers) {
      if (!this.#roster.isMember(peer)) continue;
      const timeLeft = this.timeLeft(peer);
      const interrupted = this.#roster.hasGreeted(peer) && this.of(peer) >= terms.interruptTimeout;
      if (interrupted !== this.isInterrupted(peer)) {
        this.#interrupted ^= peer.bit;
        if (interrupted) events.emit('interrupted', { peer: peer.id, timeLeft });
        else events.emit('resumed', { peer: peer.id });
      }
      if (timeLeft <= 0) timedOut |= peer.bit;
    }
    return timedOut;
  }

  /** Milliseconds since the last sign of the peer. */
  of(peer: Peer): number {
    const aliveAt = Math.max(this.#links[peer.index].aliveAt, this.#roster.greetedAt(peer) ?? 0, this.#forgivenUpTo);
    return this.#roster.context.clock.awake - aliveAt;
  }
}
