import type { BulkChannel, Transfer } from '../protocol/bulk-channel.js';
import type { BulkMessage } from '../protocol/bulk-messages.js';
import { type EntryOf, MAX_PROGRESS_STEPS } from '../protocol/control.js';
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
import { StateDownload } from './state-download.js';

const PROGRESS_EVERY_MS: number = 500;

/** Where a simulation goes on from. Without `state`, from its own. */
export interface Resumption<Input, State> {
  readonly simulation: Simulation<Input, State>;
  readonly moment: Moment<Input>;
  readonly state: Uint8Array | undefined;
}

/**
 * The time between two sessions' play. Whoever lacks the state to go on from fetches it, and whoever has it hands it
 * out. Each peer says that it is ready once it has the state, and is waited for as long as the transfers move.
 */
export class Halt<Input, State> implements Stall {
  readonly handover: Handover<Input>;
  readonly #game: Game<Input, State>;
  readonly #session: Session;
  readonly #bulk: BulkChannel;
  /** This peer's simulation of the match, if it has one. */
  readonly #own: Simulation<Input, State> | undefined;
  readonly #download: StateDownload;
  readonly #askers: Set<Peer> = new Set();
  /** By peer, this one included. */
  readonly #progress: Map<number, EntryOf<'progress'>> = new Map();
  #movedAt: number;
  #reportedAt: number = Number.NEGATIVE_INFINITY;
  #steps: number = 0;
  #ready: number = 0;
  #resumption: Resumption<Input, State> | undefined;
  /** The key record with the state, or why there is none to give. */
  #key: Uint8Array | string | undefined;
  #arrived: Uint8Array | string | undefined;

  constructor(
    game: Game<Input, State>,
    session: Session,
    bulk: BulkChannel,
    handover: Handover<Input>,
    own: Simulation<Input, State> | undefined,
  ) {
    this.handover = handover;
    this.#game = game;
    this.#session = session;
    this.#bulk = bulk;
    this.#own = own;
    this.#download = new StateDownload(session, bulk);
    this.#movedAt = session.roster.bornAt;
  }

  get resumption(): Resumption<Input, State> | undefined {
    return this.#resumption;
  }

  /** Of all who need the state, together, including those who must wait for their turn. */
  get transfer(): Transfer | undefined {
    const { roster, start } = this.#session;
    const { source, stayed } = this.handover;
    const size = Math.max(0, ...[...this.#progress.values()].map(({ total }) => total));
    const served = start.ready | (this.#resumption ? 1 << roster.context.self : 0);
    const needy = indicesIn(roster.agreement.members & ~(source === undefined ? stayed : 1 << source));
    const receivedBy = (peer: number): number =>
      (served >> peer) & 1 ? size : (this.#progress.get(peer)?.received ?? 0);
    const received = needy.reduce((bytes, peer) => bytes + receivedBy(peer), 0);
    return size && needy.length ? { received, total: size * needy.length } : undefined;
  }

  get blockers(): number {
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
    if (message.type === 'key' || message.type === 'no-key')
      this.#arrived ??= 'key' in message ? message.key : message.why;
  }

  noteProgress(peer: number, progress: EntryOf<'progress'>): void {
    if (progress.steps <= (this.#progress.get(peer)?.steps ?? 0)) return;
    this.#progress.set(peer, progress);
    this.#movedAt = this.#session.roster.context.clock.awake;
  }

  /** For a peer that is coming back and cannot: `lost` if nobody has the state any more, or else the reason. */
  update(): 'lost' | Error | undefined {
    const { roster, start } = this.#session;
    if (start.ready & ~this.#ready) this.#movedAt = roster.context.clock.awake;
    this.#ready = start.ready;
    const failure = this.#resumption ? undefined : this.#fetch();
    const { moment } = this.handover;
    // One who stayed has a state of its own. If that differs from the others', the next checksum says so.
    if (failure && (!moment || !this.#own)) return failure;
    if (failure && moment && this.#own) this.#resumption = { simulation: this.#own, moment, state: undefined };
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
    if (typeof arrived === 'string') return new Error(arrived);
    if (arrived) return this.#load(arrived);
    if (!this.#providers) return 'lost';
    const transfer = this.#download.update(this.#providers);
    if (transfer) this.#report(transfer);
    return undefined;
  }

  #report(transfer: Transfer): void {
    const { self, clock } = this.#session.roster.context;
    if (clock.awake - this.#reportedAt < PROGRESS_EVERY_MS || this.#steps === MAX_PROGRESS_STEPS) return;
    const progress = { type: 'progress', steps: ++this.#steps, ...transfer } as const;
    this.#reportedAt = clock.awake;
    this.noteProgress(self, progress);
    this.#session.log.publish(progress);
  }

  /** The state is tried now, while a bad one can still be refused without harm to the match. */
  #load(bytes: Uint8Array): Error | undefined {
    const { info, moment: own } = this.handover;
    const simulation = this.#own ?? new Simulation(this.#game, info, this.#session.roster.context.config);
    try {
      const key = decodeRecord(bytes);
      if (key.type !== 'key' || !key.state || (own && key.tick !== own.tick)) throw damaged('it is not the state');
      simulation.store.release(simulation.store.deserialize(key.state));
      this.#resumption = { simulation, moment: momentOf(this.#game, key, info.peerOf.length), state: key.state };
      this.#key = bytes;
      return undefined;
    } catch (error) {
      if (simulation !== this.#own) simulation.dispose();
      return error instanceof Error ? error : new Error(`${error}`);
    }
  }

  #serve(resumption: Resumption<Input, State>): void {
    const { roster } = this.#session;
    const { lineage } = this.handover;
    for (const asker of this.#askers) {
      if (!roster.isMember(asker)) continue;
      this.#key ??= this.#serialize(resumption);
      const key = this.#key;
      this.#bulk.cancel(asker.id);
      this.#bulk.send(
        asker.id,
        typeof key === 'string' ? { type: 'no-key', lineage, why: key } : { type: 'key', lineage, key },
      );
    }
    this.#askers.clear();
  }

  #serialize({ simulation, moment }: Resumption<Input, State>): Uint8Array | string {
    try {
      return encodeRecord({ ...keyOf(this.#game, simulation), flow: moment.flow });
    } catch (error) {
      if (!cannotTravel(error)) throw error;
      this.#session.roster.context.events.emit('error', error);
      return error.message.slice(0, 200);
    }
  }
}
