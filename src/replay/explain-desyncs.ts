import { isWhole } from '../base/error.js';
import { LiveMatch } from '../match/live-match.js';
import type { Match } from '../match/match.js';
import { invalid } from '../match/options.js';
import type { Parcel } from '../protocol/courier.js';
import type { Simulation } from '../rollback/simulation.js';
import { cannotSerialize } from '../rollback/state-store.js';
import type { PeerId } from '../transport/transport.js';
import { type Recording, recordReplay } from './recording.js';
import { type Difference, describeDifferences, diffStates } from './state-diff.js';

export interface DesyncReport {
  /** Such as `tick 1412: Fighter#3.health 88 here, 90 on player 2`. */
  readonly message: string;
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
const ANSWER_MS: number = 10_000;

interface Inquiry {
  /** Set once we have noticed the desync ourselves. */
  noticed?: { readonly tick: number; readonly at: number };
  theirs?: Parcel;
  theirState?: Uint8Array;
  /** The first tick before which the states differ. */
  first?: number;
  done?: boolean;
}

interface SharedExplainer {
  readonly entries: Set<{ readonly listener: (report: DesyncReport) => void }>;
  stop(): void;
}

/** A simulation has one archive, so all who listen to a match share one explainer. */
const explainers: WeakMap<object, SharedExplainer> = new WeakMap();

/**
 * Finds the tick and the fields behind each desync. All peers must call it. It keeps a snapshot of every recent
 * confirmed tick, since simulating again would not repeat the bug. Returns the function that stops it.
 */
export function explainDesyncs<Input, State>(
  match: Match<Input, State>,
  listener: (report: DesyncReport) => void,
): () => void {
  if (!(match instanceof LiveMatch)) throw invalid('explainDesyncs needs a match that is being played');
  if (match.game.save && !match.game.serialize) throw cannotSerialize();
  const shared = explainers.get(match) ?? share(match);
  // An entry of its own, so that one function may listen twice.
  const entry = { listener };
  shared.entries.add(entry);
  return (): void => {
    if (shared.entries.delete(entry) && !shared.entries.size) shared.stop();
  };
}

function share<Input, State>(match: LiveMatch<Input, State>): SharedExplainer {
  const entries: SharedExplainer['entries'] = new Set();
  const explainer = new Explainer<Input, State>(match, (report): void => {
    for (const { listener } of [...entries]) listener(report);
  });
  const { parcelListeners, simulationListeners } = match.succession;
  const stops = [match.on('desync', explainer.notice), match.on('updated', explainer.update)];
  parcelListeners.add(explainer.receive);
  simulationListeners.add(explainer.attach);
  explainer.attach(match.chronicle?.simulation);
  const stop = (): void => {
    explainers.delete(match);
    for (const stopListening of stops) stopListening();
    parcelListeners.delete(explainer.receive);
    simulationListeners.delete(explainer.attach);
    explainer.attach(undefined);
  };
  const shared = { entries, stop };
  explainers.set(match, shared);
  return shared;
}

export function engineName(): string {
  const { navigator, process } = globalThis as { navigator?: { userAgent?: string }; process?: { version?: string } };
  return process?.version ? `Node ${process.version}` : (navigator?.userAgent ?? 'unknown');
}

class Explainer<Input, State> {
  private readonly match: LiveMatch<Input, State>;
  private readonly listener: (report: DesyncReport) => void;
  /** By tick, oldest first. */
  private readonly history: Map<number, unknown> = new Map();
  private readonly inquiries: Map<PeerId, Inquiry> = new Map();
  private simulation: Simulation<Input, State> | undefined;
  private recording: Recording | undefined;

  constructor(match: LiveMatch<Input, State>, listener: (report: DesyncReport) => void) {
    this.match = match;
    this.listener = listener;
  }

  /** For each match, and each resumption of one. */
  readonly attach = (simulation?: Simulation<Input, State>): void => {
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
  };

  readonly notice = ({ peer, tick }: { peer: PeerId; tick: number }): void => {
    const { simulation, history } = this;
    if (!simulation) return;
    // The last two states have not left the simulation yet.
    if (simulation.over && !history.has(simulation.confirmed))
      history.set(simulation.confirmed, simulation.store.save());
    const ticks = [...history.keys(), simulation.confirmed - 1].filter((at) => this.snapshotAt(at) !== undefined);
    const checksums = ticks.map((at) => [at, simulation.store.checksum(this.snapshotAt(at))]);
    this.inquiryOf(peer).noticed = { tick, at: this.match.party.clock.awake };
    this.send(peer, { type: 'history', checksums, engine: engineName() });
  };

