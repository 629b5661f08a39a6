import { checkKeys, HitconfirmError, invalid, isWhole, show, wholeOption } from '../base/error.js';
import type { MatchStats } from '../context/stats.js';
import { noWinner } from '../match/base-match.js';
import { reportStatus } from '../match/flow-events.js';
import { keepHistory } from '../match/keep-history.js';
import type { Match } from '../match/match.js';
import { BulkChannel } from '../protocol/bulk-channel.js';
import type { BulkMessage } from '../protocol/bulk-messages.js';
import { MAX_PLAYERS } from '../protocol/limits.js';
import { type Detour, Feed, isChosen } from '../record/feed.js';
import { DIVERGES, outOfReach } from '../record/history.js';
import { Divergence } from '../record/playback.js';
import { checkSameGame, decodeRecord, type MatchRecord } from '../record/records.js';
import { Stride } from '../record/stride.js';
import { IDLE_MS, PassiveMatch } from '../replay/passive-match.js';
import { checkGame, type Game } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import type { Simulation } from '../rollback/simulation.js';
import { Inbox, type Recipient } from '../session/inbox.js';
import type { PeerId } from '../transport/transport.js';
import { Countdowns } from './countdowns.js';
import { RecordQueue } from './record-queue.js';
import { type Choice, SourceFinder, type Venue } from './source-finder.js';

export interface SpectateOptions {
  /** Milliseconds of play to keep in hand, so that late packets do not show. Default 300. */
  readonly buffer?: number;
  /** Milliseconds to look for someone to watch through. Default 30000. */
  readonly connectTimeout?: number;
}

const FASTEST: number = 4;
/** Further behind than this many seconds it hurries, with no effects, until it has caught up. */
const HURRY_FROM: number = 1;
const GENTLE_STEERING: number = 0.05;
const SECOND_CHANCE_MS: number = 10_000;

/**
 * Watches the match that the `peers` play, or the only one in a room. Its players must allow that with the `spectators`
 * option, as they do by default in a room with seats to spare.
 */
export function spectate<Input, State, Types extends GameTypes = GameTypes>(
  options: SpectateOptions & { readonly game: Game<Input, State, Types> } & (
      | Venue
      | { readonly room: Venue; readonly peers?: readonly PeerId[] }
    ),
): Match<Input, State, Types> {
  checkKeys('option of spectate', options, ['game', 'room', 'transport', 'peers', 'buffer', 'connectTimeout']);
  const { game } = options;
  const venue = 'room' in options ? options.room : options;
  checkGame(game);
  if (!venue?.transport || !Array.isArray(venue.peers))
    throw invalid("spectate needs a room, or a transport and the players' ids");
  const peers = 'room' in options ? options.peers : undefined;
  const isOther = (id: unknown): boolean => typeof id === 'string' && id !== venue.transport.id;
  if (peers !== undefined && !(Array.isArray(peers) && isWhole(peers.length, 1, MAX_PLAYERS) && peers.every(isOther)))
    throw invalid(`peers must list the ids of 1 to ${MAX_PLAYERS} other members, not ${show(peers)}`);
  const buffer = wholeOption('buffer', options.buffer ?? 300, 0, 60_000);
  const timeout = wholeOption('connectTimeout', options.connectTimeout ?? 30_000, 100, 3_600_000);
  return new Spectator(game, { venue, peers: peers && [...peers] }, buffer, timeout);
}

/** Plays the stream of a match a little behind it, and passes the stream on to other spectators. */
class Spectator<Input, State> extends PassiveMatch<Input, State> implements Recipient {
  readonly finder: SourceFinder;
  readonly #bulk: BulkChannel;
  readonly #inbox: Inbox;
  readonly #feed: Feed;
  readonly #queue: RecordQueue = new RecordQueue();
  readonly #countdowns: Countdowns<Input, State> = new Countdowns(this);
  readonly #buffer: number;
  readonly #chosen: readonly PeerId[] | undefined;
  #pace: 'filling' | 'steady' | 'hurrying' | 'stopped' = 'filling';
  /** Whether the source has sent a record in this subscription. */
  #hasRecords: boolean = false;
  #restartedAt: number = Number.NEGATIVE_INFINITY;
  /** While the state is rebuilt from the inputs. */
  #rebuilding: { readonly obstacle: string; readonly past: number; readonly stride: Stride } | undefined;

