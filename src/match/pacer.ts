const MOST_STEERING: number = 0.015;
/** Rate change per tick of offset, and the slow term that cancels a steady difference between two clocks. */
const GAIN: number = 0.012;
const DRIFT_GAIN: number = 0.00003;
/** Without it, both peers could settle on the same wrong rate. */
const DRIFT_LEAK: number = 0.0001;
/** An offset that may be mere noise is followed gently, or the ticks would wobble with the link. */
const NOISE_PER_JITTER: number = 0.6;
const NOISE_DISCOUNT: number = 0.8;

/** The most ticks that one update runs. */
const LONGEST_BURST: number = 8;
/** The same at any speed. A recording must find them all in the input queues afterwards. */
const LONGEST_FAST_BURST: number = 120;
/** A stall this short is made up at once, so the peers' clocks never see it. */
const LONGEST_DEBT: number = 4;
/** Time lost beyond that is made up only to reach a peer that is known to be ahead, and only this much of it. */
const MOST_OWED: number = 60;
const CATCH_UP_FROM: number = 1.25;

/** Locked to a display, the phase may stray this far past a tick's edge before a frame gets no tick or two. */
const LOCK_SLACK: number = 0.25;
/** A display this close to the tick rate sets the pace, so 59.94 Hz never skips. */
const LOCK_PULL: number = 0.003;
/** The side that is ahead holds a frame first, so that the two do not both correct the same offset. */
const HOLD_AT: number = 0.6;
const DOUBLE_AT: number = -1.1;
const SLIP_COOLDOWN: number = 60;
/**
 * Two such displays cannot be levelled, so they take turns at being ahead, which means deeper rollbacks. A turn ends
 * when the lead, summed over the ticks, reaches this. Until then a lead of a whole tick is as it should be.
 */
const TURN: number = 120;
const HOLD_IN_TURN_AT: number = 1.05;
const NEGLIGIBLE_LEAD: number = 0.08;
/** The two pages' sums must stay opposite, in spite of errors in what they measure. */
const TURN_LEAK: number = 0.0003;

const EPSILON: number = 0.002;

/** Tells whether `update` is called by a display at about the tick rate, rather than when it asks to be. */
export class DisplayDetector {
  #interval: number = 0;
  #intervals: number = 0;
  #regularity: number = 1;
  #disregard: number = 0;
  #calledAt: number = Number.NaN;
  #asked: number = Number.POSITIVE_INFINITY;

  matches(period: number): boolean {
    return this.#disregard > 0 && this.#regularity > 0.7 && Math.abs(this.#interval / period - 1) < 0.03;
  }

  called(now: number, period: number): void {
    const elapsed = now - this.#calledAt;
    this.#calledAt = now;
    if (!(elapsed > 0)) return;
    const regular = Math.abs(elapsed / period - 1) < 0.4;
    this.#regularity += ((regular ? 1 : 0) - this.#regularity) / 16;
    if (regular) this.#interval += (elapsed - this.#interval) / Math.min(++this.#intervals, 32);
    // Only a short wait tells the two apart.
    if (this.#asked > 0.7 * period) return;
    this.#disregard = clamp(this.#disregard + (elapsed > this.#asked + period / 4 ? 1 : -1), 3);
  }

  ask(wait: number): number {
    this.#asked = wait;
    return wait;
  }
}

/** The match clock. It says how many ticks are due, and bends its rate to stay level with the peers. */
export class Pacer {
  /** Whether the clock itself has stopped, in a long stall. */
  stopped: boolean = false;
  /** Other than 1 only offline. */
  speed: number = 1;
  /** A lead costs nothing in a match without rollbacks. */
  takesTurns: boolean = false;
  #summedLead: number = 0;
  #jumped: boolean = false;
  readonly #period: number;
  /** In ticks. Tick `n` is due once this reaches `n`. */
  #position: number = 0;
  #readAt: number | undefined;
  #rate: number = 1;
  #drift: number = 0;
  /** How long after they are due ticks really run: a display makes them wait for its next frame. */
  #lateness: number = 0;
  /** Begins full, because the start itself may be late. */
  #owed: number = MOST_OWED;
  #locked: boolean = false;
  #cooldown: number = 0;
  #wasStalled: boolean = false;

  /** `now` is undefined for a match that is made before its first update, which its clock then starts with. */
  constructor(period: number, now: number | undefined, position: number) {
    this.#period = period;
    this.#readAt = now;
    this.#position = position;
  }

