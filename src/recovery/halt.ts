import { HitconfirmError } from '../base/error.js';
import type { Transfer } from '../protocol/bulk-channel.js';
import type { BulkMessage, BulkMessageOf } from '../protocol/bulk-messages.js';
import { type EntryOf, MAX_PROGRESS_STEPS } from '../protocol/control.js';
import { DIVERGES, historyOf, outOfReach } from '../record/history.js';
import { Divergence } from '../record/playback.js';
import { keyOf } from '../record/record-writer.js';
import { damaged, decodeRecord, encodeRecord, momentOf } from '../record/records.js';
import { indicesIn, playersOf, withPlayersBack } from '../rollback/flow.js';
import type { Game } from '../rollback/game.js';
import { type Moment, Simulation } from '../rollback/simulation.js';
import { cannotTravel } from '../rollback/state-limits.js';
import type { Stall } from '../session/drop-detection.js';
import type { Peer } from '../session/peer.js';
import type { Session } from '../session/session.js';
import type { Start } from '../session/start-agreement.js';
import type { Handover } from './handover.js';
import { Rebuild } from './rebuild.js';
import { StateDownload } from './state-download.js';

const PROGRESS_EVERY_MS: number = 500;
/** A rebuild is waited for while it takes at most this many times as long as its ticks took to play. */
const SLOWEST_REBUILD: number = 4;

type Answer = BulkMessageOf<'key' | 'no-key'>;

/** Where a simulation goes on from. Without `state`, from its own. */
export interface Resumption<Input, State> {
  readonly simulation: Simulation<Input, State>;
  readonly moment: Moment<Input>;
  readonly state: Uint8Array | undefined;
}

/**
 * The time between two sessions' play. Whoever lacks the state to go on from fetches it, or the inputs that lead to
 * it, and whoever has it hands it out. Each peer says when it is ready, and is waited for as long as it makes progress.
 */
export class Halt<Input, State> implements Stall {
  readonly handover: Handover<Input>;
  readonly #game: Game<Input, State>;
  readonly #session: Session;
  /** This peer's simulation of the match, if it has one. */
  readonly #own: Simulation<Input, State> | undefined;
  readonly #download: StateDownload;
  readonly #askers: Set<Peer> = new Set();
  /** By peer, this one included. */
  readonly #progress: Map<number, EntryOf<'progress'>> = new Map();
  readonly #rebuildsSince: Map<number, number> = new Map();
  #movedAt: number;
  #reportedAt: number = Number.NEGATIVE_INFINITY;
  #steps: number = 0;
  #ready: number = 0;
  #resumption: Resumption<Input, State> | undefined;
  /** What this peer hands out. */
  #answer: Answer | undefined;
  #arrived: Answer | undefined;
  #rebuilding: { readonly rebuild: Rebuild<Input, State>; readonly moment: Moment<Input> } | undefined;

  constructor(
    game: Game<Input, State>,
    session: Session,
    handover: Handover<Input>,
    own: Simulation<Input, State> | undefined,
  ) {
    this.handover = handover;
    this.#game = game;
    this.#session = session;
    this.#own = own;
    this.#download = new StateDownload(session);
    this.#movedAt = session.roster.bornAt;
  }

  get resumption(): Resumption<Input, State> | undefined {
    return this.#resumption;
  }

  /** Whether this peer was playing the match before the halt. */
  get isContinuing(): boolean {
    return this.#own !== undefined;
  }

  get isRebuilding(): boolean {
    return this.#rebuilding !== undefined;
  }

