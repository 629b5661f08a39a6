import { ClockComparison } from '../protocol/clock-comparison.js';
import type { Ready, Result } from '../protocol/control.js';
import { NONE } from '../protocol/header.js';
import { Budget } from '../protocol/limits.js';
import { LinkMeter } from '../protocol/link-meter.js';
import { Redundancy } from '../protocol/redundancy.js';
import type { PeerId } from '../transport/transport.js';
import { type PeerCounts, peerTally, type Tally } from './stats.js';

const NEVER: number = Number.NEGATIVE_INFINITY;

/** A link that has been silent this long is not relied on: others are asked to forward. */
export const QUIET_MS: number = 200;

/** All that is known of one other peer. Sets of peers are bit masks; times marked "awake" are `MatchClock.awake`. */
export class Peer {
  readonly index: number;
  readonly bit: number;
  readonly id: PeerId;
  /** Known from its hello. */
  session: number | undefined;
  readonly readies: { readonly ready: Ready; readonly arrivedAt: number }[] = [];
  lastReadyBout: number = 0;
  /** It cannot end another bout before we have ended this one, so only the newest is kept. */
  result: Result | undefined;
  saidGoodbye: boolean = false;
  /** What it must show to take its seat back. */
  token: string | undefined;
  /** Whether it has shown that from a new page, so that this session of it is dead, and the number of the next. */
  superseded: boolean = false;
  asksAs: unknown;

  readonly meter: LinkMeter = new LinkMeter();
  readonly clocks: ClockComparison = new ClockComparison();
  readonly redundancy: Redundancy = new Redundancy();
  readonly tally: Tally<PeerCounts> = peerTally();
  sentAt: number = NEVER;
  datagramsSent: number = 0;

  /** Awake: its hello, its last datagram to us, and its last sign of life by any path. */
  greetedAt: number = 0;
  heardAt: number = NEVER;
  aliveAt: number = 0;
  pulse: number = NONE;
  interrupted: boolean = false;
  /** Awake: when it was last silent for most of the timeout. */
  nearlyLostAt: number = NEVER;
  /** Whom it suspects and we do not, and since when (awake). */
  unshared: number = 0;
  unsharedSince: number = 0;

  /** What its newest datagram said. */
  wants: number = 0;
  closedLinks: number = 0;
  /** Our own link to it. */
  linkClosed: boolean = false;
  banned: boolean = false;

  readonly messageBudget: Budget = new Budget(600, 2000);
  readonly logBudget: Budget = new Budget(60, 256);
  /** Spent by what no honest peer sends. When it runs out the link is banned. */
  readonly patience: Budget = new Budget(50, 5000);

  constructor(index: number, id: PeerId) {
    this.index = index;
    this.bit = 1 << index;
    this.id = id;
  }

  get greeted(): boolean {
    return this.session !== undefined;
  }

  /** Whether its datagrams reach us directly. */
  isHeard(awake: number): boolean {
    return awake - this.heardAt < QUIET_MS;
  }

  notePulse(pulse: number, awake: number): void {
    if (pulse === NONE || (this.pulse !== NONE && (pulse - this.pulse) << 16 <= 0)) return;
    this.pulse = pulse;
    this.aliveAt = awake;
  }
}
