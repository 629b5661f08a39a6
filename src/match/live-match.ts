import { checkKeys, HitconfirmError, invalid, show } from '../base/error.js';
import {
  delayRange,
  type InputDelay,
  type LocalPlayer,
  REMATCH_OPTIONS,
  type RematchOptions,
} from '../context/options.js';
import type { MatchStats } from '../context/stats.js';
import { Command } from '../input/codec.js';
import type { PlayedMatch } from '../record/record-writer.js';
import { goneIn, indicesIn, peersOf } from '../rollback/flow.js';
import type { Game, MatchResult } from '../rollback/game.js';
import { Inbox } from '../session/inbox.js';
import { type MatchArguments, MatchContext } from '../session/match-context.js';
import type { PeerId } from '../transport/transport.js';
import { BaseMatch, CLOSED_WAIT_MS } from './base-match.js';
import { statusOf } from './flow-events.js';
import { keepHistory } from './keep-history.js';
import { Lifecycle } from './lifecycle.js';
import type { LocalInput } from './local-input.js';
import type { Channel, InputSources, Match, MatchStatus, MessageCheck } from './match.js';
import { DisplayDetector } from './pacer.js';
import { PacketRouter } from './packet-router.js';
import { peerStats } from './peer-stats.js';
import type { Phase } from './phase.js';
import type { TickLoop } from './tick-loop.js';

/** How soon to look again when the next step depends on a packet, and when nothing is going on. */
const EAGER_MS: number = 2;
const RESTING_MS: number = 16;

/** The `Match` of players, online or local: what a game calls, checked and passed on. */
export class LiveMatch<Input, State> extends BaseMatch<Input, State> implements Match<Input, State> {
  readonly token: string;
  readonly context: MatchContext;
  readonly lifecycle: Lifecycle<Input, State>;
  readonly #inbox: Inbox;
  readonly #router: PacketRouter<Input, State>;
  readonly #display: DisplayDetector = new DisplayDetector();
  /** `close` has been called from inside an update, and waits for its end. */
  #mustClose: boolean = false;

  constructor(game: Game<Input, State>, given: MatchArguments, takenOver?: PlayedMatch<Input, State>) {
    super(game);
    this.token = given.identity.token;
    this.context = new MatchContext(given, this);
    keepHistory(this, (): boolean => {
      const { rejoinTimeout, allowResync, broadcastDelay } = this.context.terms;
      return rejoinTimeout > 0 || allowResync || broadcastDelay !== undefined;
    });
    this.lifecycle = new Lifecycle(this, this.context, takenOver);
    this.#router = new PacketRouter(this.context, this.lifecycle, this.observers);
    this.#inbox = new Inbox(given.transport, this.context.bulk, this.#router);
    this.#router.sendDue(0);
    this.#inbox.release();
  }

  get phase(): Phase<Input, State> {
    return this.lifecycle.phase;
  }

  get played(): TickLoop<Input, State> | undefined {
    return this.phase.loop;
  }

  get closed(): boolean {
    return this.phase.name === 'closed';
  }

  get result(): MatchResult | undefined {
    return this.phase.result;
  }

  get status(): MatchStatus {
    const { running, result } = this.phase;
    if (result) return 'ended';
    if (!this.clock.hasStarted) return 'notStarted';
    return running ? statusOf(running.simulation.confirmedFlow) : 'waiting';
  }

  get alpha(): number {
    return this.phase.running?.alpha ?? 1;
  }

  get waitingFor(): readonly PeerId[] {
    const { name, session, running } = this.phase;
    if (this.status !== 'waiting') return [];
    let peers = session.start.waitingFor;
    // In a halt a page gets ready by itself, so its player is not waited for.
    if (name === 'halted' || name === 'returning') peers &= ~(1 << this.context.self);
    if (running) {
      const flow = running.simulation.confirmedFlow;
      const players = flow.halted ? 0 : flow.alone ? flow.away : ~(flow.ready | goneIn(flow) | flow.away);
      peers = peersOf(players, running.peerOf);
    }
    return indicesIn(peers).map((peer) => this.context.ids[peer]);
  }

  get stats(): MatchStats {
    const peers = this.context.peers.map((peer) => peerStats(this.phase, peer, this.timeToReturn(peer.index)));
    return this.statsWith(peers, this.phase.halt?.transfer);
  }

