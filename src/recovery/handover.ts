import { mix } from '../bytes/hash.js';
import type { Admission } from '../protocol/control.js';
import type { PlayedMatch } from '../record/record-writer.js';
import type { MatchInfo } from '../record/records.js';
import { indicesIn, playersOf, withPlayersBack } from '../rollback/flow.js';
import type { Moment } from '../rollback/simulation.js';
import { electorateOf, type Vote, votersOf } from '../session/result-agreement.js';
import type { Lineup, Roster } from '../session/roster.js';

/** All that the next session is built from. It never changes. Sets of peers are bit masks. */
export interface Handover<Input> extends Lineup {
  readonly info: MatchInfo;
  /** Those who played up to the halt. The rest of `present` are coming back. */
  readonly stayed: number;
  /** Only those who stayed know the rest: their own moment to go on from, and in a resync whose state replaces it. */
  readonly moment?: Moment<Input>;
  readonly source?: number;
  readonly admitted: readonly Admission[];
}

/** What follows from the votes on a halt. Every peer that holds the same votes makes the same of them. */
export function handoverAfter<Input, State>(
  votes: readonly (Vote | undefined)[],
  roster: Roster,
  { info, simulation }: PlayedMatch<Input, State>,
): Handover<Input> {
  const { lineup, context } = roster;
  const halt = simulation.confirmedMoment();
  // After a desync, a peer may have seen an end in place of the halt.
  const stayed = votersOf(votes, (vote) => vote.halted && vote.tick === halt.tick - 1);
  const cast = indicesIn(stayed).map((peer) => votes[peer] as Vote);
  const isAway = ({ peer }: Admission): boolean => (playersOf(1 << peer, info.peerOf) & halt.flow.away) !== 0;
  const wishes = cast.flatMap(({ admits }) => admits).filter(isAway);
  const admitted = wishes.filter(({ peer }, at) => wishes.findIndex((first) => first.peer === peer) === at);
  const maskOf = (admissions: Admission[]): number => admissions.reduce((mask, { peer }) => mask | (1 << peer), 0);
  const present = stayed | maskOf(admitted);
  const sources = context.terms.allowResync ? cast.map((vote) => vote.source) : [];
  const source = sources.find((peer) => peer !== undefined && (stayed >> peer) & 1);
  const quit = roster.quit & ~present;

  // A page that has reloaded has forgotten whether it saw an end with others. That matters no more once those who do
  // remember are half of all, since the rest cannot have been a majority.
  const forgetful = maskOf(admitted.filter(({ remembers }) => !remembers));
  const doubted = (lineup.mayHaveVoted & ~maskOf(admitted)) | forgetful | (votersOf(votes) & ~stayed);
  const isHalf = 2 * indicesIn(present & ~doubted).length >= electorateOf(info.peerOf, quit, doubted);

  const identities = roster.identities.map((identity, peer) => {
    const page = admitted.find((admission) => admission.peer === peer)?.page;
    return identity && { token: identity.token, page: page ?? identity.page };
  });
  return {
    lineage: [info.id, halt.tick, stayed, present, source ?? -1].reduce(mix, lineup.lineage) >>> 0 || 1,
    present,
    quit,
    mayHaveVoted: isHalf ? 0 : doubted,
    identities,
    info,
    stayed,
    // Nobody is back until they have said that they are ready.
    moment: { ...halt, flow: withPlayersBack(halt.flow, 0, info.peerOf) },
    source,
    admitted,
  };
}
