import { HitconfirmError } from '../base/error.js';
import { hashText } from '../bytes/hash.js';
import type { Emit } from '../context/events.js';
import type { BulkChannel } from '../protocol/bulk-channel.js';
import type { BulkMessage } from '../protocol/bulk-messages.js';
import { mismatchWith, versionDifference } from '../protocol/handshake.js';
import type { Departures } from '../record/departures.js';
import { HEARTBEAT_MS, type Outlook, SILENCE_MS } from '../record/feed.js';
import type { PeerId, Transport } from '../transport/transport.js';

const MOST_CANDIDATES: number = 64;
const INTERRUPTED_MS: number = 1500;

/** A `Room`, or anything that has a transport and knows the players. */
export interface Venue {
  readonly transport: Transport;
  readonly peers: readonly PeerId[];
  /** Everyone who is present, if that is known. */
  readonly members?: readonly { readonly id: PeerId }[];
}

/** Where to watch, and who must be in the match if the spectator has chosen one. */
export interface Choice {
  readonly venue: Venue;
  readonly peers: readonly PeerId[] | undefined;
}

/** How far the stream has come in. */
export interface Position {
  readonly id: number;
  readonly tick: number;
  readonly ended: boolean;
  readonly departures: Departures;
}

/**
 * Finds a spectator someone to watch through, and moves on from one who brings nothing new. It begins at a player and
 * follows redirections down, so it never reaches those who watch through itself: they hang from no player meanwhile.
 */
export class SourceFinder {
  readonly #bulk: BulkChannel;
  readonly #venue: Venue;
  readonly #chosen: readonly PeerId[] | undefined;
  readonly #timeout: number;
  readonly #emit: Emit;
  readonly #refusers: Set<PeerId> = new Set();
  readonly #tried: Set<PeerId> = new Set();
  readonly #passedOver: Set<PeerId> = new Set();
  #candidates: PeerId[] = [];
  #searches: number = 0;
  #source: PeerId | undefined;
  #lastSource: PeerId | undefined;
  #interrupted: PeerId | undefined;
  #subscription: number = 0;
  /** How many messages have come in this subscription, and how many bytes of the next. */
  #serial: number = 0;
  #arriving: number = 0;
  #wasUseful: boolean = false;
  #outlook: Outlook = 'over';
  /** When the source was last worth staying with, and when anyone last showed that the match goes on. */
  #usefulAt: number = 0;
  #aliveAt: number = 0;
  #sentAt: number = Number.NEGATIVE_INFINITY;
  #failure: HitconfirmError | 'timeout' | undefined;

  constructor(bulk: BulkChannel, { venue, peers }: Choice, timeout: number, emit: Emit) {
    this.#bulk = bulk;
    this.#venue = venue;
    this.#chosen = peers;
    this.#timeout = timeout;
    this.#emit = emit;
  }

  /** Who is being asked, or feeds us. */
  get source(): PeerId | undefined {
    return this.#source;
  }

  /** Why there will be no source. */
  get failure(): HitconfirmError | 'timeout' | undefined {
    return this.#failure;
  }

  /** What to tell those who watch through this spectator. */
  outlook(now: number): Outlook {
    return now - this.#aliveAt < SILENCE_MS ? this.#outlook : 'over';
  }

