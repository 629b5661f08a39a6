import { checkKeys, HitconfirmError, wholeOption } from '../base/error.js';
import type { Match } from '../match/match.js';
import { invalid } from '../match/options.js';
import { type Recipient, Switchboard } from '../match/switchboard.js';
import type { Parcel } from '../protocol/courier.js';
import { Audience } from '../record/audience.js';
import { Divergence } from '../record/playback.js';
import { checkSameGame, damaged, decodeRecord, type MatchRecord } from '../record/records.js';
import { checkGame, type Game } from '../rollback/game.js';
import { cannotSerialize } from '../rollback/state-store.js';
import type { PeerId, Transport } from '../transport/transport.js';
import { IDLE_MS, PassiveMatch } from './passive-match.js';
import { SourceFinder } from './source-finder.js';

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
const MOST_WAITING_BYTES: number = 64 * 2 ** 20;
const MOST_WAITING_RECORDS: number = 20_000;

/** A `Room`, or anything that has a transport and knows the players. */
interface Venue {
  readonly transport: Transport;
  readonly peers: readonly PeerId[];
}

/** Watches the match in a room, or the one that the `peers` play. They must allow it with the `spectators` option. */
export function spectate<Input, State>(
  options: SpectateOptions & { readonly game: Game<Input, State> } & (Venue | { readonly room: Venue }),
): Match<Input, State> {
  checkKeys('option of spectate', options, ['game', 'room', 'transport', 'peers', 'buffer', 'connectTimeout']);
  const { game } = options;
  const venue = 'room' in options ? options.room : options;
  checkGame(game);
  if (game.save && !(game.serialize && game.deserialize)) throw cannotSerialize();
  if (!venue?.transport || !Array.isArray(venue.peers))
    throw invalid("spectate needs a room, or a transport and the players' ids");
  const buffer = wholeOption('buffer', options.buffer ?? 300, 0, 60_000);
  return new Spectator(
    game,
    venue,
    buffer,
    wholeOption('connectTimeout', options.connectTimeout ?? 30_000, 100, 3_600_000),
  );
}

class Spectator<Input, State> extends PassiveMatch<Input, State> implements Recipient {
  private readonly switchboard: Switchboard;
  private readonly finder: SourceFinder;
  private readonly audience: Audience;
  private readonly buffer: number;
  private readonly waiting: { readonly record: MatchRecord; readonly size: number }[] = [];
  private waitingBytes: number = 0;
  private waitingTicks: number = 0;
  /** How far the stream has come in. */
  private received: { id: number; tick: number; ended: boolean } | undefined;
  private hurries: boolean = false;
  private filling: boolean = true;
  private restartedAt: number = Number.NEGATIVE_INFINITY;
  private stopped: boolean = false;

  constructor(game: Game<Input, State>, venue: Venue, buffer: number, timeout: number) {
    super(game);
    this.buffer = buffer;
    this.switchboard = new Switchboard(venue.transport, this);
    this.finder = new SourceFinder(this.switchboard.courier, venue.transport.id, venue, timeout, this.events.emit);
    this.audience = new Audience(this.switchboard.courier, 0);
    this.switchboard.release();
  }

  override close(): void {
    if (this.closed) return;
    this.stop();
    super.close();
  }

  message(): void {}

  trusts(peer: PeerId): boolean {
    return peer === this.finder.source;
  }

  linkChanged(peer: PeerId, open: boolean): void {
    if (open) return;
    this.audience.dismiss(peer);
    this.finder.receive(peer, { type: 'gone' }, this.clock.awake);
  }

  parcel(from: PeerId, parcel: Parcel): void {
    const { awake } = this.clock;
    this.audience.receive(from, parcel, awake);
    if (!this.finder.receive(from, parcel, awake)) return;
    try {
      for (const bytes of parcel.records as Uint8Array[]) this.take(decodeRecord(bytes), bytes.length);
    } catch {
      this.finder.abandon(awake);
    }
  }

  protected play(elapsed: number): number {
    const { awake } = this.clock;
    const { finder, audience, switchboard } = this;
    if (this.stopped) return IDLE_MS;
    switchboard.busy = true;
    try {
      finder.update(awake, this.received);
      const wait = this.watch(elapsed);
      this.keepJournals();
      if (this.playback) audience.keepDoor(this.game, this.playback, awake);
      audience.sendDue(awake);
      switchboard.courier.sendDue();
      if (finder.failure && !this.waiting.length)
        this.giveUp('connection-lost', finder.failure === 'closed' ? notAllowed() : undefined);
      return wait;
    } catch (error) {
      if (error instanceof Divergence) {
        this.tally.second.desyncs++;
        this.events.emit('desync', { peer: finder.source ?? '', tick: error.tick });
      }
      if (!(error instanceof HitconfirmError)) throw error;
      // Its source may have been on the side of a split that has since given way, so it tries a fresh snapshot first.
      if (error.code !== 'mismatch' && awake - this.restartedAt > SECOND_CHANCE_MS) {
        this.restartedAt = awake;
        this.forgetStream();
        finder.abandon(awake);
        return IDLE_MS;
      }
      this.giveUp(error.code === 'mismatch' ? 'mismatch' : 'connection-lost', error);
      return IDLE_MS;
    } finally {
      switchboard.release();
    }
  }