  readonly receive = (from: PeerId, parcel: Parcel): void => {
    if (!this.match.party.peerWithId(from) || parcel.id !== this.match.chronicle?.opening.id) return;
    if (parcel.type === 'history') this.inquiryOf(from).theirs = parcel;
    if (parcel.type === 'state' && parcel.state instanceof Uint8Array) this.inquiryOf(from).theirState = parcel.state;
  };

  readonly update = (): void => {
    const { store } = this.simulation ?? {};
    for (const [peer, inquiry] of this.inquiries) {
      if (!store || !inquiry.noticed || inquiry.done) continue;
      if (inquiry.first === undefined && inquiry.theirs) {
        inquiry.first = this.firstDifferent(inquiry.theirs.checksums);
        if (inquiry.first !== undefined)
          this.send(peer, { type: 'state', state: store.serialize(this.snapshotAt(inquiry.first)) });
        inquiry.theirs = { engine: inquiry.theirs.engine };
      }
      const answered = inquiry.first !== undefined && inquiry.theirState;
      if (answered || this.match.party.clock.awake - inquiry.noticed.at > ANSWER_MS) this.report(peer, inquiry);
    }
  };

  private readonly keep = (tick: number, snapshot: unknown): unknown => {
    const { history } = this;
    const size = (this.match.chronicle?.opening.checksumInterval ?? 0) + SPARE_TICKS;
    history.set(tick, snapshot);
    // Evidence is not thrown away while an inquiry needs it, and the newest that was offered is not archived yet.
    const open = this.inquiries.size > 0 && [...this.inquiries.values()].some(({ done }) => !done);
    if (history.size <= Math.min(size, LONGEST_HISTORY) + (open ? 1 : 0)) return undefined;
    const leaving = open ? tick : (history.keys().next().value as number);
    const spare = history.get(leaving);
    history.delete(leaving);
    return spare;
  };

  private snapshotAt(tick: number): unknown {
    return this.history.get(tick) ?? this.simulation?.unarchived(tick);
  }

  private firstDifferent(checksums: unknown): number | undefined {
    const differs = (entry: unknown): boolean => {
      const snapshot = Array.isArray(entry) && isWhole(entry[0], 0, 2 ** 31) ? this.snapshotAt(entry[0]) : undefined;
      return snapshot !== undefined && this.simulation?.store.checksum(snapshot) !== (entry as number[])[1];
    };
    const ticks = Array.isArray(checksums)
      ? checksums
          .slice(0, LONGEST_HISTORY + 2)
          .filter(differs)
          .map(([tick]) => tick)
      : [];
    return ticks.length ? Math.min(...ticks) : undefined;
  }

  private report(peer: PeerId, inquiry: Inquiry): void {
    const { first, theirState, theirs, noticed } = inquiry;
    const differences = first !== undefined && theirState ? this.compare(first, theirState) : undefined;
    const tick = first === undefined ? (noticed?.tick ?? 0) : first - 1;
    const who = `player ${this.match.players.find((player) => player.peer === peer)?.index}`;
    const what = differences
      ? describeDifferences(differences, 'here', `on ${who}`)
      : `the state differs from that of ${who}, who did not hand it over`;
    inquiry.done = true;
    inquiry.theirState = undefined;
    this.listener({
      message: `${tick < 0 ? 'after init' : `tick ${tick}`}: ${what}`,
      peer,
      tick,
      differences: differences ?? [],
      engines: {
        ours: engineName(),
        theirs: typeof theirs?.engine === 'string' ? theirs.engine.slice(0, 300) : undefined,
      },
      replay: (this.recording as Recording).bytes(),
    });
  }

  private compare(tick: number, bytes: Uint8Array): Difference[] | undefined {
    const { store } = this.simulation as Simulation<Input, State>;
    try {
      const theirs = store.deserialize(bytes);
      const found = diffStates(store.inspect(this.snapshotAt(tick)), store.inspect(theirs));
      store.release(theirs);
      return found;
    } catch {
      return undefined;
    }
  }

  private inquiryOf(peer: PeerId): Inquiry {
    return this.inquiries.get(peer) ?? (this.inquiries.set(peer, {}).get(peer) as Inquiry);
  }

  private send(peer: PeerId, parcel: Parcel): void {
    this.match.succession.switchboard.courier.send(peer, { ...parcel, id: this.match.chronicle?.opening.id });
  }
}
