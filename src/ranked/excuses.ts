import type { ServerMembership } from '../lobby/membership.js';
import type { LiveMatch } from '../match/live-match.js';
import type { PeerId } from '../transport/transport.js';
import type { RefereeLink } from './referee-link.js';

const STALL_MS: number = 1000;
/** For a page that has reloaded, and is waiting to be let in. */
const RETURN_MS: number = 5000;
/** The server answers the stream four times a second. */
const CUT_OFF_MS: number = 500;
/** How long an error that the game has survived counts, and how long a loop may rest after one. */
const ERROR_LINGERS_MS: number = 5000;
const CRASHED_MS: number = 1000;

/**
 * Tells a player who leaves on purpose from one whom the opponent has driven out. Games close a match when the other
 * side seems to be gone, or when they throw, and a changed client can bring about either. That must never be a loss.
 */
export class Excuses<Input, State> {
  readonly #match: LiveMatch<Input, State>;
  readonly #membership: ServerMembership;
  readonly #referee: RefereeLink;
  readonly #opponent: PeerId;
  #confirmed: number = 0;
  /** These two are in the match's awake time. */
  #movedAt: number = 0;
  #threwAt: number = Number.NEGATIVE_INFINITY;
  #updatedAt: number = 0;

  constructor(match: LiveMatch<Input, State>, membership: ServerMembership, referee: RefereeLink) {
    this.#match = match;
    this.#membership = membership;
    this.#referee = referee;
    this.#opponent = match.context.peers[0].id;
  }

  /** After every update, with whether it threw. */
  updated(threw: boolean): void {
    const { played, confirmedTick, clock } = this.#match;
    if (!played || confirmedTick !== this.#confirmed) this.#movedAt = clock.awake;
    if (threw && !this.withholdsInput) this.#threwAt = clock.awake;
    this.#confirmed = confirmedTick;
    this.#updatedAt = performance.now();
  }

  /** Why leaving now would not be this player's own wish, if there is a reason. */
  get current(): string | undefined {
    const removal = this.#membership.closedBy()?.code;
    if (removal === 'replaced' || removal === 'kicked' || removal === 'banned') return removal;
    // To one whose own network is down, everybody seems to be gone.
    const isCutOff = performance.now() - this.#referee.socket.heardAt >= CUT_OFF_MS;
    const mayBlameOpponent = !isCutOff && !this.withholdsInput;
    return this.gameError ?? (mayBlameOpponent && (this.isStalled || this.#seemsGone) ? 'opponent-gone' : undefined);
  }

  /** Whether `step` or a listener has just thrown, as on picks that the game does not know. */
  get gameError(): string | undefined {
    return this.#match.clock.awake - this.#threwAt < ERROR_LINGERS_MS ? 'game-error' : undefined;
  }

  /** Whether such an error has also ended the game's loop. */
  get hasCrashed(): boolean {
    return !!this.gameError && performance.now() - this.#updatedAt > CRASHED_MS;
  }

  /** Whether the page's input source throws, unless the opponent may be why: by its play, or by a state that it sent. */
  get withholdsInput(): boolean {
    const { played, game } = this.#match;
    return !!played?.localPlayers.failing && !game.produceInput && !played.simulation.origin;
  }

  /** Ticks go on in a pause and in a hold, so they stop only for want of packets. */
  get isStalled(): boolean {
    const { played, context, clock } = this.#match;
    if (played) return clock.awake - this.#movedAt > STALL_MS;
    return !!context.terms.options.rejoin && clock.awake > RETURN_MS;
  }

  get #seemsGone(): boolean {
    const { roster, drops } = this.#match.phase.session;
    const [peer] = this.#match.context.peers;
    const member = this.#membership.members.find(({ id }) => id === this.#opponent);
    const isSeated = member?.online && member.role === 'player';
    return !isSeated || !roster.isMember(peer) || drops.silence.isInterrupted(peer);
  }
}
