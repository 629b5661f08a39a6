import { LATE_MS, LEAD_MS } from '../../src/wire/ranked.js';

/** The clock waits for a player who is this late. A shorter stall is made up, and costs nothing. */
const WAIT_FROM_MS: number = 700;
/** From when both pages have loaded until the first tick. */
const COUNTDOWN_MS: number = 400;
/** Lateness stands if it has not let up once in this time, and a log is still if it has not grown in it. */
const WINDOW_MS: number = 1000;
/** What the way to the server may take of the lead that a page has. */
const TRANSIT_MS: number = 200;
/** The longest that a page may take to answer input that it was waiting for: 300 ms each way, a batch and a tick. */
const ANSWER_MS: number = 750;

/** One player's standing with the clock. Times are the referee's. */
export class Allowance {
  /** For lateness, and for loading, which is spent first. */
  left: number;
  loadingLeft: number;
  loadingUntil: number = 0;
  excusedUntil: number = 0;
  /** The game time that its log holds, and when that last grew. */
  logged: number = 0;
  grewAt: number = 0;
  /** All that it has been charged, and what of that came since its log last grew. */
  charged: number = 0;
  #chargedSinceGrown: number = 0;
  leastLate: number = Number.POSITIVE_INFINITY;
  /** How its log has grown since the opponent must have answered it. */
  readonly #unanswered: { readonly at: number; readonly logged: number }[] = [];
  #answered: number = 0;

  constructor(allowanceMs: number, loadMs: number) {
    this.left = allowanceMs;
    this.loadingLeft = loadMs;
  }

  grew(logged: number, now: number): void {
    this.logged = logged;
    this.grewAt = now;
    this.#chargedSinceGrown = 0;
    this.#unanswered.push({ at: now, logged });
    this.answered(now);
  }

  /** How much of its log the opponent has had the time to play on from. */
  answered(now: number): number {
    while (this.#unanswered[0]?.at <= now - ANSWER_MS) this.#answered = this.#unanswered.shift()?.logged as number;
    return this.#answered;
  }

  charge(ms: number, now: number): void {
    if (now < this.excusedUntil) return;
    const isLoading = !this.logged || now < this.loadingUntil;
    const free = isLoading ? Math.min(ms, this.loadingLeft) : 0;
    this.loadingLeft -= free;
    this.left -= ms - free;
    this.charged += ms;
    this.#chargedSinceGrown += ms - free;
  }

  /** An outage of the server's shows only after a while, so the last of the silence was not the player's either. */
  excuse(until: number, refundMs: number): void {
    const refund = Math.min(refundMs, this.#chargedSinceGrown);
    this.excusedUntil = until;
    this.left += refund;
    this.#chargedSinceGrown -= refund;
  }
}

/**
 * Says which tick is due. It runs in real time, but loses time rather than leave a player far behind, and charges what
 * it loses to whoever is holding play up. That is the one who is behind, unless it has played all that the opponent's
 * input, which is still on its way, has allowed.
 */
export class PlayClock {
  /** The time at which tick 0 was due. */
  epoch: number;
  readonly players: readonly Allowance[];
  readonly #period: number;
  #readAt: number;
  #windowAt: number;

  constructor(now: number, period: number, allowanceMs: number, loadMs: number) {
    this.#period = period;
    this.epoch = now + COUNTDOWN_MS;
    this.#readAt = this.#windowAt = now;
    this.players = [new Allowance(allowanceMs, loadMs), new Allowance(allowanceMs, loadMs)];
  }

  /** Game time, as of the last `advance`. */
  get time(): number {
    return this.#readAt - this.epoch;
  }

  /** Time that passes for nobody, as when the server itself has stalled. */
  skip(ms: number): void {
    this.epoch += ms;
    this.#readAt += ms;
    this.#windowAt += ms;
  }

  advance(now: number): void {
    const [first, second] = this.players;
    const shortest = Math.min(first.logged, second.logged);
    this.#readAt = now;
    const waited = this.time - (shortest ? shortest + WAIT_FROM_MS : -COUNTDOWN_MS);
    if (waited > 0) this.#lose(waited, (player) => player.logged === shortest || this.isIdle(player));
    this.#noteLateness();
    if (now - this.#windowAt < WINDOW_MS) return;
    // Else a player could stay just short of being waited for, and see that much of the other's input before giving its own.
    const standing = Math.max(first.leastLate, second.leastLate) - LATE_MS;
    if (standing > 0) this.#lose(standing, (player) => player.leastLate > LATE_MS || this.isIdle(player));
    this.#windowAt = now;
    first.leastLate = second.leastLate = Number.POSITIVE_INFINITY;
  }

  /** The log of a player now holds this much game time. */
  grew(player: number, logged: number): void {
    this.players[player].grew(logged, this.#readAt);
    this.#noteLateness();
  }

  isStill({ grewAt }: Allowance): boolean {
    return this.#readAt - grewAt > WINDOW_MS;
  }

  /** Whether it has long had all that it needs to go on, and has not. */
  isIdle(player: Allowance): boolean {
    const other = this.#otherThan(player);
    const owed = Math.min(this.time, other.logged + LEAD_MS) - TRANSIT_MS;
    return player.logged < owed && this.isStill(player) && this.isStill(other);
  }

  #otherThan(player: Allowance): Allowance {
    return this.players[player === this.players[0] ? 1 : 0];
  }

  #noteLateness(): void {
    for (const player of this.players) {
      const late = player.logged < this.#otherThan(player).logged ? this.time - player.logged : 0;
      player.leastLate = Math.min(player.leastLate, late);
    }
  }

  #lose(ms: number, isCharged: (player: Allowance) => boolean): void {
    // A page's lead is a whole number of ticks.
    const lead = LEAD_MS - this.#period + 0.001;
    for (const player of this.players.filter(isCharged))
      if (player.logged < this.#otherThan(player).answered(this.#readAt) + lead) player.charge(ms, this.#readAt);
    this.epoch += ms;
  }
}
