import { checkKeys, HitconfirmError, show } from '../base/error.js';
import { Command } from '../input/codec.js';
import type { EffectHandler, EffectStage, TrackedEffect } from '../rollback/effects.js';
import { goneIn } from '../rollback/flow.js';
import type { Game, MatchResult } from '../rollback/game.js';
import type { SyncedData } from '../rollback/input-queue.js';
import type { PeerId, Transport } from '../transport/transport.js';
import { Channels } from './channels.js';
import { EffectHandlers } from './effect-handlers.js';
import { EVENT_NAMES, type MatchEvents } from './events.js';
import type { LocalInput } from './local-input.js';
import type { Channel, InputSources, Match, MatchStatus, Player } from './match.js';
import {
  delayRange,
  type InputDelay,
  invalid,
  type LocalPlayer,
  type MatchOptions,
  REMATCH_OPTIONS,
  type RematchOptions,
  resolveOptions,
} from './options.js';
import { Party } from './party.js';
import { readStats } from './read-stats.js';
import { Session } from './session.js';
import type { MatchStats } from './stats.js';

const CLOSED_WAIT_MS: number = 1000;

/** The `Match` of players, online or local: the public face of a session. */
export class LiveMatch<Input, State> implements Match<Input, State> {
  closed: boolean = false;
  private readonly party: Party;
  private readonly session: Session<Input, State>;
  private readonly channels: Channels;
  private readonly effects: EffectHandlers = new EffectHandlers();
  private readonly stopListening: () => void;
  private options: MatchOptions;
  private seconds: number = 0;
  private closing: boolean = false;

  constructor(game: Game<Input, State>, transport: Transport, ids: readonly PeerId[], options: MatchOptions) {
    this.options = options;
    this.party = new Party(transport, ids, resolveOptions(options));
    this.channels = new Channels(this.party);
    this.session = new Session(game, this.party, options.ready ?? true, this.channels.receive, this.queueEffect);
    this.session.busy = true;
    this.stopListening = transport.listen(this.session);
    this.session.sendDue(0);
    this.session.release();
  }

  get status(): MatchStatus {
    return this.session.status;
  }

  get state(): State | undefined {
    return this.session.bout?.simulation.state;
  }

  get previous(): State | undefined {
    return this.session.bout?.simulation.previous;
  }

  get alpha(): number {
    const { playing } = this.session;
    return playing?.pacer.alpha(playing.simulation.tick) ?? 1;
  }

  get tick(): number {
    return this.session.bout?.simulation.tick ?? 0;
  }

  get confirmedTick(): number {
    return this.session.bout?.simulation.confirmed ?? 0;
  }

  get frame(): number {
    return this.session.bout?.simulation.frame ?? 0;
  }

  get players(): readonly Player[] {
    return this.session.bout?.players ?? [];
  }

  get waitingFor(): readonly PeerId[] {
    const { playing, starter, status } = this.session;
    if (status !== 'waiting') return [];
    if (!playing) return starter.waitingFor;
    const flow = playing.simulation.confirmedFlow;
    const late = playing.players.filter(({ index }) => !(((flow.ready | goneIn(flow)) >> index) & 1));
    return [...new Set(late.map((player) => player.peer))];
  }

  get pausedBy(): number | undefined {
    return this.status === 'paused' ? this.session.bout?.simulation.confirmedFlow.pausedBy : undefined;
  }

  get result(): MatchResult | undefined {
    const { failure, bout, status } = this.session;
    return status === 'ended' ? (failure ?? bout?.verdict.result) : undefined;
  }

  get stats(): MatchStats {
    return readStats(this.session);
  }

  update(now: number, input: InputSources<Input>): number {
    if (this.closed) return CLOSED_WAIT_MS;
    const { session } = this;
    this.enter(now);
    let wait: number;
    try {
      wait = session.update(input);
    } catch (error) {
      // After an error in the game its state is unknown, so the peers are told rather than left to desync.
      if (session.bout?.sampling) session.bout.sampling = false;
      else this.closing = true;
      throw error;
    } finally {
      this.leave();
    }
    const { events } = this.party;
    if (events.listeners.of('updated').length) events.emit('updated', undefined);
    events.deliver();
    return wait;
  }

  poll(now: number): number {
    if (this.closed) return Number.POSITIVE_INFINITY;
    this.enter(now);
    try {
      return this.session.sendDue(this.party.clock.now);
    } finally {
      this.leave();
    }
  }

  on<Name extends keyof MatchEvents>(name: Name, listener: (event: MatchEvents[Name]) => void): () => void {
    if (!EVENT_NAMES.includes(name))
      throw invalid(`There is no event ${show(name)}. Events: ${EVENT_NAMES.join(', ')}`);
    return this.party.events.listeners.add(name, listener);
  }

