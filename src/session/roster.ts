import { DropAgreement } from '../protocol/drop-agreement.js';
import type { Identity, MatchContext } from './match-context.js';
import type { Peer } from './peer.js';

/** Whom a session begins with. It is the same on all of them. Sets of peers are bit masks. */
export interface Lineup {
  /** 0 for the first session, and then a hash of the halts that led here. Sessions of other lineages never meet. */
  readonly lineage: number;
  readonly present: number;
  readonly quit: number;
  /** Those who may have agreed to another end of this match, for all that we know. They make no majority. */
  readonly mayHaveVoted: number;
  readonly identities: readonly (Identity | undefined)[];
}

export function firstLineup(peers: number): Lineup {
  return { lineage: 0, present: 2 ** peers - 1, quit: 0, mayHaveVoted: 0, identities: [] };
}

/** Who is in a session: who has said hello, who has quit, and whom we still listen to. */
export class Roster {
  readonly context: MatchContext;
  readonly lineup: Lineup;
  /** Ours. It tells this session's packets from those of earlier ones, and goes into the seed. */
  readonly sessionNumber: number;
  readonly agreement: DropAgreement;
  /** Like all times in a session but those of packets, on the clock `awake`. */
  readonly bornAt: number;
  readonly #greetings: ({ readonly session: number; readonly at: number } | undefined)[] = [];
  readonly #identities: (Identity | undefined)[];
  #quit: number;
  #wanted: number = 0;

  constructor(context: MatchContext, lineup: Lineup) {
    const { ids, self, identity, clock } = context;
    this.context = context;
    this.lineup = lineup;
    this.sessionNumber = context.takeSessionNumber();
    this.agreement = new DropAgreement(ids.length, (2 ** ids.length - 1) & ~lineup.present);
    this.bornAt = clock.awake;
    this.#identities = ids.map((_, index) => (index === self ? identity : lineup.identities[index]));
    this.#quit = lineup.quit;
  }

  get identities(): readonly (Identity | undefined)[] {
    return this.#identities;
  }

  get quit(): number {
    return this.#quit;
  }

  /** The peers whose packets we ask the others to forward, and so accept from them. */
  get wanted(): number {
    return this.#wanted;
  }

  /** The other peers that we still listen to. */
  get members(): Peer[] {
    return this.context.peers.filter((peer) => this.isMember(peer));
  }

  /** Whether there were others, and none is left. */
  get deserted(): boolean {
    return this.context.peers.length > 0 && this.agreement.members === 1 << this.context.self;
  }

  isMember(peer: Peer): boolean {
    return !(this.agreement.suspects & peer.bit);
  }

  /** What such a peer says of the match is of another history. */
  wasGivenUpBy(peer: Peer): boolean {
    return (this.agreement.unsharedBy(peer.index) & (1 << this.context.self)) !== 0;
  }

  /** Whether the peer has played the inputs that we have. One who was lost, or saw others who were, may not have. */
  sharesHistory(peer: Peer): boolean {
    return this.isMember(peer) || !(this.agreement.suspects & ~this.#quit);
  }

  /** The number of the peer's own session. Undefined until it has said hello, like the next. */
  sessionOf(peer: Peer): number | undefined {
    return this.#greetings[peer.index]?.session;
  }

  greetedAt(peer: Peer): number | undefined {
    return this.#greetings[peer.index]?.at;
  }

  hasGreeted(peer: Peer): boolean {
    return this.#greetings[peer.index] !== undefined;
  }

  noteHello(peer: Peer, session: number, { token, page }: Identity): void {
    this.#greetings[peer.index] = { session, at: this.context.clock.awake };
    this.#identities[peer.index] = { token, page };
  }

  noteGoodbye(peer: Peer): void {
    this.#quit |= peer.bit;
  }

  want(peers: number): void {
    this.#wanted = peers;
  }
}
