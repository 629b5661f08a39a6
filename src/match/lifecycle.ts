import type { HitconfirmError } from '../base/error.js';
import { amended, type RematchOptions } from '../context/options.js';
import type { BulkMessage } from '../protocol/bulk-messages.js';
import type { EntryOf } from '../protocol/control.js';
import type { PlayedMatch } from '../record/record-writer.js';
import type { MatchResult } from '../rollback/game.js';
import type { MatchContext } from '../session/match-context.js';
import type { Peer } from '../session/peer.js';
import { firstLineup } from '../session/roster.js';
import { Session, type SessionListener } from '../session/session.js';
import type { Start } from '../session/start-agreement.js';
import { type BaseMatch, noWinner } from './base-match.js';
import { Channels } from './channels.js';
import { reportStatus } from './flow-events.js';
import type { LocalPlayers } from './local-players.js';
import type { InputSources } from './match.js';
import type { Phase } from './phase.js';
import type { TickLoop } from './tick-loop.js';
import { Transitions } from './transitions.js';

/** Owns the phase of a match of players. `#enter` is the only way to change it. */
export class Lifecycle<Input, State> implements SessionListener {
  readonly channels: Channels;
  readonly transitions: Transitions<Input, State>;
  readonly #match: BaseMatch<Input, State>;
  readonly #context: MatchContext;
  #phase: Phase<Input, State>;
  /** Whether the next call of `ready` is for the first start. Any other is for a hold. */
  #holdsStart: boolean;
  /** Whether `ready` was called for a hold of a match that has not begun here. */
  #readyEarly: boolean = false;

  /** An offline match begins at once, so that its state can be drawn. It may begin from one that is `takenOver`. */
  constructor(match: BaseMatch<Input, State>, context: MatchContext, takenOver?: PlayedMatch<Input, State>) {
    const { ready, rejoin } = context.terms.options;
    this.#match = match;
    this.#context = context;
    this.#holdsStart = ready === false;
    this.channels = new Channels(context, () => this.#phase.session);
    this.transitions = new Transitions(match, context, this);
    const session = new Session(match.game, context, firstLineup(context.ids.length), this);
    this.#phase = { name: rejoin ? 'returning' : 'starting', session };
    if (rejoin) return;
    if (!this.#holdsStart) session.start.agree();
    if (!context.peers.length) this.#enter(this.transitions.start(this.#phase, takenOver));
    if (this.#phase.name === 'starting') context.events.emit('waiting', { tick: 0 });
  }

  get phase(): Phase<Input, State> {
    return this.#phase;
  }

  /** One update. It may pass through several phases, so that a match that can begin plays its first tick at once. */
  update(sources: InputSources<Input> | undefined, locked: boolean): void {
    const { transitions, phase } = this;
    if (phase.name === 'failed') return;
    if (phase.loop?.over && phase.session.dispute.holdsUpMajority(phase.loop)) {
      this.#enter(transitions.giveWay(phase, phase.loop));
      return;
    }
    const prepared = this.#enter(transitions.prepare(phase));
    const played = this.#enter(transitions.play(prepared, sources, locked));
    this.#enter(transitions.askForSeat(played));
  }

  ready(): void {
    const { name, session, loop, running, halt, result } = this.#phase;
    if (loop && (running || halt)) loop.localPlayers.ready();
    else if (!this.#holdsStart && !result) this.#readyEarly = true;
    this.#holdsStart = false;
    if (name === 'starting') session.start.agree();
  }

  /** The game's own choices. Whatever the peers must share, they learn from this peer's next word that it is ready. */
  choose(changes: RematchOptions): void {
    this.#context.terms = amended(this.#context.terms, changes);
  }

  rematch(result: MatchResult, changes: RematchOptions): void {
    const { session, loop } = this.#phase;
    const names = Object.keys(changes) as (keyof RematchOptions)[];
    const options = Object.fromEntries(names.map((name) => [name, this.#context.terms.options[name]]));
    this.choose(changes);
    this.#holdsStart = false;
    this.transitions.halts.take();
    session.start.agree();
    this.#enter({ name: 'starting', session, loop, before: { result, options } });
    this.#context.events.emit('waiting', { tick: 0 });
  }

  cancelRematch(): boolean {
    const { session, loop, before } = this.#phase;
    if (!before) return false;
    session.start.cancel();
    this.choose(before.options);
    this.#readyEarly = false;
    this.#enter({ name: 'ended', session, loop, result: before.result });
    return true;
  }

  /** With no other peers: plays on in a new loop, whose first tick is due `at` that time. It replaces any rematch. */
  restart(loop: TickLoop<Input, State>, localPlayers: LocalPlayers<Input, State>, at: number): void {
    const { session, running } = this.#phase;
    this.cancelRematch();
    if (!running) session.start.agree();
    // After the end it takes a new number, so that the vote on that end no longer counts.
    const { number } = running ?? (session.start.poll(0) as Start);
    const start = { number, at, delays: [], readies: [], terms: this.#context.terms };
    this.#enter(this.transitions.begin(session, start, loop, localPlayers));
  }

  close(): void {
    const { name, session, loop, result = noWinner('closed', this.#match.frame) } = this.#phase;
    this.#enter({ name: 'closed', session, loop, result });
    // One who was never let back in has nothing to leave, and the others' next match would take the goodbye for its own.
    const isOutside = name === 'returning' || (name === 'failed' && !loop && this.#context.terms.options.rejoin);
    if (!isOutside) session.leave('goodbye');
  }

  bulkMessage(from: Peer, message: BulkMessage): void {
    if (message.type === 'rejoin') this.transitions.responder.receive(this.#phase, from, message);
    this.#phase.halt?.receive(from, message);
    this.transitions.requester.receive(from, message);
  }

  message(from: Peer, page: number, message: EntryOf<'message'>): void {
    this.channels.receive(from, page, message);
  }

  progress(from: Peer, progress: EntryOf<'progress'>): void {
    this.#phase.halt?.noteProgress(from.index, progress);
  }

  mismatch(error: HitconfirmError): void {
    const phase = this.#phase;
    if (phase.name === 'failed' || phase.name === 'closed') return;
    this.#enter(this.transitions.endUnplayed(phase, 'failed', 'mismatch', error));
  }

  #enter(next: Phase<Input, State>): Phase<Input, State> {
    const last = this.#phase;
    if (next === last) return next;
    this.#phase = next;
    // One who has been let back in is past the start.
    if (next.halt) this.#holdsStart = false;
    if (next.session !== last.session) this.channels.carryOver(last.session, next.session);
    if (last.loop && last.loop.simulation !== next.loop?.simulation) {
      last.loop.simulation.effects.abandon(this.#match.queueEffect);
      last.loop.simulation.dispose();
    }
    if (!next.running) last.halt?.dispose();
    if (!next.running || next.running === last.loop) return next;
    const { simulation, localPlayers } = next.running;
    for (const observer of this.#match.observers) observer.began?.();
    if (!next.isReported) reportStatus(this.#context.events.emit, simulation.tick, simulation.confirmedFlow);
    if (this.#readyEarly) localPlayers.ready();
    this.#readyEarly = false;
    return next;
  }
}
