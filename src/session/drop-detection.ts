import { indicesIn } from '../rollback/flow.js';
import type { RunningMatch } from './match-packet.js';
import { maskOf, type Peer } from './peer.js';
import { type PeerLink, QUIET_MS } from './peer-link.js';
import type { Roster } from './roster.js';
import { Silence } from './silence.js';

/** Honest peers notice the same loss at slightly different times. */
export const MARGIN_MS: number = 2000;
/** The share of the timeout after which a silent peer counts as nearly lost. */
const NEARLY_LOST: number = 0.7;
const STALL_BEFORE_FORWARDING_MS: number = 100;

/** What holds the match up: a mask of the peers that it is waiting for, and since when nothing has moved. */
export interface Stall {
  readonly blockers: number;
  readonly blockedSince: number;
}

/** Decides whom to give up: peers that are silent, unreachable, withholding or lying. */
export class DropDetection {
  readonly silence: Silence;
  readonly #roster: Roster;
  readonly #links: readonly PeerLink[];
  /** By accuser: whom it suspects and we do not, and since when. */
  readonly #accusations: { unshared: number; since: number }[];
  /** By peer: when it was last silent, or held the match up, for nearly long enough to be dropped. */
  readonly #nearlyLostAt: number[];
  #dismissed: number = 0;
  #excusedUpTo: number = 0;
  #waitedOut: boolean = false;

  constructor(roster: Roster, links: readonly PeerLink[]) {
    this.#roster = roster;
    this.#links = links;
    this.silence = new Silence(roster, links);
    this.#nearlyLostAt = links.map(() => Number.NEGATIVE_INFINITY);
    this.#accusations = links.map(() => ({ unshared: 0, since: 0 }));
  }

  /** Whether the time to rejoin has been spent already, in waiting for all at once. */
  get waitedOut(): boolean {
    return this.#waitedOut;
  }

  /** For a peer that is known to have left this session, as when its page has reloaded. */
  dismiss(peer: Peer): void {
    this.#dismissed |= peer.bit;
  }

  /** Returns a mask of the peers to suspect. Before a start, a silent peer may have begun already, and is waited for. */
  update(match: RunningMatch | undefined, stall: Stall | undefined, starting: boolean): number {
    const { context, agreement, quit } = this.#roster;
    const leaving = quit | this.#dismissed;
    const stranded = this.silence.isStranded(match, leaving);
    const timedOut = this.silence.update(stranded || (starting && context.terms.rejoinTimeout > 0));
    if (stranded) this.#excusedUpTo = context.clock.awake;
    let suspects = leaving | timedOut | (stranded ? 0 : this.#unreachable() | this.#withholding(stall));
    for (const peer of context.peers) {
      const isLate = this.silence.of(peer) > NEARLY_LOST * context.terms.disconnectTimeout;
      if (isLate) this.#nearlyLostAt[peer.index] = context.clock.awake;
    }
    for (const peer of context.peers) if (this.#roster.isMember(peer)) suspects |= this.#judgeAccusations(peer);
    // The wait for all of them ends together, or the last to time out would seem to have stayed.
    this.#waitedOut = stranded && timedOut !== 0;
    return this.#waitedOut ? agreement.members : suspects;
  }

  /** Whose packets to ask the others for. */
  wanted(stall: Stall | undefined): number {
    const { context, agreement, bornAt } = this.#roster;
    const { awake } = context.clock;
    const stalling = stall && this.#stalledFor(stall) > STALL_BEFORE_FORWARDING_MS ? stall.blockers : 0;
    const unheard =
      awake - bornAt > QUIET_MS ? maskOf(context.peers, ({ index }) => !this.#links[index].isHeard(awake)) : 0;
    return (agreement.pending | stalling | unheard) & ~agreement.dropped;
  }

  #stalledFor({ blockedSince }: Stall): number {
    return this.#roster.context.clock.awake - Math.max(blockedSince, this.#excusedUpTo);
  }

  /** The members that no chain of open links leads to, who need not be waited for. */
  #unreachable(): number {
    const { peers } = this.#roster.context;
    const { members } = this.#roster.agreement;
    let reached = members;
    for (const peer of peers) if (peer.linkClosed || peer.banned) reached &= ~peer.bit;
    for (let before = 0; reached !== before && reached !== members; ) {
      before = reached;
      for (const { index, bit } of peers) if (reached & bit) reached |= members & ~this.#links[index].closedLinks;
    }
    return members & ~reached;
  }

  /** Peers that keep talking but send no input would otherwise stall the match for good. */
  #withholding(stall: Stall | undefined): number {
    if (!stall?.blockers) return 0;
    const { agreement, context, members } = this.#roster;
    // While an agreement is under way, even somebody else's, honest peers stand still too.
    if (agreement.pending || members.some(({ index }) => agreement.unsharedBy(index) & ~stall.blockers)) {
      this.#excusedUpTo = Math.max(this.#excusedUpTo, context.clock.awake - 2 * STALL_BEFORE_FORWARDING_MS);
    }
    const overdue = this.#stalledFor(stall) - context.terms.disconnectTimeout;
    if (overdue > 0) for (const peer of indicesIn(stall.blockers)) this.#nearlyLostAt[peer] = context.clock.awake;
    return overdue > MARGIN_MS ? stall.blockers : 0;
  }

  /**
   * An accusation is never taken on trust, or anyone could throw anyone out. If we do not come to share it, the accuser
   * can no longer play with all of us, and it is the one who goes.
   */
  #judgeAccusations(accuser: Peer): number {
    const { peers, clock, terms } = this.#roster.context;
    const accusation = this.#accusations[accuser.index];
    const unshared = this.#roster.agreement.unsharedBy(accuser.index);
    if (unshared !== accusation.unshared) accusation.since = clock.awake;
    accusation.unshared = unshared;
    if (!unshared) return 0;
    const waited = clock.awake - accusation.since;
    if (waited > terms.disconnectTimeout + MARGIN_MS) return accuser.bit;
    // Our own eyes bear it out if the accused came back to us only just in time, or has never come at all.
    const looksLost = (peer: Peer): boolean =>
      this.#roster.hasGreeted(peer)
        ? clock.awake - this.#nearlyLostAt[peer.index] < MARGIN_MS
        : waited > terms.disconnectTimeout;
    return unshared & maskOf(peers, looksLost);
  }
}
