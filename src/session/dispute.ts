import type { EntryOf } from '../protocol/control.js';
import type { ControlLog } from '../protocol/control-log.js';
import { indicesIn, peersOf } from '../rollback/flow.js';
import type { RunningMatch } from './match-packet.js';
import { maskOf, type Peer } from './peer.js';
import type { ResultAgreement } from './result-agreement.js';
import type { Roster } from './roster.js';

/** All that one peer has to say of the desyncs in a match. It is believed only about itself. */
type Claim = EntryOf<'desync'>;

/** Finds out, after a desync, whether most peers have this one's state. Sets of peers are bit masks. */
export class Dispute {
  readonly #roster: Roster;
  readonly #log: ControlLog;
  readonly #results: ResultAgreement;
  /** The newest of each peer, this one included. */
  readonly #claims: (Claim | undefined)[] = [];

  constructor(roster: Roster, log: ControlLog, results: ResultAgreement) {
    this.#roster = roster;
    this.#log = log;
    this.#results = results;
  }

  receive(peer: Peer, claim: Claim): void {
    if (!this.#roster.wasGivenUpBy(peer)) this.#claims[peer.index] = claim;
  }

  /** The peers who have stopped playing because of a desync. */
  stopped(match: RunningMatch): number {
    return this.#claims.length && this.#claiming(match, (claim) => claim.stopped);
  }

  /** Whether others play on who have outvoted this peer, and so wait for its input. */
  holdsUpMajority(match: RunningMatch): boolean {
    const { self } = this.#roster.context;
    const playsOn = (peer: number): boolean => this.#results.voteOf(peer, match)?.halted ?? true;
    const majority = this.#claiming(match, (claim) => !claim.stopped && (claim.outvoted >> self) & 1);
    return !!this.#claimOf(self, match)?.stopped && indicesIn(majority).some(playsOn);
  }

  /** Returns the peers who differ from this one, if they are too many for it to be in a majority. */
  update(match: RunningMatch): number {
    const { desyncs, checksums } = match.packet;
    if (!desyncs.size && !this.#claims.length) return 0;
    const { context, agreement } = this.#roster;
    const { self, peers } = context;
    for (const { index } of peers) {
      const claim = this.#claimOf(index, match);
      if (claim && (claim.differing >> self) & 1) checksums.differs(index, claim.tick);
    }
    // One who has stopped either differs from us, or shares a state that has no majority.
    const differing = maskOf(peers, ({ index }) => desyncs.has(index));
    const outvoted = this.#claimOf(self, match)?.outvoted ?? 0;
    const against = (differing | this.stopped(match)) & ~outvoted;
    if (!against) return 0;
    const tick = Math.max(0, ...desyncs.values());
    const allies =
      (1 << self) | (maskOf(peers, ({ index }) => this.#sidesWithUs(index, match, against, tick)) & ~against);
    const voters = ((peersOf(-1, match.peerOf) & agreement.members) | allies | against) & ~outvoted;
    const isMajority = (side: number): boolean => 2 * indicesIn(side & voters).length > indicesIn(voters).length;
    this.#say(match, { tick, differing, outvoted: isMajority(allies) ? outvoted | against : outvoted });
    return isMajority(~against) ? 0 : against;
  }

  stop(match: RunningMatch): void {
    this.#say(match, { stopped: true });
  }

  #sidesWithUs(peer: number, match: RunningMatch, against: number, tick: number): boolean {
    const { status, checkedTick = -1 } = match.packet.checksums.peers[peer];
    if (status === 'different') return false;
    const sharesOurClaim = !(against & ~(this.#claimOf(peer, match)?.differing ?? 0));
    return checkedTick >= tick || sharesOurClaim || this.#results.agrees(peer);
  }

  #claimOf(peer: number, match: RunningMatch): Claim | undefined {
    return this.#claims[peer]?.match === match.number ? this.#claims[peer] : undefined;
  }

  #claiming(match: RunningMatch, test: (claim: Claim) => unknown): number {
    return maskOf(this.#roster.context.peers, ({ index }) => {
      const claim = this.#claimOf(index, match);
      return claim && test(claim);
    });
  }

  #say(match: RunningMatch, news: Partial<Claim>): void {
    const { self } = this.#roster.context;
    const nothing = {
      type: 'desync',
      match: match.number,
      tick: 0,
      differing: 0,
      outvoted: 0,
      stopped: false,
    } as const;
    const last = this.#claimOf(self, match) ?? nothing;
    const claim = { ...last, ...news };
    if (claim.differing === last.differing && claim.outvoted === last.outvoted && claim.stopped === last.stopped)
      return;
    this.#claims[self] = claim;
    this.#log.publish(claim);
  }
}