  /** Of all who need the state, together, including those who must wait for their turn. */
  get transfer(): Transfer | undefined {
    if (this.#rebuilding) return this.#rebuilding.rebuild.progress;
    const { roster, start } = this.#session;
    const { source, stayed } = this.handover;
    const reports = new Map(this.#progress);
    const unit = [...reports.values()].find((progress) => progress.unit)?.unit;
    for (const [peer, progress] of reports) if (progress.unit !== unit) reports.delete(peer);
    const size = Math.max(0, ...[...reports.values()].map(({ total }) => total));
    const served = start.ready | (this.#resumption ? 1 << roster.context.self : 0);
    const needy = indicesIn(roster.agreement.members & ~(source === undefined ? stayed : 1 << source));
    const receivedBy = (peer: number): number =>
      (served >> peer) & 1 ? size : Math.min(size, reports.get(peer)?.received ?? 0);
    const received = needy.reduce((bytes, peer) => bytes + receivedBy(peer), 0);
    return size && needy.length ? { received, total: size * needy.length, ...(unit && { unit }) } : undefined;
  }

  get blockers(): number {
    if (this.#rebuilding) return 0;
    return this.#resumption ? this.#session.start.waitingFor : this.#providers;
  }

  /** A peer that has yet to say hello has a time of its own for that. */
  get blockedSince(): number {
    const { roster } = this.#session;
    return Math.max(
      this.#movedAt,
      ...roster.members.map((peer) => roster.greetedAt(peer) ?? roster.context.clock.awake),
    );
  }

  receive(from: Peer, message: BulkMessage): void {
    if (!('lineage' in message) || message.lineage !== this.handover.lineage) return;
    if (message.type === 'fetch') this.#askers.add(from);
    else if (!this.#download.isFrom(from)) return;
    if (message.type === 'key' || message.type === 'no-key') this.#arrived ??= message;
  }

  noteProgress(peer: number, progress: EntryOf<'progress'>): void {
    if (progress.steps <= (this.#progress.get(peer)?.steps ?? 0)) return;
    this.#progress.set(peer, progress);
    const { context, bornAt } = this.#session.roster;
    const { info, moment } = this.handover;
    const { awake } = context.clock;
    if (progress.unit && !this.#rebuildsSince.has(peer)) this.#rebuildsSince.set(peer, awake);
    // Progress is only a peer's word, so it buys a limited time.
    const playedMs = (Math.min(progress.received, moment?.tick ?? Infinity) * 1000) / info.setup.tickRate;
    const earned = (this.#rebuildsSince.get(peer) ?? Infinity) + SLOWEST_REBUILD * playedMs;
    const latest = bornAt + MAX_PROGRESS_STEPS * PROGRESS_EVERY_MS;
    this.#movedAt = Math.max(this.#movedAt, Math.min(awake, earned, latest));
  }

  /** For a peer that is coming back and cannot: `lost` if nobody has the state any more, or else the reason. */
  update(): 'lost' | Error | undefined {
    const { roster, start } = this.#session;
    if (start.ready & ~this.#ready) this.#movedAt = roster.context.clock.awake;
    this.#ready = start.ready;
    const failure = this.#resumption ? undefined : this.#fetch();
    const { info, moment, source } = this.handover;
    // A page that has reloaded ends with an error of its own, but one that has a match goes back to it.
    if (this.#own && cannotTravel(failure)) roster.context.events.emit('error', failure);
    // One who stayed has a state of its own. If that differs from the others', the next checksum says so.
    if (failure && (!moment || !this.#own)) return failure;
    if (failure && moment && this.#own) {
      this.#resumption = { simulation: this.#own, moment, state: undefined };
      const isSuspect = source !== undefined && roster.context.tally.total.desyncs > 0;
      if (isSuspect) historyOf(this.#game, { info, simulation: this.#own }).doubt();
    }
    if (this.#resumption) this.#serve(this.#resumption);
    return undefined;
  }

  /** The moment to go on from, with the players of all who are ready back in it. */
  momentFor({ readies }: Start, { moment }: Resumption<Input, State>): Moment<Input> {
    const { peerOf } = this.handover.info;
    const ready = readies.reduce((mask, { peer }) => mask | (1 << peer), 0);
    return { ...moment, flow: withPlayersBack(moment.flow, playersOf(ready, peerOf), peerOf) };
  }

  /** For a halt that is given up. */
  dispose(): void {
    this.#rebuilding?.rebuild.simulation.dispose();
    this.#rebuilding = undefined;
    if (this.#resumption?.simulation !== this.#own) this.#resumption?.simulation.dispose();
  }

  /** Those who have the state or will get it, without waiting for us in turn. */
  get #providers(): number {
    const { roster, start } = this.#session;
    const { moment, source, stayed } = this.handover;
    if (moment && (source ?? roster.context.self) === roster.context.self) return 0;
    return roster.agreement.members & (start.ready | (source === undefined ? stayed : 1 << source));
  }

  #fetch(): 'lost' | Error | undefined {
    const arrived = this.#arrived;
    if (arrived?.type === 'no-key') return new HitconfirmError('invalid-state', arrived.why);
    if (arrived) return this.#load(arrived);
    if (!this.#providers) return 'lost';
    const transfer = this.#download.update(this.#providers);
    if (transfer) this.#report(transfer);
    return undefined;
  }

  #report(transfer: Transfer): void {
    const { self, clock } = this.#session.roster.context;
    if (clock.awake - this.#reportedAt < PROGRESS_EVERY_MS || this.#steps === MAX_PROGRESS_STEPS) return;
    const progress = { type: 'progress', steps: ++this.#steps, ...transfer, unit: transfer.unit } as const;
    this.#reportedAt = clock.awake;
    this.noteProgress(self, progress);
    this.#session.log.publish(progress);
  }

  /** The state is tried now, while a bad one can still be refused without harm to the match. */
  #load(arrived: BulkMessageOf<'key'>): Error | undefined {
    try {
      if (!this.#rebuilding) this.#open(arrived);
      if (this.#rebuilding) this.#rebuild(this.#rebuilding.rebuild, this.#rebuilding.moment);
      if (this.#resumption) this.#answer = arrived;
      return undefined;
    } catch (error) {
      this.dispose();
      this.#resumption = undefined;
      if (error instanceof Divergence)
        return new HitconfirmError('invalid-state', outOfReach(arrived.obstacle ?? '', DIVERGES));
      return new Error(error instanceof Error ? error.message : `${error}`);
    }
  }

  #open({ key: bytes, history }: BulkMessageOf<'key'>): void {
    const { info, moment: own } = this.handover;
    const { terms } = this.#session.roster.context;
    const key = decodeRecord(bytes);
    if (key.type !== 'key' || (own && key.tick !== own.tick)) throw damaged('it is not the state');
    const moment = momentOf(this.#game, key, info.peerOf.length);
    if (!key.state) {
      this.#rebuilding = { rebuild: new Rebuild(this.#game, info, terms, history, key.tick), moment };
      return;
    }
    const simulation = this.#own ?? new Simulation(this.#game, info, terms);
    this.#resumption = { simulation, moment, state: key.state };
    simulation.store.release(simulation.store.deserialize(key.state));
  }

  #rebuild(rebuild: Rebuild<Input, State>, moment: Moment<Input>): void {
    const hasArrived = rebuild.update(this.#session.roster.context.clock.now);
    this.#report(rebuild.progress);
    if (!hasArrived) return;
    this.#rebuilding = undefined;
    this.#resumption = { simulation: rebuild.simulation, moment, state: undefined };
  }

  #serve(resumption: Resumption<Input, State>): void {
    const { roster } = this.#session;
    for (const asker of this.#askers) {
      if (!roster.isMember(asker)) continue;
      this.#answer ??= this.#answerFrom(resumption);
      roster.context.bulk.cancel(asker.id);
      roster.context.bulk.send(asker.id, this.#answer);
    }
    this.#askers.clear();
  }

  #answerFrom({ simulation, moment }: Resumption<Input, State>): Answer {
    const { info, lineage, source } = this.handover;
    const route = historyOf(this.#game, { info, simulation }).route(source === undefined ? 'return' : 'resync');
    if (route instanceof HitconfirmError) return { type: 'no-key', lineage, why: route.message };
    const { records, state, obstacle } = route;
    const key = encodeRecord({ ...keyOf(this.#game, simulation, state), flow: moment.flow });
    return { type: 'key', lineage, key, history: state ? [] : [...records], obstacle };
  }
}