  update(now: number, position: Position | undefined): void {
    const arriving = (this.#source && this.#bulk.transferFrom(this.#source)?.received) || 0;
    if (arriving > this.#arriving) this.progressed(now);
    this.#arriving = arriving;
    const starved = now - this.#aliveAt;
    const isDeserted = position?.ended === false && starved > SILENCE_MS && !this.#players.length;
    if (starved > this.#timeout || isDeserted) this.#failure ??= 'timeout';
    if (this.#failure) return;
    if (starved > INTERRUPTED_MS && this.#lastSource && !this.#interrupted && position?.ended === false) {
      this.#interrupted = this.#lastSource;
      this.#emit('interrupted', { peer: this.#lastSource, timeLeft: this.#timeout - starved });
    }
    if (now - this.#usefulAt > SILENCE_MS) this.abandon();
    if (this.#source === undefined) this.#tryNext(now);
    if (this.#source === undefined || now - this.#sentAt < HEARTBEAT_MS) return;
    this.#sentAt = now;
    this.#bulk.reply(this.#source, {
      type: 'watch',
      subscription: this.#subscription,
      peers: this.#chosen,
      from: position,
    });
  }

  /** Returns whether the message holds the next records of the stream. */
  receive(from: PeerId, message: BulkMessage, now: number, position: Position | undefined): boolean {
    if (from !== this.#source) return false;
    if (message.type === 'records') {
      if (message.subscription !== this.#subscription) return false;
      // It may have been dropped from a match that goes on, so a newcomer asks the others first.
      if (!position && message.outlook === 'over' && !this.#passedOver.has(from) && this.#players.length > 1) {
        this.#passedOver.add(from);
        this.abandon();
        return false;
      }
      const isNext = message.serial === this.#serial;
      if (isNext) this.#hear(message.serial, message.outlook, now, position);
      // A source that begins again has forgotten us, as after a reload. Any other gap is a message lost with a link.
      else if (message.serial === 0) this.abandon();
      else this.#subscribe(from, now);
      return isNext;
    }
    if (message.type === 'other-side') this.#subscribe(from, now);
    if (message.type === 'other-version') this.#failure = mismatchWith(from, [versionDifference(message.version)]);
    if (message.type === 'closed') this.#refusers.add(from);
    if (message.type === 'closed' && this.#players.every((id) => this.#refusers.has(id))) {
      const why = 'No player lets others watch. They need the match option spectators';
      this.#failure = new HitconfirmError('spectators-refused', why);
    }
    if (message.type === 'full' && this.#tried.size < MOST_CANDIDATES) {
      // The other players first, since each level further down adds lag. Below them, one branch at a time.
      if (this.#players.includes(from)) this.#candidates.push(...message.others);
      else this.#candidates.unshift(...message.others);
    }
    if (message.type === 'closed' || message.type === 'full' || message.type === 'gone') this.#source = undefined;
    return false;
  }

  /** The source has brought something new. */
  progressed(now: number): void {
    this.#usefulAt = now;
    this.#wasUseful = true;
    this.#alive(now);
  }

  abandon(): void {
    if (this.#source === undefined) return;
    this.#bulk.forget(this.#source);
    this.#bulk.reply(this.#source, { type: 'leave' });
    this.#source = undefined;
  }

  /** Read afresh, since a room's players come and go. */
  get #players(): PeerId[] {
    const { transport, peers, members } = this.#venue;
    const isPresent = (peer: PeerId): boolean => members?.some(({ id }) => id === peer) ?? true;
    return this.#chosen?.filter(isPresent) ?? peers.filter((id) => id !== transport.id);
  }

  /**
   * A heartbeat alone is worth staying for only where nothing is due yet. A source that plays on without new ticks may
   * be cut off from the rest, so others are tried, though it shows that the match is not over.
   */
  #hear(serial: number, outlook: Outlook, now: number, position: Position | undefined): void {
    this.#serial = serial + 1;
    this.#outlook = outlook;
    this.#lastSource = this.#source;
    if (outlook === 'delayed' || position?.ended || (outlook === 'starting' && !position)) this.progressed(now);
    else if (outlook === 'playing') this.#alive(now);
  }

  #alive(now: number): void {
    this.#aliveAt = now;
    if (this.#interrupted) this.#emit('resumed', { peer: this.#interrupted });
    this.#interrupted = undefined;
  }

  #tryNext(now: number): void {
    const players = this.#players;
    const self = this.#venue.transport.id;
    // One who only answered has not ended the search, or those behind it in the list would never be asked.
    if (this.#wasUseful || !this.#candidates.length) {
      // A search that came to nothing waits before the next.
      if (!this.#wasUseful && now - this.#sentAt < HEARTBEAT_MS) return;
      // Spread over the players, but not at random, so that a seeded test repeats.
      const first = ((hashText(self) >>> 0) + this.#searches++) % players.length;
      this.#candidates = [...players.slice(first), ...players.slice(0, first)];
      this.#tried.clear();
    }
    this.#wasUseful = false;
    // The source that was lost comes last. If it has reloaded, it no longer has the ticks that we lack.
    const next = this.#candidates.sort((a, b) => +(a === this.#lastSource) - +(b === this.#lastSource)).shift();
    if (next === undefined || next === self || this.#tried.has(next)) return;
    this.#tried.add(next);
    this.#subscribe(next, now);
  }

  #subscribe(source: PeerId, now: number): void {
    this.#source = source;
    this.#subscription++;
    this.#serial = 0;
    this.#usefulAt = now;
    this.#sentAt = Number.NEGATIVE_INFINITY;
  }
}
