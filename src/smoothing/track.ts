const TURN: number = 2 * Math.PI;
/** A move of this many times the top speed is no movement, but a teleport. */
const TELEPORT: number = 3;
/**
 * Each tick takes back as much of a correction as this share of the top speed, or this share of the correction. So a small
 * one is gone at once, where the eye would miss it, and a large one is spread out.
 */
const FADE_BY_SPEED: number = 0.47;
const FADE_BY_SHARE: number = 0.15;
/** What is left of an angle's correction after each tick. */
const ANGLE_KEPT: number = 0.6;

/** One thing on the screen: where the game has it, and where it is drawn at the last two ticks. */
export class Track {
  /** The number of the reading that last had it. */
  readAt: number = 0;
  readonly drawn: number[];
  readonly #isAngle: readonly boolean[];
  readonly #real: number[];
  readonly #before: number[];
  readonly #now: number[];
  readonly #offset: number[];
  /** The most that it has moved in each of two ticks running, which a teleport does not. */
  #topSpeed: number = 0;
  #lastMove: number = 0;

  constructor(values: readonly number[], angles: readonly number[]) {
    this.#isAngle = values.map((_, at) => angles.includes(at));
    [this.drawn, this.#real, this.#before, this.#now] = [[...values], [...values], [...values], [...values]];
    this.#offset = values.map(() => 0);
  }

  /** The game has it here after a tick, which is a new one or one of a rollback. Returns whether it was teleported. */
  move(values: readonly number[], followsLast: boolean): boolean {
    const move = followsLast ? this.#distance(values, this.#real) : 0;
    this.#topSpeed = Math.max(this.#topSpeed, Math.min(move, this.#lastMove) || 0);
    this.#lastMove = move;
    for (let at = 0; at < values.length; at++) this.#real[at] = values[at];
    return !(move <= TELEPORT * this.#topSpeed);
  }

  /** After a rollback. Two ways that parted `depth` ticks ago are no further apart than running would take them. */
  correct(depth: number): void {
    const offset = this.#offset;
    for (let at = 0; at < offset.length; at++) offset[at] = this.#now[at] - offset[at];
    const isTeleport = !(this.#distance(offset, this.#real) <= 2 * depth * this.#topSpeed);
    for (let at = 0; at < offset.length; at++) offset[at] = this.#difference(at, this.#now[at], this.#real[at]);
    if (isTeleport) this.snap();
  }

  /** After a new tick. */
  fade(): void {
    const offset = this.#offset;
    let squares = 0;
    for (let at = 0; at < offset.length; at++) squares += this.#isAngle[at] ? 0 : offset[at] ** 2;
    const share = squares && Math.max(FADE_BY_SHARE, (FADE_BY_SPEED * this.#topSpeed) / Math.sqrt(squares));
    for (let at = 0; at < offset.length; at++) {
      offset[at] *= this.#isAngle[at] ? ANGLE_KEPT : Math.max(0, 1 - share);
      this.#before[at] = this.#now[at];
      this.#now[at] = this.#real[at] + offset[at];
    }
  }

  snap(): void {
    this.#offset.fill(0);
    for (let at = 0; at < this.#real.length; at++) this.#before[at] = this.#now[at] = this.#real[at];
  }

  draw(alpha: number): void {
    const now = this.#now;
    for (let at = 0; at < now.length; at++)
      this.drawn[at] = now[at] - (1 - alpha) * (this.#difference(at, now[at], this.#before[at]) || 0);
  }

  /** An angle goes the short way round. */
  #difference(at: number, a: number, b: number): number {
    return this.#isAngle[at] ? a - b - TURN * Math.round((a - b) / TURN) : a - b;
  }

  #distance(a: readonly number[], b: readonly number[]): number {
    let squares = 0;
    for (let at = 0; at < a.length; at++) squares += this.#isAngle[at] ? 0 : (a[at] - b[at]) ** 2;
    return Math.sqrt(squares);
  }
}