  /** The tick that is in effect being run at `now`, with its fraction. */
  clock(now: number): number {
    const since = this.stopped ? 0 : clamp((now - (this.#readAt ?? now)) / this.#period, LONGEST_BURST);
    return this.#position + since - this.#lateness;
  }

  /** Whether the clock has moved other than by time since the last call. */
  takeJump(): boolean {
    const jumped = this.#jumped;
    this.#jumped = false;
    return jumped;
  }

  /**
   * How many ticks to run now, from `tick` on. `offset` is how far we lead the peers on average, and `peerClock` a
   * reading that one of them has surely reached. Either may be NaN. `jitter` says how much of the offset may be noise.
   */
  due(now: number, tick: number, offset: number, jitter: number, peerClock: number, locked: boolean): number {
    const elapsed = Math.max(0, now - (this.#readAt ?? now)) / this.#period;
    this.#readAt = now;
    this.#locked = locked;
    this.#position += elapsed * this.#rate * this.speed;
    this.#cooldown -= elapsed;
    // A rate such as 59.94 is a machine's own, which a display that is only near it must not bend.
    if (locked && Math.abs(Math.round(1000 / this.#period) * this.#period - 1000) < 1e-6) this.#slip(tick, offset || 0);
    else this.#steer(offset || 0, jitter, Math.min(elapsed, 1));
    const behind = Math.min(peerClock - this.#position + this.#lateness, this.#owed);
    if (behind > CATCH_UP_FROM && !this.#wasStalled) this.#jump(locked ? Math.round(behind) : behind);
    this.#limit(tick + Math.min(LONGEST_BURST * Math.max(1, this.speed), LONGEST_FAST_BURST) - 2 * EPSILON);
    const phase = this.#position - tick;
    if (locked && Math.abs(phase - 0.5) < 0.5 + LOCK_SLACK) return 1;
    return Math.max(0, Math.floor(phase + EPSILON) + 1);
  }

  /** Call it after each `due`, with the tick that is next and how many were run. */
  ran(tick: number, count: number, stalled: boolean): void {
    this.stopped = stalled && this.#limit(tick + LONGEST_DEBT);
    if (count && !stalled && !this.#wasStalled) {
      const lateness = Math.min(1.5, this.#position - tick + (count + 1) / 2);
      this.#lateness += (lateness - this.#lateness) * (this.#locked ? 0.25 : 0.05);
    }
    this.#wasStalled = stalled;
  }

  waitFor(tick: number): number {
    return Math.max(0, ((tick - this.#position) * this.#period) / this.#rate / this.speed);
  }

  /** With one tick on every frame there is nothing to smooth, and blending would only show an older picture. */
  alpha(tick: number): number {
    return this.#locked ? 1 : Math.min(1, Math.max(0, this.#position - tick + 1));
  }

  #steer(measured: number, jitter: number, elapsed: number): void {
    const offset = measured - NOISE_DISCOUNT * clamp(measured, (NOISE_PER_JITTER * jitter) / this.#period);
    // Noise averages out of the slow term, and a discount there would leave a steady offset on a link with jitter.
    const push = Math.abs(offset) < 1 ? measured * DRIFT_GAIN : 0;
    this.#drift = clamp(this.#drift + (push - this.#drift * DRIFT_LEAK) * elapsed, MOST_STEERING);
    this.#rate = 1 - clamp(offset * GAIN + this.#drift, MOST_STEERING);
  }

  /** On a display at the tick rate the only correction that exists is a whole frame. */
  #slip(tick: number, offset: number): void {
    this.#rate = 1;
    this.#drift = 0;
    this.#position -= clamp(this.#position - tick - 0.5, LOCK_PULL);
    this.#summedLead = clamp(this.#summedLead * (1 - TURN_LEAK) + offset, 2 * TURN);
    const holdAt = !this.takesTurns ? HOLD_AT : this.#summedLead < TURN ? HOLD_IN_TURN_AT : NEGLIGIBLE_LEAD;
    if (this.#cooldown > 0 || (offset < holdAt && offset > DOUBLE_AT)) return;
    this.#position = tick + 0.5 - Math.sign(offset) + Math.round(this.#position - tick - 0.5);
    this.#cooldown = SLIP_COOLDOWN;
    this.#jumped = true;
  }

  #limit(position: number): boolean {
    if (this.#position < position) return false;
    this.#jump(position - this.#position);
    return true;
  }

  #jump(ticks: number): void {
    this.#position += ticks;
    this.#owed = Math.min(MOST_OWED, this.#owed - ticks);
    this.#jumped = true;
  }
}

function clamp(value: number, size: number): number {
  return Math.max(-size, Math.min(size, value));
}
