import { checkKeys, HitconfirmError, show } from '../base/error.js';
import { Command } from '../input/codec.js';
import { goneIn } from '../rollback/flow.js';
import type { Game, MatchResult } from '../rollback/game.js';
import type { PeerId, Transport } from '../transport/transport.js';
import type { Bout, Continuation } from './bout.js';
import { Channels } from './channels.js';
import type { LocalInput } from './local-input.js';
import type { Channel, InputSources, Match, MatchStatus, Player } from './match.js';
import { MatchClock } from './match-clock.js';
import { CLOSED_WAIT_MS, checkTime, MatchFace } from './match-face.js';
import {
  delayRange,
  type InputDelay,
  invalid,
  type LocalPlayer,
  type MatchOptions,
  REMATCH_OPTIONS,
  type RematchOptions,
} from './options.js';
import type { Party } from './party.js';
import { readStats } from './read-stats.js';
import type { Session } from './session.js';
import { type MatchStats, simulationTally } from './stats.js';
import { Succession } from './succession.js';

/** The `Match` of players, online or local. */
export class LiveMatch<Input, State> extends MatchFace<Input, State> implements Match<Input, State> {
  readonly token: string;
  readonly succession: Succession<Input, State>;
  private readonly channels: Channels = new Channels(this);
  private seconds: number = 0;
  private closing: boolean = false;

  constructor(
    game: Game<Input, State>,
    transport: Transport,
    ids: readonly PeerId[],
    options: MatchOptions,
    continuation?: Continuation<Input, State>,
  ) {
    super(game);
    this.token = options.rejoin || JSON.stringify([crypto.getRandomValues(new Uint32Array(4)).join('-'), ...ids]);
    const commons = {
      transport,
      ids,
      token: this.token,
      clock: new MatchClock(),
      events: this.events,
      tally: simulationTally(),
    };
    this.succession = new Succession(this, commons, this.channels, options, continuation);
  }

  get session(): Session<Input, State> {
    return this.succession.session;
  }

  get party(): Party {
    return this.session.party;
  }

  get chronicle(): Bout<Input, State> | undefined {
    return this.succession.bout;
  }

  get status(): MatchStatus {
    const { status } = this.session;
    return status === 'notStarted' && (this.party.clock.awake > 0 || this.chronicle !== this.session.bout)
      ? 'waiting'
      : status;
  }

  get alpha(): number {
    const { playing } = this.session;
    return playing?.pacer.alpha(playing.simulation.tick) ?? 1;
  }

  get players(): readonly Player[] {
    return this.chronicle?.players ?? [];
  }

  get waitingFor(): readonly PeerId[] {
    const { playing, starter, status } = this.session;
    if (status !== 'waiting') return [];
    if (!playing) return this.session.arranging ? starter.waitingFor : [];
    const flow = playing.simulation.confirmedFlow;
    const awaited = flow.alone ? flow.away : ~(flow.ready | goneIn(flow) | flow.away);
    const late = playing.players.filter(({ index }) => (awaited >> index) & 1);
    return [...new Set(late.map((player) => player.peer))];
  }

  get result(): MatchResult | undefined {
    const { failure, bout, status } = this.session;
    return status === 'ended' ? (failure ?? bout?.verdict.result) : undefined;
  }

  get stats(): MatchStats {
    return readStats(this.session);
  }

  update(now: number, input?: InputSources<Input>): number {
    if (this.closed) return CLOSED_WAIT_MS;
    this.enter(now);
    let wait: number;
    try {
      wait = this.succession.update(input);
    } catch (error) {
      // After an error in the game its state is unknown, so the peers are told rather than left to desync.
      const { bout } = this.session;
      if (bout?.sampling) bout.sampling = false;
      else this.closing = true;
      throw error;
    } finally {
      this.leave();
    }
    this.deliver();
    return wait;
  }

  poll(now: number): number {
    if (this.closed) return Number.POSITIVE_INFINITY;
    this.enter(now);
    try {
      return this.succession.sendDue(this.party.clock.now);
    } finally {
      this.leave();
    }
  }

  channel<Data>(name: string, accepts: (data: unknown) => data is Data): Channel<Data> {
    return this.channels.open(name, accepts);
  }

  ready(localPlayers?: readonly LocalPlayer[]): void {
    const { starter, arranging } = this.session;
    if (localPlayers) {
      if (!arranging || starter.hasAnnounced) {
        throw invalid('The picks have been sent already. Make the match with ready: false to choose them later');
      }
      this.succession.configure({ localPlayers });
    }
    this.session.ready();
  }

  setInputDelay(delay: InputDelay, player?: number): void {
    const range = delayRange(delay);
    const { bout, options } = this.succession;
    const chosen = player === undefined ? undefined : bout?.locals.indexOf(this.local(player));
    if (player !== undefined && !bout) throw invalid('Players have no numbers before the start, so leave player out');
    const localPlayers = (options.localPlayers ?? [{}]).map((seat, i) =>
      chosen === undefined || chosen === i ? { ...seat, inputDelay: chosen === i ? delay : undefined } : seat,
    );
    this.succession.configure(chosen === undefined ? { localPlayers, inputDelay: delay } : { localPlayers });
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
    else for (const local of this.commanded?.locals ?? []) local.command(Command.forfeit);
  }

  end(player?: number): void {
    this.command(Command.end, player);
  }

  resync(from: PeerId = this.party.transport.id): void {
    const source = this.party.ids.indexOf(from);
    if (source < 0) throw invalid(`There is no peer ${show(from)} in this match`);
    if (!this.party.config.allowResync) throw invalid('resync needs the match option allowResync, on all peers');
    this.session.playing?.regroup(0, source);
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
    this.succession.configure(options);
    session.rematch();
    return true;
  }

  close(): void {
    const { session, succession } = this;
    if (this.closed) return;
    this.closing = true;
    if (succession.switchboard.busy) return;
    this.closed = succession.switchboard.busy = true;
    const ended = session.status === 'ended';
    if (!ended) session.failure = { winners: [], reason: 'closed', frame: this.frame, majority: false };
    try {
      succession.close(ended);
      this.keepJournals();
    } finally {
      this.forgetListeners();
      this.channels.listeners.clear();
      for (const listener of succession.simulationListeners) listener();
      this.chronicle?.simulation.dispose();
    }
  }

  private enter(now: number): void {
    const { party } = this;
    const { switchboard } = this.succession;
    checkTime(now);
    if (switchboard.busy)
      throw new HitconfirmError('reentrant', 'update was called from inside the game or its input source');
    switchboard.busy = true;
    party.clock.advance(now);
    if (party.clock.awake < (this.seconds + 1) * 1000) return;
    this.seconds++;
    for (const { tally } of [party, ...party.peers]) tally.nextSecond();
  }

  private leave(): void {
    this.succession.switchboard.release();
    if (this.closing) this.close();
  }

  /** The bout that takes commands. One that is halted hands them on to the next. */
  private get commanded(): Bout<Input, State> | undefined {
    const { chronicle } = this;
    return this.session.failure || chronicle?.simulation.ending?.outcome ? undefined : chronicle;
  }

  /** Outside play a command does nothing, since a key press can always race with the end. */
  private command(command: number, player: number | undefined): void {
    const bout = this.commanded;
    if (!bout) return;
    const present = bout.locals.find((local) => !bout.players[local.player].gone);
    (player === undefined ? present : this.local(player))?.command(command);
  }

  private local(player: number): LocalInput {
    const local = this.chronicle?.locals.find((candidate) => candidate.player === player);
    if (local) return local;
    throw invalid(`Player ${show(player)} is not a local player`);
  }
}
