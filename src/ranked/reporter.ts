import { onUnloading } from '../lobby/unloading.js';
import type { MatchObserver } from '../match/base-match.js';
import type { LiveMatch } from '../match/live-match.js';
import { RecordWriter } from '../record/record-writer.js';
import type { MatchRecord } from '../record/records.js';
import type { Flow } from '../rollback/flow.js';
import { STREAM_INTERVAL_MS } from '../wire/ranked.js';
import type { Excuses } from './excuses.js';
import type { RefereeLink } from './referee-link.js';

/** Keeps a record of the largest inputs within one message. */
const TICKS_A_RECORD: number = 30;
/** The server counts on the ticks that both have sent, which are a little behind. */
const OVERDUE_MARGIN_MS: number = 1000;

/**
 * Tells the referee what happens in a match: its records, that this player is still there, and how it ended. During
 * play it speaks from `update`, so a page that has stopped playing falls silent.
 */
export class Reporter<Input, State> implements MatchObserver {
  readonly #match: LiveMatch<Input, State>;
  readonly #referee: RefereeLink;
  readonly #excuses: Excuses<Input, State>;
  readonly #writer: RecordWriter<Input, State>;
  readonly #detach: () => void;
  readonly #ignoreUnloading: () => void;
  #sentAt: number = Number.NEGATIVE_INFINITY;
  /** A whole record waits, such as a start, a key, or the last ticks before a halt. */
  #isUrgent: boolean = false;
  #isComplete: boolean = false;
  #countedUpTo: number | undefined;
  /** How much longer the opponent may hold the game up. */
  #patienceMs: number;

  constructor(match: LiveMatch<Input, State>, referee: RefereeLink, excuses: Excuses<Input, State>, stallMs: number) {
    this.#match = match;
    this.#referee = referee;
    this.#excuses = excuses;
    this.#patienceMs = stallMs + OVERDUE_MARGIN_MS;
    this.#writer = new RecordWriter(match.game, TICKS_A_RECORD, (record): void => this.#add(record));
    this.#detach = match.observe(this);
    match.lifecycle.transitions.desyncs.isRefereed = true;
    // At once, since a game may well answer either by closing the match, or by stopping its loop.
    for (const name of ['desync', 'misbehaved'] as const) {
      match.on(name, (): void => {
        if (!this.#isComplete) this.#dispute(name);
      });
    }
    referee.onBeat = (): void => this.#beat();
    this.#ignoreUnloading = onUnloading((): void => this.#unloading());
    void referee.verdict.then((): void => this.#stop());
  }

  update(): void {
    const { played, closed, clock, result } = this.#match;
    const outcome = played?.simulation.ending?.outcome;
    // The record ends without waiting for the opponent's vote, which may never come.
    if (played) this.#writer.follow(played, outcome && { ...outcome, majority: false });
    if (outcome || (result && !closed)) this.#end();
    else if (!closed) {
      if (played) this.#countStall(played.simulation.confirmed, played.simulation.confirmedFlow, played.period);
      const isDue = this.#isUrgent || clock.now - this.#sentAt >= STREAM_INTERVAL_MS;
      if (isDue && !this.#excuses.withholdsInput) this.#flush();
    }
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

  /** After a reload, the start and the key are the opponent's words, of whatever size it likes. */
  #add(record: MatchRecord): void {
    if (!this.#referee.records.add(record)) this.#referee.say({ type: 'dispute', why: 'record-too-large' });
    this.#isUrgent = true;
    this.#isComplete = record.type === 'end';
  }

  /**
   * Before play and after it, a page is there without being updated. A complete record is no last word if the server
   * has refused a part of it, such as a forged key.
   */
  #beat(): void {
    const { played, result, context } = this.#match;
    if (this.#isComplete || !(played || result || context.terms.options.rejoin)) this.#referee.records.flush();
    if (!this.#isComplete && this.#excuses.hasCrashed) this.#dispute('game-error');
  }

  /** In the middle of an orderly match this is no last word, since the page may be reloading. */
  #unloading(): void {
    const excuse = this.#isComplete ? 'finished' : this.#excuses.current;
    if (excuse) this.#dispute(excuse);
    else this.#flush();
  }

  #countStall(confirmed: number, { pausedBy, held, ready }: Flow, period: number): void {
    const { self } = this.#match.context;
    const isHeldUp = pausedBy === undefined ? held && ready === 1 << self : pausedBy !== self;
    if (isHeldUp) this.#patienceMs -= (confirmed - (this.#countedUpTo ?? confirmed)) * period;
    this.#countedUpTo = confirmed;
    if (this.#patienceMs >= 0) return;
    this.#patienceMs = Number.POSITIVE_INFINITY;
    this.#flush();
    this.#referee.sayOverdue();
  }

  /** A goodbye and a lost connection are not among the inputs that both sides hold, so they prove nothing. */
  #end(): void {
    const flow = this.#match.played?.simulation.confirmedFlow;
    if (this.#isComplete && !flow?.quit && !flow?.lost) this.#flush();
    else this.#dispute('cut-short');
    this.#detach();
  }

  #dispute(why: string): void {
    this.#flush();
    this.#referee.say({ type: 'dispute', why });
  }

  #flush(): void {
    this.#sentAt = this.#match.clock.now;
    this.#writer.flush();
    this.#referee.records.flush();
    this.#isUrgent = false;
  }

  #stop(): void {
    this.#detach();
    this.#referee.onBeat = undefined;
    this.#ignoreUnloading();
  }
}
