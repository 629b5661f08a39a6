import { invalid, show } from '../base/error.js';

/** What happens to packets on their way in one direction. Times are in milliseconds, and chances from 0 to 1. */
export interface Conditions {
  /** How long a packet takes one way, which is half of the ping. */
  readonly delay?: number;
  /** Each packet's delay varies by up to this much either way, so packets can overtake. */
  readonly jitter?: number;
  /** The chance that a packet is lost. */
  readonly loss?: number;
  /** The share of the time spent in bursts that lose everything. */
  readonly burstLoss?: number;
  /** The mean length of such a burst. Default 50. */
  readonly burstLength?: number;
  /** The chance that a packet is held back by 25 ms. */
  readonly reorder?: number;
  /** The chance that an unreliable packet arrives twice. */
  readonly duplicate?: number;
  /** Spans `[from, to]` in which nothing gets through, counted from the creation of the network or wrapper. */
  readonly outages?: readonly (readonly [number, number])[];
}

export interface Scheduler {
  readonly now: number;
  at(time: number, run: () => void): void;
}

const CHANCES: readonly string[] = ['loss', 'burstLoss', 'reorder', 'duplicate'];
const TIMES: readonly string[] = ['delay', 'jitter', 'burstLength'];
const REORDER_MS: number = 25;
const LONGEST_RETRY_MS: number = 1000;

export function checkConditions(conditions: Conditions): Conditions {
  for (const [name, value] of Object.entries(conditions)) {
    const problem = value === undefined ? undefined : problemWith(name, value);
    if (problem) throw invalid(problem);
  }
  return conditions;
}

function problemWith(name: string, value: unknown): string | undefined {
  const within = (max: number): boolean => typeof value === 'number' && value >= 0 && value <= max;
  if (CHANCES.includes(name))
    return within(1) ? undefined : `${name} must be from 0 to 1 (5% is 0.05), not ${show(value)}`;
  if (TIMES.includes(name))
    return within(60_000) ? undefined : `${name} must be from 0 to 60000 ms, not ${show(value)}`;
  if (name !== 'outages')
    return `There is no condition ${show(name)}. They are: ${[...TIMES, ...CHANCES].join(', ')}, outages`;
  const valid = Array.isArray(value) && value.every((span) => Array.isArray(span) && span[0] <= span[1]);
  return valid ? undefined : 'outages must be a list of [from, to] in milliseconds';
}

/** One direction of a bad link. Its reliable channel retransmits, and so holds up what was sent later. */
export class ImpairedLink {
  /** Bytes of reliable messages that are still on their way. */
  buffered: number = 0;
  private readonly scheduler: Scheduler;
  private readonly random: () => number;
  private readonly conditions: () => Conditions;
  private readonly waiting: { readonly deliver: () => void; readonly size: number; arrived: boolean }[] = [];
  private inBurst: boolean = true;
  private burstFlipsAt: number = Number.NaN;

  constructor(scheduler: Scheduler, random: () => number, conditions: () => Conditions) {
    this.scheduler = scheduler;
    this.random = random;
    this.conditions = conditions;
  }

  send(size: number, reliable: boolean, deliver: () => void): void {
    if (!reliable) {
      if (this.loses()) return;
      this.travel(deliver);
      if (this.random() < (this.conditions().duplicate ?? 0)) this.travel(deliver);
      return;
    }
    const message = { deliver, size, arrived: false };
    this.waiting.push(message);
    this.buffered += size;
    this.transmit(1, () => {
      message.arrived = true;
      while (this.waiting[0]?.arrived) this.deliverFirst();
    });
  }

  /** Delivers the reliable messages that are on their way, at once. */
  flush(): void {
    while (this.waiting.length) this.deliverFirst();
  }

  private deliverFirst(): void {
    const [{ size, deliver }] = this.waiting.splice(0, 1);
    this.buffered -= size;
    deliver();
  }

  private transmit(attempt: number, arrive: () => void): void {
    const wait = Math.min(LONGEST_RETRY_MS, attempt * (2 * (this.conditions().delay ?? 0) + 20));
    if (this.loses()) this.scheduler.at(this.scheduler.now + wait, () => this.transmit(attempt + 1, arrive));
    else this.travel(arrive);
  }

  private travel(arrive: () => void): void {
    const { delay = 0, jitter = 0, reorder = 0 } = this.conditions();
    const time = Math.max(0, delay + (2 * this.random() - 1) * jitter) + (this.random() < reorder ? REORDER_MS : 0);
    this.scheduler.at(this.scheduler.now + time, arrive);
  }

  private loses(): boolean {
    const { loss = 0, burstLoss = 0, burstLength = 50, outages } = this.conditions();
    const { now } = this.scheduler;
    if (this.random() < loss || outages?.some(([from, to]) => now >= from && now < to)) return true;
    if (burstLoss === 0 || burstLoss === 1) return burstLoss === 1;
    // Bursts are spans of time, so that sending more packets does not shorten them.
    for (this.burstFlipsAt ||= now; this.burstFlipsAt <= now; ) {
      this.inBurst = !this.inBurst;
      const mean = Math.max(1, burstLength) * (this.inBurst ? 1 : (1 - burstLoss) / burstLoss);
      this.burstFlipsAt -= mean * Math.log(1 - this.random());
    }
    return this.inBurst;
  }
}
