import { checkFunction, invalid } from '../base/error.js';
import { callEach, onlooker } from '../context/events.js';
import { BaseMatch, type MatchObserver } from '../match/base-match.js';
import { LiveMatch } from '../match/live-match.js';
import type { Match } from '../match/match.js';
import type { BulkMessage, BulkMessageOf } from '../protocol/bulk-messages.js';
import { type Recording, recordReplay } from '../replay/recording.js';
import { PlainKeeper } from '../rollback/plain/keeper.js';
import type { Simulation } from '../rollback/simulation.js';
import { HISTORY_BYTES, sizeOf } from '../rollback/snapshot-size.js';
import { type Difference, describeDifferences, diffStates } from '../rollback/state-diff.js';
import { cannotTravel, checkStateSize, MAX_STATE_BYTES } from '../rollback/state-limits.js';
import { cannotSerialize } from '../rollback/state-store.js';
import type { PeerId } from '../transport/transport.js';

export interface DesyncReport {
  /** Such as `tick 1412: Fighter#3.health 88 here, 90 on player 2`. */
  readonly message: string;
  /** The peer whose state differs from ours. */
  readonly peer: PeerId;
  /** The first tick after which the states differ, or -1 if `init` did. If the peer did not answer, a later one. */
  readonly tick: number;
  /** The first twenty. */
  readonly differences: readonly Difference[];
  /** The browser or Node version on each side. Theirs is their own word. */
  readonly engines: { readonly ours: string; readonly theirs: string | undefined };
  /** This peer's replay so far. */
  readonly replay: Uint8Array<ArrayBuffer>;
}

/** Beyond the checksum interval, for the time that a checksum takes to arrive. */
const SPARE_TICKS: number = 120;
const LONGEST_HISTORY: number = 1200;
const MEASURE_EVERY_TICKS: number = 120;
const ANSWER_MS: number = 10_000;

interface Inquiry {
  /** Set once we have noticed the desync ourselves. */
  noticed?: { readonly tick: number };
  /** When the peer's answer last moved, and how many bytes of it had come. */
  movedAt: number;
  arrived?: number;
  theirChecksums?: BulkMessageOf<'history'>['checksums'];
  theirEngine?: string;
  theirState?: BulkMessageOf<'state'>;
  /** The first tick before which the states differ. */
  first?: number;
  /** Whether no earlier state was left to compare. */
  mayBeEarlier?: boolean;
  done?: boolean;
}

/** A simulation has one archive, so all who listen to a match share one explainer. */
const explainers: WeakMap<object, Explainer<unknown, unknown>> = new WeakMap();

/**
 * Finds the tick and the fields behind each desync. All peers must call it. It keeps a snapshot of every recent
 * confirmed tick, since simulating again would not repeat the bug. Returns the function that stops it.
 */
export function explainDesyncs<Input, State>(
  match: Match<Input, State>,
  listener: (report: DesyncReport) => void,
): () => void {
  // The server corrects a ranked match, and its report has the replay.
  if (match instanceof BaseMatch && 'verdict' in match) return (): void => {};
  if (!(match instanceof LiveMatch)) throw invalid('explainDesyncs needs a match that is being played');
  if (match.game.save && !match.game.serialize) throw cannotSerialize();
  checkFunction('The listener of explainDesyncs', listener);
  const explainer = explainers.get(match) ?? new Explainer(match);
  explainers.set(match, explainer);
  return explainer.listen(listener);
}

export function engineName(): string {
  const { navigator, process } = globalThis as { navigator?: { userAgent?: string }; process?: { version?: string } };
  return process?.version ? `Node ${process.version}` : (navigator?.userAgent ?? 'unknown');
}

/** Keeps the recent states of a match, and compares them with a peer's after a desync. */
class Explainer<Input, State> implements MatchObserver {
  private readonly match: LiveMatch<Input, State>;
  /** Each in an entry of its own, so that one function may listen twice. */
  private readonly listeners: Set<{ readonly listener: (report: DesyncReport) => void }> = new Set();
  private readonly stops: (() => void)[];
  /** By tick, oldest first. */
  private readonly history: Map<number, unknown> = new Map();
  private readonly inquiries: Map<PeerId, Inquiry> = new Map();
  private simulation: Simulation<Input, State> | undefined;
  private recording: Recording | undefined;
  /** How many snapshots fit into the limit on memory. */
  private fitting: number = LONGEST_HISTORY;

