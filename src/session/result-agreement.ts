import type { Admission, EntryOf } from '../protocol/control.js';
import type { ControlLog } from '../protocol/control-log.js';
import { type FlowResult, indicesIn, peersOf } from '../rollback/flow.js';
import type { MatchResult } from '../rollback/game.js';
import type { Ending } from '../rollback/simulation.js';
import type { RunningMatch } from './match-packet.js';
import type { Peer } from './peer.js';
import type { Roster } from './roster.js';

/** What one peer says of how the match stopped. */
export type Vote = EntryOf<'result'>;

/** What a peer wants of a halt: whom to let back in, and whose state to go on from. */
export interface HaltWishes {
  readonly admits: readonly Admission[];
  readonly source: number | undefined;
}

/**
 * Compares how a match ended or halted with the other peers. A peer can confirm a KO on input that it never got out to
 * them, so only their own word shows that they saw it.
 */
export class ResultAgreement {
  readonly #roster: Roster;
  readonly #log: ControlLog;
  /** By peer, this one included. A peer cannot end another match before we have ended this one, so one is enough. */
  readonly #newest: (Vote | undefined)[] = [];
  #votes: (Vote | undefined)[] = [];
  #match: number = 0;
  #awaited: number = 0;

  constructor(roster: Roster, log: ControlLog) {
    this.#roster = roster;
    this.#log = log;
  }

  /** The peers whose vote is still missing, once we have cast ours. */
  get awaited(): number {
    return this.#awaited;
  }

  receive(peer: Peer, vote: Vote): void {
    if (!this.#roster.wasGivenUpBy(peer)) this.#newest[peer.index] = vote;
  }

  voteOf(peer: number, match: RunningMatch): Vote | undefined {
    return this.#newest[peer]?.match === match.number ? this.#newest[peer] : undefined;
  }

  /** Whether the peer has voted as we have. */
  agrees(peer: number): boolean {
    const own = this.#votes[this.#roster.context.self];
    return !!own && this.#votes[peer]?.digest === own.digest;
  }

  /**
   * Returns the votes by peer, once all are in. `takeWishes` is called when ours is cast. An end does not wait
   * for the peers in the mask `stopped`.
   */
  update(
    match: RunningMatch,
    confirmed: number,
    ending: Ending | undefined,
    takeWishes: () => HaltWishes,
    stopped: number,
  ): readonly (Vote | undefined)[] | undefined {
    const { peers, self } = this.#roster.context;
    if (this.#match !== match.number) this.#votes = [];
    this.#match = match.number;
    const votes = this.#votes;
    for (const { index } of peers) {
      const vote = this.voteOf(index, match);
      if (!vote) continue;
      votes[index] = vote;
      const differs = ending ? vote.digest !== ending.digest : confirmed > vote.tick;
      if (differs) match.packet.checksums.differs(index, Math.min(vote.tick, ending?.tick ?? vote.tick));
    }
    if (!ending) return undefined;
    if (!votes[self]) {
      const { tick, digest, outcome } = ending;
      votes[self] = { type: 'result', match: match.number, tick, digest, halted: !outcome, ...takeWishes() };
      this.#log.publish(votes[self]);
    }
    const excused = this.#roster.agreement.dropped | (ending.outcome ? stopped : 0);
    this.#awaited = peersOf(-1, match.peerOf) & ~votersOf(votes) & ~excused;
    return this.#awaited ? undefined : votes;
  }

  /** The result, from the votes that `update` has returned. */
  resultOf({ peerOf }: RunningMatch, outcome: FlowResult): MatchResult {
    const { lineup, quit, context } = this.#roster;
    const own = this.#votes[context.self] as Vote;
    const agreeing = votersOf(this.#votes, (vote) => vote.digest === own.digest) & ~lineup.mayHaveVoted;
    const electorate = electorateOf(peerOf, quit & ~votersOf(this.#votes), lineup.mayHaveVoted);
    return Object.freeze({ ...outcome, majority: 2 * indicesIn(agreeing).length > electorate });
  }
}

/** A mask of the peers who have voted, or of those whose vote passes the test. */
export function votersOf(votes: readonly (Vote | undefined)[], test?: (vote: Vote) => boolean): number {
  return votes.reduce((mask, vote, peer) => (vote && (!test || test(vote)) ? mask | (1 << peer) : mask), 0);
}

/** How many peers a majority is counted among: all who played, but those who are known to have quit without a vote. */
export function electorateOf(peerOf: readonly number[], quit: number, mayHaveVoted: number): number {
  return indicesIn(peersOf(-1, peerOf) & ~(quit & ~mayHaveVoted)).length;
}