  update(now: number, input?: InputSources<Input>): number {
    if (this.closed) return CLOSED_WAIT_MS;
    this.#enter(now);
    const period = 1000 / this.context.terms.tickRate;
    let repeat: number;
    try {
      this.#display.called(this.clock.now, period);
      this.lifecycle.update(input, this.#display.matches(period));
      repeat = this.#router.sendDue(this.clock.now);
      this.updateObservers();
      this.context.bulk.sendDue();
    } catch (error) {
      // After an error in the game its state is unknown, so the peers are told rather than left to desync.
      this.#mustClose = true;
      throw error;
    } finally {
      this.leave();
    }
    const wait = this.#wait(repeat, period);
    this.deliver();
    this.played?.localPlayers.throwFailure();
    return wait;
  }

  poll(now: number, input?: InputSources<Input>): number {
    if (this.closed) return Number.POSITIVE_INFINITY;
    this.#enter(now);
    try {
      if (input) this.phase.running?.hint(input);
      return this.#router.sendDue(this.clock.now);
    } finally {
      this.leave();
    }
  }

  channel<Data>(name: string, accepts: MessageCheck<Data>): Channel<Data> {
    return this.lifecycle.channels.open(name, accepts);
  }

  ready(localPlayers?: readonly LocalPlayer[]): void {
    const { name, session } = this.phase;
    if (localPlayers && name !== 'returning' && (name !== 'starting' || session.start.announced)) {
      throw invalid('The picks have been sent already. Make the match with ready: false to choose them later');
    }
    if (localPlayers) this.lifecycle.choose({ localPlayers });
    this.lifecycle.ready();
  }

  setInputDelay(delay: InputDelay, player?: number): void {
    const range = delayRange(delay);
    if (player !== undefined && !this.played)
      throw invalid('Players have no numbers before the start, so leave player out');
    const inputs = this.played?.localPlayers.inputs ?? [];
    const seats = this.context.terms.options.localPlayers ?? [{}];
    if (player === undefined) {
      this.lifecycle.choose({ inputDelay: delay, localPlayers: seats.map(({ inputDelay, ...rest }) => rest) });
      for (const input of inputs) input.setDelay(range);
      return;
    }
    const input = this.#local(player);
    const localPlayers = seats.map((seat, i) => (inputs[i] === input ? { ...seat, inputDelay: delay } : seat));
    this.lifecycle.choose({ localPlayers });
    input.setDelay(range);
  }

  override forfeit(player?: number): void {
    if (player !== undefined) super.forfeit(player);
    else for (const input of this.#commandable ?? []) input.command(Command.forfeit);
  }

  resync(from: PeerId = this.context.transport.id): void {
    const source = this.context.ids.indexOf(from);
    if (source < 0) throw invalid(`There is no peer ${show(from)} in this match`);
    if (!this.context.terms.allowResync) throw invalid('resync needs the match option allowResync, on all peers');
    if (this.#commandable) this.lifecycle.transitions.halts.resync(source);
  }

  override rematch(options: RematchOptions = {}): boolean {
    const { name, session, result } = this.phase;
    if (name === 'closed' || name === 'failed' || session.roster.deserted) return false;
    checkKeys('rematch option', options, REMATCH_OPTIONS);
    if (name === 'starting' && session.start.isRematch) {
      if (Object.keys(options).length) throw invalid('This peer has agreed to the rematch already, with other options');
      return true;
    }
    if (!result) throw new HitconfirmError('not-ended', 'A rematch needs a match that has ended');
    this.lifecycle.rematch(result, options);
    return true;
  }

  override cancelRematch(): boolean {
    return this.lifecycle.cancelRematch();
  }

  close(): void {
    if (this.closed) return;
    this.#mustClose = this.#inbox.holding;
    if (this.#mustClose) return;
    this.#inbox.hold();
    this.#inbox.stop();
    try {
      this.lifecycle.close();
    } finally {
      this.lifecycle.channels.listeners.clear();
      this.release();
    }
  }

  /** Keeps packets waiting and the game from calling back in, until `leave`. */
  hold(call: string): void {
    if (this.#inbox.holding)
      throw new HitconfirmError('reentrant', `${call} was called from inside the game or its input source`);
    this.#inbox.hold();
  }

  leave(): void {
    this.#inbox.release();
    if (this.#mustClose) this.close();
  }

  protected override inputDelayOf(player: number): number | undefined {
    return this.played?.localPlayers.inputOf(player)?.delay;
  }

  #enter(now: number): void {
    // Before the hold, since it throws for a time that is no number.
    if (!this.#inbox.holding) this.advanceClock(now);
    this.hold('update');
    for (const { tally } of this.context.peers) tally.advance(this.clock.awake);
  }

  /** The milliseconds until there is more to do. */
  #wait(repeat: number, period: number): number {
    const { name, session, running, halt } = this.phase;
    if (running && !running.over) {
      const tick = running.blockers ? EAGER_MS : running.msToNextTick;
      return this.#display.ask(Math.min(tick, repeat, Math.max(period, RESTING_MS) * 1.5));
    }
    if (halt?.isRebuilding) return 0;
    const isAboutToBegin = halt || (name === 'starting' && session.start.willing);
    return isAboutToBegin && this.clock.awake - session.roster.bornAt < 1000 ? EAGER_MS : RESTING_MS;
  }

  /** Outside play a command does nothing, since a key press can always race with the end. In a halt it waits. */
  get #commandable(): readonly LocalInput[] | undefined {
    const { loop, running, halt } = this.phase;
    const isOn = (running || halt) && !loop?.simulation.ending?.outcome;
    return isOn ? loop?.localPlayers.inputs : undefined;
  }

  protected override command(command: number, player: number | undefined): void {
    const inputs = this.#commandable;
    const present = inputs?.find((input) => !this.players[input.player].gone);
    if (inputs) (player === undefined ? present : this.#local(player))?.command(command);
  }

  #local(player: number): LocalInput {
    const input = this.played?.localPlayers.inputOf(player);
    if (input) return input;
    throw invalid(`Player ${show(player)} is not a local player`);
  }
}
