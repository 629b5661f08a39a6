import { hashText } from '../bytes/hash.js';
import type { Emit } from '../match/events.js';
import type { Courier, Parcel } from '../protocol/courier.js';
import { HEARTBEAT_MS, SILENCE_MS } from '../record/audience.js';
import type { PeerId } from '../transport/transport.js';

const MOST_CANDIDATES: number = 64;
const INTERRUPTED_MS: number = 1500;

/**
 * Finds a spectator someone to watch through. It begins at a player and follows redirections down, so it never reaches
 * those who watch through itself: they hang from no player while it searches.
 */
export class SourceFinder {
  /** Who is being asked, or feeds us. */
  source: PeerId | undefined;
  /** How many records it has sent. */
  records: number = 0;
  /** `closed` if every player refuses spectators. */
  failure: 'closed' | 'timeout' | undefined;
  private readonly courier: Courier;
  private readonly self: PeerId;
  private readonly venue: { readonly peers: readonly PeerId[] };
  private readonly timeout: number;
  private readonly emit: Emit;
  private readonly refusers: Set<PeerId> = new Set();
  private readonly tried: Set<PeerId> = new Set();
  private candidates: PeerId[] = [];
  private searches: number = 0;
  private accepted: boolean = false;
  private interrupted: PeerId | undefined;
  private lastSource: PeerId | undefined;
  private heardAt: number = 0;
  private fedAt: number = 0;
  private sentAt: number = Number.NEGATIVE_INFINITY;

  constructor(
    courier: Courier,
    self: PeerId,
    venue: { readonly peers: readonly PeerId[] },
    timeout: number,
    emit: Emit,
  ) {
    this.courier = courier;
    this.self = self;
    this.venue = venue;
    this.timeout = timeout;
    this.emit = emit;
  }

  update(
    now: number,
    position: { readonly id: number; readonly tick: number; readonly ended: boolean } | undefined,
  ): void {
    const starved = now - this.fedAt;
    if (starved > this.timeout) this.failure ??= 'timeout';
    if (this.failure) return;
    if (starved > INTERRUPTED_MS && this.lastSource && !this.interrupted && !position?.ended) {
      this.interrupted = this.lastSource;
      this.emit('interrupted', { peer: this.lastSource, timeLeft: this.timeout - starved });
    }
    if (now - this.heardAt > SILENCE_MS) this.abandon(now);
    if (this.source === undefined) this.tryNext(now);
    if (this.source === undefined || now - this.sentAt < HEARTBEAT_MS) return;
    this.sentAt = now;
    this.courier.reply(
      this.source,
      this.accepted ? { type: 'here' } : { type: 'watch', id: position?.id, tick: position?.tick },
    );
  }

  /** Returns whether the parcel holds records from the source. */
  receive(from: PeerId, { type, others }: Parcel, now: number): boolean {
    if (from !== this.source) return false;
    if (type === 'records') {
      this.accepted = true;
      this.heardAt = this.fedAt = now;
      this.lastSource = from;
      if (this.interrupted) this.emit('resumed', { peer: this.interrupted });
      this.interrupted = undefined;
      return true;
    }
    if (type === 'closed') this.refusers.add(from);
    if (type === 'closed' && this.players.every((id) => this.refusers.has(id))) this.failure = 'closed';
    if (type === 'full' && Array.isArray(others) && this.tried.size < MOST_CANDIDATES) {
      // The other players first, since each level further down adds lag. Below them, one branch at a time.
      const children = others.slice(0, 2).filter((id) => typeof id === 'string');
      this.candidates = this.players.includes(from)
        ? [...this.candidates, ...children]
        : [...children, ...this.candidates];
    }
    if (type === 'closed' || type === 'full' || type === 'gone') this.source = undefined;
    return false;
  }

  abandon(now: number): void {
    this.leave();
    this.source = undefined;
    this.heardAt = now;
  }

  leave(): void {
    if (this.source === undefined) return;
    this.courier.forget(this.source);
    this.courier.reply(this.source, { type: 'leave' });
  }

  /** Read afresh, since a room's players come and go. */
  private get players(): PeerId[] {
    return this.venue.peers.filter((id) => id !== this.self);
  }

  private tryNext(now: number): void {
    if (this.accepted || !this.candidates.length) {
      // A search that came to nothing waits before the next.
      if (!this.accepted && now - this.sentAt < HEARTBEAT_MS) return;
      // Spread over the players, but not at random, so that a seeded test repeats.
      const first = ((hashText(this.self) >>> 0) + this.searches++) % this.players.length;
      this.candidates = [...this.players.slice(first), ...this.players.slice(0, first)];
      this.tried.clear();
    }
    this.accepted = false;
    // The source that was lost comes last. If it has reloaded, it no longer has the ticks that we lack.
    const next = this.candidates.sort((a, b) => +(a === this.lastSource) - +(b === this.lastSource)).shift();
    if (next === undefined || next === this.self || this.tried.has(next)) return;
    this.tried.add(next);
    this.source = next;
    this.records = 0;
    this.heardAt = now;
    this.sentAt = Number.NEGATIVE_INFINITY;
  }
}