  constructor(match: LiveMatch<Input, State>) {
    this.match = match;
    this.began();
    this.stops = [match.on('desync', onlooker(this.notice)), match.observe(this)];
    match.lifecycle.transitions.desyncs.isExplaining = this.isExplaining;
  }

  listen(listener: (report: DesyncReport) => void): () => void {
    const entry = { listener };
    this.listeners.add(entry);
    return (): void => {
      if (this.listeners.delete(entry) && !this.listeners.size) this.close();
    };
  }

  began(): void {
    // A rematch has not waited for the peer's answer.
    for (const [peer, inquiry] of this.simulation === this.match.played?.simulation ? [] : this.inquiries) {
      if (inquiry.noticed && !inquiry.done) this.report(peer, Object.assign(inquiry, { theirState: undefined }));
    }
    this.attach(this.match.played?.simulation);
  }

  close(): void {
    explainers.delete(this.match);
    for (const stop of this.stops) stop();
    this.attach(undefined);
  }

  message(from: PeerId, message: BulkMessage): void {
    if (message.type !== 'history' && message.type !== 'state') return;
    if (!this.match.context.peerWithId(from) || message.id !== this.match.played?.info.id) return;
    const inquiry = this.inquiryOf(from);
    if (message.type === 'state') inquiry.theirState = message;
    else Object.assign(inquiry, { theirChecksums: message.checksums, theirEngine: message.engine.slice(0, 300) });
  }

  update(): void {
    for (const [peer, inquiry] of this.inquiries) {
      // Only the peer has seen a desync, or says so. Snapshots must not stand still for it.
      if (!inquiry.noticed && this.match.clock.awake - inquiry.movedAt > ANSWER_MS) inquiry.done = true;
      if (!inquiry.noticed || inquiry.done) continue;
      if (inquiry.first === undefined && inquiry.theirChecksums) {
        inquiry.first = this.firstDifferent(inquiry.theirChecksums);
        const before = (inquiry.first ?? 0) - 1;
        const wasCompared = inquiry.theirChecksums.some(([tick]) => tick === before) && this.history.has(before);
        inquiry.mayBeEarlier = before >= 0 && !wasCompared;
        inquiry.theirChecksums = undefined;
        if (inquiry.first !== undefined) this.sendState(peer, inquiry.first);
      }
      const answered = inquiry.first !== undefined && inquiry.theirState;
      // A large state takes its time.
      const arrived = this.match.context.bulk.transferFrom(peer)?.received;
      if (arrived !== inquiry.arrived) inquiry.movedAt = this.match.clock.awake;
      inquiry.arrived = arrived;
      if (answered || this.match.clock.awake - inquiry.movedAt > ANSWER_MS) this.report(peer, inquiry);
    }
  }

  private attach(simulation: Simulation<Input, State> | undefined): void {
    const old = this.simulation;
    if (old) {
      old.archive = undefined;
      for (const snapshot of this.history.values()) old.store.release(snapshot);
    }
    this.history.clear();
    this.inquiries.clear();
    this.simulation = simulation;
    if (simulation !== old) {
      this.recording?.stop();
      this.recording = simulation && recordReplay(this.match);
    }
    if (simulation) simulation.archive = this.keep;
  }

  private readonly notice = ({ peer, tick }: { peer: PeerId; tick: number }): void => {
    const { simulation, history } = this;
    if (!simulation) return;
    // The last two states have not left the simulation yet.
    if (simulation.over && !history.has(simulation.confirmed))
      history.set(simulation.confirmed, simulation.store.save());
    const ticks = [...history.keys(), simulation.confirmed - 1].filter((at) => this.snapshotAt(at) !== undefined);
    const checksums = ticks.map((at): [number, number] => [at, simulation.store.checksum(this.snapshotAt(at))]);
    Object.assign(this.inquiryOf(peer), { noticed: { tick }, done: false, movedAt: this.match.clock.awake });
    this.match.context.bulk.send(peer, { type: 'history', id: this.id, checksums, engine: engineName() });
  };

