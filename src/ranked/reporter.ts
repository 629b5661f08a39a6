import { STREAM_INTERVAL_MS } from '../../signaling/ranked/messages.js';
import type { MatchObserver } from '../match/base-match.js';
import type { LiveMatch } from '../match/live-match.js';
import { RecordWriter } from '../record/record-writer.js';
import type { Flow } from '../rollback/flow.js';
import type { Excuses } from './excuses.js';
import type { RefereeLink } from './referee-link.js';

/** Keeps a record of the largest inputs within one message. */
const TICKS_A_RECORD: number = 30;
/** The server counts on the ticks that both have sent, which are a little behind. */
const OVERDUE_MARGIN_MS: number = 1000;
const OVERDUE_AGAIN_MS: number = 5000;

/**
 * Tells the referee what happens in a match: its records, that this player is still there, and how it ended. Once play
 * has begun it speaks from `update`, so a page that has stopped playing falls silent.
 */
export class Reporter<Input, State> implements MatchObserver {
  readonly #match: LiveMatch<Input, State>;
  readonly #referee: RefereeLink;
  readonly #excuses: Excuses<Input, State>;
  readonly #writer: RecordWriter<Input, State>;
  readonly #detach: () => void;
  #sentAt: number = Number.NEGATIVE_INFINITY;
  /** A whole record waits, such as a start, a key, or the last ticks before a halt. */
  #isUrgent: boolean = false;
  #countedUpTo: number | undefined;
  /** How much longer the opponent may hold the game up. */
  #patienceMs: number;

  constructor(match: LiveMatch<Input, State>, referee: RefereeLink, excuses: Excuses<Input, State>, stallMs: number) {
    this.#match = match;
    this.#referee = referee;
    this.#excuses = excuses;
    this.#patienceMs = stallMs + OVERDUE_MARGIN_MS;
    this.#writer = new RecordWriter(match.game, TICKS_A_RECORD, (record): void => {
      referee.records.add(record);
      this.#isUrgent = true;
    });
    this.#detach = match.observe(this);
    // At once, since a game may well answer either by closing the match, or by stopping its loop.
    for (const name of ['desync', 'misbehaved'] as const) match.on(name, (): void => this.#dispute(name));
    referee.onBeat = (): void => {
      if (excuses.hasCrashed) this.#dispute('game-error');
      else if (!match.played && !match.result && !match.context.options.rejoin) referee.records.flush();
    };
    globalThis.addEventListener?.('pagehide', this.#pageHidden);
    void referee.verdict.then((): void => this.#stop());
  }

  update(): void {
    const { played, closed, clock, result } = this.#match;
    if (played) {
      const { ending, confirmed, confirmedFlow } = played.simulation;
      // The record ends without waiting for the opponent's vote, which may never come.
      this.#writer.follow(played, ending?.outcome && { ...ending.outcome, majority: false });
      if (!closed) this.#countStall(confirmed, confirmedFlow, played.period);
    }
    const outcome = played?.simulation.ending?.outcome;
    const isDue = this.#isUrgent || clock.now - this.#sentAt >= STREAM_INTERVAL_MS;
    if (outcome) this.#end(this.#wasCutShort ? outcome.reason : undefined);
    else if (closed) return;
    else if (result) this.#end(result.reason);
    else if (isDue && !this.#excuses.withholdsInput) this.#flush();
  }

  close(): void {
    const excuse = this.#excuses.current;
    this.#flush();
    this.#stop();
    // If an error in the game has closed the match, `update` has yet to throw it.
    queueMicrotask((): void => {
      const why = excuse ?? this.#excuses.gameError;
      // A page that another has replaced no longer speaks for the player.
      if (why === 'replaced') this.#referee.giveUp(why);
      else this.#referee.say(why ? { type: 'dispute', why } : { type: 'quit' });
    });
  }

  #dispute(why: string): void {
    // What comes after the end belongs to a rematch.
    if (!this.#match.observers.has(this)) return;
    this.#referee.onBeat = undefined;
    this.#flush();
    this.#referee.say({ type: 'dispute', why });
  }

  /** By a goodbye or a lost connection, which are not among the inputs that both sides hold. */
  get #wasCutShort(): boolean {
    const flow = this.#match.played?.simulation.confirmedFlow;
    return !!(flow?.quit || flow?.lost);
  }

  /** Without an excuse this is no last word, since the page may be reloading. */
  readonly #pageHidden = (): void => {
    const excuse = this.#excuses.current;
    if (excuse) this.#dispute(excuse);
    else this.#flush();
  };

  #countStall(confirmed: number, { pausedBy, held, ready }: Flow, period: number): void {
    const { self } = this.#match.context;
    const isHeldUp = pausedBy === undefined ? held && ready === 1 << self : pausedBy !== self;
    if (isHeldUp) this.#patienceMs -= (confirmed - (this.#countedUpTo ?? confirmed)) * period;
    this.#countedUpTo = confirmed;
    if (this.#patienceMs >= 0) return;
    this.#patienceMs = OVERDUE_AGAIN_MS;
    this.#flush();
    this.#referee.sayOverdue();
  }

  /** A record that is complete needs no other last word. */
  #end(why: string | undefined): void {
    if (why) this.#dispute(why);
    else this.#flush();
    this.#stop();
  }

  #flush(): void {
    this.#sentAt = this.#match.clock.now;
    this.#writer.flush();
    this.#referee.records.flush();
    this.#isUrgent = false;
  }

  #stop(): void {
    this.#detach();
    globalThis.removeEventListener?.('pagehide', this.#pageHidden);
  }
}