  onEffect<Data, Handle>(
    kind: string,
    handler: EffectHandler<Data, Handle> | EffectHandler<Data, Handle>['play'],
  ): () => void {
    if (!handler) throw invalid('onEffect needs a function, or an object with play, confirm or cancel');
    return this.effects.listeners.add(kind, typeof handler === 'function' ? { play: handler } : handler);
  }

  channel<Data>(name: string, accepts: (data: unknown) => data is Data): Channel<Data> {
    return this.channels.open(name, accepts);
  }

  syncedData(player: number, tick: number): SyncedData<Input> | undefined {
    return this.session.bout?.simulation.queues[player]?.describe(player, tick) as SyncedData<Input> | undefined;
  }

  ready(localPlayers?: readonly LocalPlayer[]): void {
    const { starter, arranging } = this.session;
    if (localPlayers) {
      if (!arranging || starter.hasAnnounced) {
        throw invalid('The picks have been sent already. Make the match with ready: false to choose them later');
      }
      this.configure({ localPlayers });
    }
    this.session.ready();
  }

  setInputDelay(delay: InputDelay, player?: number): void {
    const range = delayRange(delay);
    const { bout } = this.session;
    const chosen = player === undefined ? undefined : bout?.locals.indexOf(this.local(player));
    if (player !== undefined && !bout) throw invalid('Players have no numbers before the start, so leave player out');
    const localPlayers = (this.options.localPlayers ?? [{}]).map((seat, i) =>
      chosen === undefined || chosen === i ? { ...seat, inputDelay: chosen === i ? delay : undefined } : seat,
    );
    this.configure(chosen === undefined ? { localPlayers, inputDelay: delay } : { localPlayers });
    bout?.locals.forEach((local, i) => {
      if ((chosen ?? i) === i) bout.setDelay(local, range);
    });
  }

  pause(player?: number): void {
    this.command(Command.pause, player);
  }

  resume(player?: number): void {
    this.command(Command.resume, player);
  }

  forfeit(player?: number): void {
    if (player !== undefined) this.command(Command.forfeit, player);
    else for (const local of this.session.playing?.locals ?? []) local.command(Command.forfeit);
  }

  end(player?: number): void {
    this.command(Command.end, player);
  }

  rematch(options: RematchOptions = {}): boolean {
    const { session, party } = this;
    const isAlone = party.peers.length > 0 && !party.peers.some((peer) => party.isMember(peer));
    if (this.closed || session.incompatible || isAlone) return false;
    checkKeys('rematch option', options, REMATCH_OPTIONS);
    if (session.arranging && session.bout) {
      if (Object.keys(options).length) throw invalid('This peer has agreed to the rematch already, with other options');
      return true;
    }
    if (session.status !== 'ended') throw new HitconfirmError('not-ended', 'A rematch needs a match that has ended');
    this.configure(options);
    session.rematch();
    return true;
  }

  close(): void {
    const { session, party } = this;
    if (this.closed) return;
    this.closing = true;
    if (session.busy) return;
    this.closed = session.busy = true;
    if (session.status !== 'ended')
      session.failure = { winners: [], reason: 'closed', frame: this.frame, majority: false };
    this.stopListening();
    for (const owner of [party.events, this.effects.listeners, this.channels.listeners]) owner.clear();
    try {
      session.sayGoodbye();
    } finally {
      session.bout?.simulation.dispose();
    }
  }

  private readonly queueEffect = (stage: EffectStage, effect: TrackedEffect): void => {
    this.party.events.later(() => this.effects.call(stage, effect, this.frame));
  };

  private enter(now: number): void {
    const { party, session } = this;
    if (!Number.isFinite(now)) throw invalid(`now must be a time in milliseconds, not ${show(now)}`);
    if (session.busy)
      throw new HitconfirmError('reentrant', 'update was called from inside the game or its input source');
    session.busy = true;
    party.clock.advance(now);
    if (party.clock.awake < (this.seconds + 1) * 1000) return;
    this.seconds++;
    for (const { tally } of [party, ...party.peers]) tally.nextSecond();
  }

  private leave(): void {
    this.session.release();
    if (this.closing) this.close();
  }

  private configure(changes: RematchOptions): void {
    const options = { ...this.options, ...changes };
    this.party.config = resolveOptions(options);
    this.options = options;
  }

  /** Outside play a command does nothing, since a key press can always race with the end. */
  private command(command: number, player: number | undefined): void {
    const { playing } = this.session;
    if (!playing) return;
    const present = playing.locals.find((local) => !playing.players[local.player].gone);
    (player === undefined ? present : this.local(player))?.command(command);
  }

  private local(player: number): LocalInput {
    const local = this.session.bout?.locals.find((candidate) => candidate.player === player);
    if (local) return local;
    throw invalid(`Player ${show(player)} is not a local player`);
  }
}