  /** Keeps what is new of a record. A source that took over from another repeats a little. */
  private take(record: MatchRecord, size: number): void {
    const { received } = this;
    const isFirst = this.finder.records++ === 0;
    if (record.type === 'start') {
      if (record.id === received?.id) {
        if (isFirst) return;
        // A source starts the same match again when its side of a split has given way.
        this.forgetStream();
      }
      this.received = { id: record.id, tick: 0, ended: false };
    } else {
      const end = record.type === 'ticks' ? record.end : record.tick;
      const skips = record.type === 'key' && record.state;
      if (!received || (record.tick > received.tick && !skips)) throw damaged('ticks are missing');
      if (received.ended || end < received.tick || (record.type === 'ticks' && end === received.tick)) return;
      if (record.type === 'ticks') this.waitingTicks += end - received.tick;
      received.tick = end;
      received.ended = record.type === 'end';
    }
    this.waiting.push({ record, size });
    this.waitingBytes += size;
    if (this.waitingBytes > MOST_WAITING_BYTES || this.waiting.length > MOST_WAITING_RECORDS) {
      // Hopelessly behind, as after a long freeze: begin again from a snapshot.
      this.forgetStream();
      throw damaged('too much is waiting');
    }
    this.audience.add(record, this.clock.awake);
  }

  private forgetStream(): void {
    this.waiting.length = this.waitingBytes = this.waitingTicks = 0;
    this.received = undefined;
  }

  private watch(elapsed: number): number {
    this.takeUpToTicks();
    const tickRate = this.playback?.opening.setup.tickRate ?? 60;
    const excess = this.waitingTicks / tickRate - this.buffer / 1000;
    const complete = this.received?.ended || this.finder.failure || this.received?.id !== this.playback?.opening.id;
    this.filling = !this.waitingTicks || (this.filling && excess < 0 && !complete);
    if (this.filling) {
      if (!this.outcome && this.tick) this.tally.second.stalledMs += elapsed;
      return IDLE_MS;
    }
    // Once the end is in hand there is nothing live to catch up with.
    this.hurries = !this.received?.ended && excess > (this.hurries ? 0 : HURRY_FROM);
    const { hurries } = this;
    const speed = hurries
      ? FASTEST
      : 1 + (complete ? 0 : Math.max(-GENTLE_STEERING, Math.min(GENTLE_STEERING, excess / 4)));
    this.progress += (elapsed * speed * tickRate) / 1000;
    while (this.progress >= 1 && this.waiting[0]?.record.type === 'ticks') {
      this.progress--;
      this.waitingTicks--;
      this.runTick(this.waiting[0].record, !hurries);
      this.takeUpToTicks();
    }
    if (!this.waitingTicks && !this.outcome) this.tally.second.stalls++;
    this.progress = Math.min(this.progress, 1);
    return Math.max(1, ((1 - this.progress) * 1000) / tickRate / speed);
  }

  /** Takes in all that comes before the next tick. */
  private takeUpToTicks(): void {
    for (let next = this.waiting[0]; next; next = this.waiting[0]) {
      const { record, size } = next;
      if (record.type === 'ticks' && record.end > this.tick) break;
      this.keepJournals();
      this.waiting.shift();
      this.waitingBytes -= size;
      if (record.type === 'start') {
        checkSameGame(this.game, record, 'The match');
        this.begin(record);
        this.events.emit('running', { tick: 0 });
      } else if (record.type === 'key') this.playback?.takeKey(record);
      else if (record.type === 'end') {
        this.playback?.checkEnd(record);
        this.finish(record.result);
        this.keepJournals();
      }
    }
  }

  private giveUp(reason: string, error: HitconfirmError | undefined): void {
    this.stop();
    if (error) this.events.emit('error', error);
    if (!this.outcome) this.finish({ winners: [], reason, frame: this.frame, majority: false });
  }

  private stop(): void {
    if (this.stopped) return;
    this.stopped = true;
    this.switchboard.stop();
    this.audience.close(this.clock.awake, true);
    this.finder.leave();
  }
}

function notAllowed(): HitconfirmError {
  return new HitconfirmError(
    'spectators-refused',
    'No player lets others watch. They need the match option spectators',
  );
}
