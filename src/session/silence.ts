import type { RunningMatch } from './match-packet.js';
import { maskOf, type Peer } from './peer.js';
import type { PeerLink } from './peer-link.js';
import type { Roster } from './roster.js';

/** The share of the timeout after which a silent peer counts as nearly lost. */
const NEARLY_LOST: number = 0.7;

/** Watches how long each peer has been silent, and says when it has had its time. */
export class Silence {
  readonly #roster: Roster;
  readonly #links: readonly PeerLink[];
  readonly #nearlyLostAt: number[];
  #interrupted: number = 0;
  #forgivenUpTo: number;
  /** Whether a silent peer gets the time to rejoin as well, before it is dropped. */
  #patient: boolean = false;

  constructor(roster: Roster, links: readonly PeerLink[]) {
    this.#roster = roster;
    this.#links = links;
    this.#nearlyLostAt = links.map(() => Number.NEGATIVE_INFINITY);
    this.#forgivenUpTo = roster.bornAt;
  }

  /** Whether all have been silent for so long that they may be playing on without us. */
  get cutOff(): boolean {
    if (!this.#patient || this.#roster.deserted) return false;
    return this.#roster.members.every((peer) => this.#silenceOf(peer) > this.#roster.context.config.disconnectTimeout);
  }

  isInterrupted(peer: Peer): boolean {
    return (this.#interrupted & peer.bit) !== 0;
  }

  nearlyLostAt(peer: Peer): number {
    return this.#nearlyLostAt[peer.index];
  }

  /** Milliseconds until silence drops the peer. */
  timeLeft(peer: Peer): number {
    const { disconnectTimeout, rejoinTimeout, connectTimeout } = this.#roster.context.config;
    const toGreet = this.#roster.lineup.lineage ? 2 * disconnectTimeout : connectTimeout;
    const allowed = this.#roster.hasGreeted(peer) ? disconnectTimeout + (this.#patient ? rejoinTimeout : 0) : toGreet;
    return allowed - this.#silenceOf(peer);
  }

  /**
   * When everyone falls silent in play the fault may be ours, and there is nobody to play on with. If seats are kept we
   * wait with the streams as they are, so that nothing is lost if the network comes back.
   */
  isStranded(match: RunningMatch | undefined, leaving: number): boolean {
    const { context, agreement } = this.#roster;
    if (!context.config.rejoinTimeout || !match || match.over || agreement.pending) return false;
    const isSilent = (peer: Peer): boolean =>
      peer.linkClosed || this.#silenceOf(peer) >= context.config.interruptTimeout;
    const silent = maskOf(context.peers, (peer) => isSilent(peer) && !peer.banned) & ~leaving;
    return !this.#roster.deserted && !(agreement.members & ~silent & ~(1 << context.self));
  }

  /** Raises `interrupted` and `resumed`, and returns a mask of the members whose time is up. */
  update(patient: boolean): number {
    const { peers, config, clock, events } = this.#roster.context;
    if (this.#patient && !patient) {
      // When our network comes back, the first peer to be heard must not cost the others their place.
      this.#forgivenUpTo = clock.awake - Math.min(config.interruptTimeout, config.disconnectTimeout / 2);
    }
    this.#patient = patient;
    let timedOut = 0;
    for (const peer of peers) {
      if (!this.#roster.isMember(peer)) continue;
      const silence = this.#silenceOf(peer);
      const timeLeft = this.timeLeft(peer);
      const interrupted = this.#roster.hasGreeted(peer) && silence >= config.interruptTimeout;
      if (interrupted !== this.isInterrupted(peer)) {
        this.#interrupted ^= peer.bit;
        if (interrupted) events.emit('interrupted', { peer: peer.id, timeLeft });
        else events.emit('resumed', { peer: peer.id });
      }
      if (silence > NEARLY_LOST * config.disconnectTimeout) this.#nearlyLostAt[peer.index] = clock.awake;
      if (timeLeft <= 0) timedOut |= peer.bit;
    }
    return timedOut;
  }

  #silenceOf(peer: Peer): number {
    const aliveAt = Math.max(this.#links[peer.index].aliveAt, this.#roster.greetedAt(peer) ?? 0, this.#forgivenUpTo);
    return this.#roster.context.clock.awake - aliveAt;
  }
}