  constructor(game: Game<Input, State>, choice: Choice, buffer: number, timeout: number) {
    super(game);
    const { venue } = choice;
    this.#chosen = choice.peers;
    this.#buffer = buffer;
    this.#bulk = new BulkChannel(venue.transport);
    this.finder = new SourceFinder(this.#bulk, choice, timeout, this.events.emit);
    this.#feed = new Feed(this.#bulk, 0);
    this.#inbox = new Inbox(venue.transport, this.#bulk, this);
    this.#inbox.release();
    keepHistory(this, (): boolean => true);
  }

  override get stats(): MatchStats {
    const { source } = this.finder;
    const { tick } = this;
    const arriving = source === undefined || this.#queue.ticks ? undefined : this.#bulk.transferFrom(source);
    const transfer = this.#rebuilding
      ? ({ received: tick, total: Math.max(this.#rebuilding.past, tick + this.#queue.ticks), unit: 'ticks' } as const)
      : arriving;
    return this.statsWith(this.#countdowns.stats, transfer);
  }

  override close(): void {
    this.#stop();
    super.close();
  }

  packet(): void {}

  admitsPiece(peer: PeerId): true | 'stranger' {
    return peer === this.finder.source || 'stranger';
  }

  linkChanged(peer: PeerId, open: boolean): void {
    if (open) return;
    this.#feed.dismiss(peer);
    this.bulkMessage(peer, { type: 'gone' });
  }

  bulkMessage(from: PeerId, message: BulkMessage | undefined): void {
    const { awake } = this.clock;
    const players = this.playback?.info.peers ?? this.#chosen ?? [];
    if (message?.type === 'watch' && !isChosen(players, message.peers)) return;
    if (message) this.#feed.receive(from, message, awake);
    // What it has is of the other side of a split, so it begins again from a snapshot.
    if (message?.type === 'other-side' && from === this.finder.source) this.#queue.clear();
    if (!message || !this.finder.receive(from, message, awake, this.#queue.position) || message.type !== 'records')
      return;
    try {
      if (message.serial === 0) this.#hasRecords = false;
      for (const item of message.records) {
        const record = 'length' in item ? decodeRecord(item) : item;
        // It was sent to an earlier spectator of this page.
        if ('peers' in record && !isChosen(record.peers, this.#chosen)) throw invalid('Another match');
        const isNew = this.#queue.add(record, 'length' in item ? item.length : 0, !this.#hasRecords);
        this.#hasRecords = true;
        if (!isNew) continue;
        this.#feed.add(record, awake);
        if ('type' in record) this.finder.progressed(awake);
      }
    } catch {
      this.finder.abandon();
    }
  }

  protected play(elapsed: number): number {
    const { awake } = this.clock;
    if (this.#pace === 'stopped') return IDLE_MS;
    this.#inbox.hold();
    try {
      this.finder.update(awake, this.#queue.position);
      const wait = this.#watch(elapsed);
      this.updateObservers();
      this.#passOn(awake);
      const { failure } = this.finder;
      if (failure && !this.#queue.next) this.#giveUp(failure === 'timeout' ? undefined : failure);
      return wait;
    } catch (error) {
      if (!(error instanceof HitconfirmError)) throw error;
      this.#recover(error);
      return IDLE_MS;
    } finally {
      this.#inbox.release();
    }
  }

  #passOn(awake: number): void {
    if (this.playback && !this.silent) this.#feed.keepStartingPoint(this.game, this.playback, awake);
    this.#feed.sendDue(awake, this.finder.outlook(awake));
    this.#bulk.sendDue();
  }

  /** Its source may have been on the side of a split that has since given way, so it tries a fresh snapshot first. */
  #recover(cause: HitconfirmError): void {
    const rebuilding = this.#rebuilding;
    this.#rebuilding = undefined;
    const error =
      cause instanceof Divergence && rebuilding
        ? new HitconfirmError('diverged', outOfReach(rebuilding.obstacle, DIVERGES))
        : cause;
    if (error instanceof Divergence) {
      this.tally.second.desyncs++;
      this.events.emit('desync', { peer: this.finder.source ?? '', tick: error.tick });
    }
    if (error.code === 'mismatch' || this.clock.awake - this.#restartedAt <= SECOND_CHANCE_MS) {
      this.#giveUp(error);
      return;
    }
    this.#restartedAt = this.clock.awake;
    this.#queue.clear();
    this.finder.abandon();
  }

  /** Plays the ticks that are due. It stops at a change of status, so that its listeners see the state that it is of. */
  #watch(elapsed: number): number {
    const queue = this.#queue;
    if (!this.#takeUpToTicks()) return 0;
    const tickRate = this.playback?.info.setup.tickRate ?? 60;
    if (this.#rebuilding) return this.#rebuild(this.#rebuilding, (this.#buffer * tickRate) / 1000, elapsed);
    const speed = this.#speed(queue.ticks / tickRate - this.#buffer / 1000);
    if (!speed) {
      if (!this.result && this.tick) this.tally.second.stalledMs += elapsed;
      return IDLE_MS;
    }
    this.progress += (elapsed * speed * tickRate) / 1000;
    const { status } = this;
    for (let next = queue.next; this.progress >= 1 && next && 'end' in next; next = queue.next) {
      this.progress--;
      queue.noteTickPlayed();
      this.runTick(next, this.#pace !== 'hurrying');
      this.#countdowns.settle();
      if (this.status !== status || !this.#takeUpToTicks()) break;
    }
    if (!queue.ticks && !this.result) this.tally.second.stalls++;
    this.progress = Math.min(this.progress, 1);
    return Math.max(1, ((1 - this.progress) * 1000) / tickRate / speed);
  }

  /** Plays as many ticks as fit into an update, until the past is played and no more than the `reserve` is in hand. */
  #rebuild({ past, stride }: { past: number; stride: Stride }, reserve: number, elapsed: number): number {
    const queue = this.#queue;
    // However long a second try takes, it is the last.
    this.#restartedAt += elapsed;
    for (let ticks = queue.ticks && stride.next(this.clock.now); this.#rebuilding; ticks--) {
      const { next } = queue;
      if (this.tick >= past && queue.ticks <= Math.max(1, reserve)) this.#rebuilding = undefined;
      else if (!next || !('end' in next)) return IDLE_MS;
      else if (ticks <= 0) break;
      else {
        queue.noteTickPlayed();
        this.runTick(next, false);
        if (!this.#takeUpToTicks()) break;
      }
    }
    return 0;
  }

  /** `excess` is the seconds of play in hand beyond the buffer. 0 means that it waits for more. */
  #speed(excess: number): number {
    const { ticks, position, isInterrupted } = this.#queue;
    const complete = position?.ended || isInterrupted || this.finder.failure || position?.id !== this.playback?.info.id;
    // Once the end is in hand there is nothing live to catch up with.
    const hurries = !position?.ended && excess > (this.#pace === 'hurrying' ? 0 : HURRY_FROM);
    const fills = !ticks || (this.#pace === 'filling' && excess < 0 && !complete);
    this.#pace = fills ? 'filling' : hurries ? 'hurrying' : 'steady';
    if (fills || hurries) return fills ? 0 : FASTEST;
    return 1 + (complete ? 0 : Math.max(-GENTLE_STEERING, Math.min(GENTLE_STEERING, excess / 4)));
  }

  /** Takes in all that comes before the next tick. Returns false at an end, whose listeners run before a rematch begins. */
  #takeUpToTicks(): boolean {
    for (let next = this.#queue.next; next && !('end' in next && next.end > this.tick); next = this.#queue.next) {
      this.updateObservers();
      this.#queue.shift();
      if ('silent' in next) this.#countdowns.add(next);
      else if ('obstacle' in next) this.#takeDetour(next);
      else this.#take(next);
      if ('result' in next) return false;
    }
    if (this.playback && this.#queue.ticks && !this.#rebuilding) this.#announce(this.playback.simulation);
    return true;
  }

  #takeDetour({ obstacle, past }: Detour): void {
    if (past === undefined) throw new HitconfirmError('invalid-state', obstacle);
    if (past <= this.tick) return;
    this.silent = true;
    this.#rebuilding = { obstacle, past, stride: new Stride() };
  }

  #take(record: MatchRecord): void {
    if (record.type === 'start' || record.type === 'end') this.#rebuilding = undefined;
    if (record.type === 'start') {
      checkSameGame(this.game, record, 'The match');
      this.silent = true;
      this.begin(record);
    } else if (record.type === 'key') this.playback?.takeKey(record);
    else if (record.type === 'end') {
      const result = this.playback?.checkEnd(record) ?? record.result;
      this.silent = false;
      this.finish(result);
      this.#countdowns.settle();
    }
  }

  /** One who comes late hears the status that it joins, and nothing of what led there. */
  #announce({ tick, confirmedFlow }: Simulation<Input, State>): void {
    if (!this.silent) return;
    this.silent = false;
    reportStatus(this.events.emit, tick, confirmedFlow);
  }

  #giveUp(error: HitconfirmError | undefined): void {
    this.#stop();
    this.silent = false;
    this.#rebuilding = undefined;
    if (error) this.events.emit('error', error);
    if (!this.result) this.finish(noWinner(error?.code === 'mismatch' ? 'mismatch' : 'connection-lost', this.frame));
  }

  #stop(): void {
    if (this.#pace === 'stopped') return;
    this.#pace = 'stopped';
    this.#inbox.stop();
    this.#feed.close(this.clock.awake, true);
    this.finder.abandon();
  }
}