  /** A desync counts from before its event is delivered. */
  private readonly isExplaining = (): boolean => {
    const peers = this.simulation ? [...(this.match.played?.packet.desyncs.keys() ?? [])] : [];
    return peers.some((peer) => !this.inquiries.get(this.match.context.ids[peer])?.done);
  };

  private get id(): number {
    return this.match.played?.info.id ?? 0;
  }

  /** A state that cannot travel can still be shown. If not even that fits, the reports have the tick, and no fields. */
  private sendState(peer: PeerId, tick: number): void {
    const { store } = this.simulation as Simulation<Input, State>;
    const snapshot = this.snapshotAt(tick);
    const plain = new PlainKeeper();
    for (const inspected of [false, true]) {
      try {
        const state = inspected ? plain.serialize(plain.save(store.inspect(snapshot))) : store.serialize(snapshot);
        checkStateSize(state.length, MAX_STATE_BYTES, 'bytes');
        this.match.context.bulk.send(peer, { type: 'state', id: this.id, state, inspected });
        return;
      } catch (error) {
        if (!cannotTravel(error)) throw error;
      }
    }
  }

  private readonly keep = (tick: number, snapshot: unknown): void => {
    const { history } = this;
    const size = (this.match.played?.info.checksumInterval ?? 0) + SPARE_TICKS;
    if (!history.size || tick % MEASURE_EVERY_TICKS === 0) this.fitting = Math.ceil(HISTORY_BYTES / sizeOf(snapshot));
    history.set(tick, snapshot);
    const limit = Math.min(size, LONGEST_HISTORY, this.fitting);
    // Evidence is not thrown away while an inquiry needs it, and the newest that was offered is not archived yet.
    const open = this.inquiries.size > 0 && [...this.inquiries.values()].some(({ done }) => !done);
    while (history.size > limit + (open ? 1 : 0) && (!open || history.has(tick))) {
      const leaving = open ? tick : (history.keys().next().value as number);
      this.simulation?.store.release(history.get(leaving));
      history.delete(leaving);
    }
  };

  private snapshotAt(tick: number): unknown {
    return this.history.get(tick) ?? this.simulation?.unarchived(tick);
  }

  private firstDifferent(checksums: BulkMessageOf<'history'>['checksums']): number | undefined {
    const differing = checksums.filter(([tick, checksum]) => {
      const snapshot = this.snapshotAt(tick);
      return snapshot !== undefined && this.simulation?.store.checksum(snapshot) !== checksum;
    });
    return differing.length ? Math.min(...differing.map(([tick]) => tick)) : undefined;
  }

  private report(peer: PeerId, inquiry: Inquiry): void {
    const { first, theirState, theirEngine, noticed } = inquiry;
    const differences = first !== undefined && theirState ? this.compare(first, theirState) : undefined;
    const tick = first === undefined ? (noticed?.tick ?? 0) : first - 1;
    const who = `player ${this.match.players.find((player) => player.peer === peer)?.index}`;
    const what = differences
      ? describeDifferences(differences, 'here', `on ${who}`)
      : `the state differs from that of ${who}, who did not hand it over`;
    inquiry.done = true;
    inquiry.theirState = undefined;
    const report: DesyncReport = {
      message: `${tick < 0 ? 'after init' : `tick ${tick}${inquiry.mayBeEarlier ? ' or earlier' : ''}`}: ${what}`,
      peer,
      tick,
      differences: differences ?? [],
      engines: { ours: engineName(), theirs: theirEngine },
      replay: (this.recording as Recording).bytes(),
    };
    this.match.events.later(() => callEach([...this.listeners], ({ listener }) => listener(report)));
  }

  private compare(tick: number, { state, inspected }: BulkMessageOf<'state'>): Difference[] | undefined {
    const { store } = this.simulation as Simulation<Input, State>;
    try {
      const ours = store.inspect(this.snapshotAt(tick));
      const plain = new PlainKeeper();
      if (inspected) return diffStates(ours, plain.inspect(plain.deserialize(state)));
      const theirs = store.deserialize(state);
      const found = diffStates(ours, store.inspect(theirs));
      store.release(theirs);
      return found;
    } catch {
      return undefined;
    }
  }

  private inquiryOf(peer: PeerId): Inquiry {
    if (!this.inquiries.has(peer)) this.inquiries.set(peer, { movedAt: this.match.clock.awake });
    return this.inquiries.get(peer) as Inquiry;
  }
}
