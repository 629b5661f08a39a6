import { HitconfirmError } from '../base/error.js';
import { mix } from '../bytes/hash.js';
import { signatureOf } from '../input/schema.js';
import type { Entry, Hello } from '../protocol/control.js';
import { describeMismatch, helloDifferences } from '../protocol/handshake.js';
import { MAX_MESSAGE_BYTES } from '../protocol/limits.js';
import type { EffectStage, TrackedEffect } from '../rollback/effects.js';
import type { Game, MatchResult } from '../rollback/game.js';
import type { Simulation } from '../rollback/simulation.js';
import type { PeerId } from '../transport/transport.js';
import { Bout, type Continuation } from './bout.js';
import { type ControlHandler, ControlLink } from './control-link.js';
import { Datagrams } from './datagrams.js';
import type { InputSources, MatchStatus } from './match.js';
import { reportStatus } from './match-face.js';
import { Membership } from './membership.js';
import { Cadence } from './pacer.js';
import type { Party } from './party.js';
import type { Peer } from './peer.js';
import { Starter } from './starter.js';

/** How soon to look again when the next step depends on a packet, and when nothing is going on. */
const EAGER_MS: number = 2;
const RESTING_MS: number = 16;

export interface SessionHost<Input, State> {
  message(channel: string, data: unknown, from: PeerId): void;
  effect(stage: EffectStage, effect: TrackedEffect): void;
  began(simulation: Simulation<Input, State>): void;
}

/** Leads a party through its life: the handshake, each bout, the gaps between them and the goodbye. */
export class Session<Input, State> implements ControlHandler {
  readonly party: Party;
  readonly lineage: number;
  readonly starter: Starter;
  readonly membership: Membership<Input, State>;
  /** The newest bout, which may be over. */
  bout: Bout<Input, State> | undefined;
  /** Whether a bout is being arranged. */
  arranging: boolean = true;
  /** The result of a bout that never began, or was left. */
  failure: MatchResult | undefined;
  /** Set once the peers are known to be unable to play together at all. */
  incompatible: boolean = false;
  /** Whether `ready` was called for a hold of a bout that has not begun. */
  readyEarly: boolean = false;
  private readonly game: Game<Input, State>;
  private readonly host: SessionHost<Input, State>;
  private readonly hello: Hello;
  private readonly datagrams: Datagrams<Input, State>;
  private readonly control: ControlLink;
  private readonly cadence: Cadence = new Cadence();
  private continuation: Continuation<Input, State> | undefined;
  private started: boolean = false;

  constructor(
    game: Game<Input, State>,
    party: Party,
    ready: boolean,
    host: SessionHost<Input, State>,
    continuation?: Continuation<Input, State>,
  ) {
    this.game = game;
    this.party = party;
    this.host = host;
    this.starter = new Starter(party, game, ready);
    this.membership = new Membership(
      party,
      continuation ? 2 * party.config.disconnectTimeout : party.config.connectTimeout,
    );
    this.continuation = continuation;
    this.lineage = continuation
      ? mix(mix(continuation.moment.tick, continuation.moment.checksum), party.agreement.members)
      : 0;
    this.datagrams = new Datagrams(party);
    this.control = new ControlLink(party, this);
    this.hello = {
      type: 'hello',
      game: game.version,
      content: game.contentHash,
      input: signatureOf(game.input),
      peers: party.ids,
      token: party.token,
      lineage: this.lineage,
      disconnectTimeout: party.config.disconnectTimeout,
    };
    if (party.broadcast.publish(this.hello).length > MAX_MESSAGE_BYTES) {
      throw new HitconfirmError('invalid-schema', 'The names of the input fields are too long to fit the handshake');
    }
    // Offline there is nobody to wait for, so the state can be drawn at once.
    if (!party.peers.length) this.arrange();
  }

  get status(): MatchStatus {
    if (this.failure) return 'ended';
    if (!this.started) return 'notStarted';
    return this.arranging || !this.bout ? 'waiting' : this.bout.status;
  }

  /** The bout, unless it is over or given up. */
  get playing(): Bout<Input, State> | undefined {
    return this.failure || this.bout?.simulation.over ? undefined : this.bout;
  }

  /** Returns the milliseconds until there is more to do. */
  update(sources: InputSources<Input> | undefined): number {
    const { party, cadence } = this;
    const { now } = party.clock;
    if (!this.started) this.start();
    const period = 1000 / party.config.tickRate;
    cadence.called(now, period);
    if (!this.incompatible) this.membership.update(this.bout);
    if (this.arranging) this.arrange();
    const { playing } = this;
    playing?.play(sources, cadence.matches(period), this.sendInput);
    const simulation = playing?.simulation;
    simulation?.effects.settle(
      simulation.over ? Number.POSITIVE_INFINITY : simulation.tick,
      simulation.confirmed,
      this.host.effect,
    );
    if (!this.failure) this.bout?.conclude();
    const repeat = this.sendDue(now);
    if (!playing) return this.arranging && this.starter.willing && party.age < 1000 ? EAGER_MS : RESTING_MS;
    const tick = playing.blockers ? EAGER_MS : playing.pacer.waitFor(playing.simulation.tick);
    return cadence.ask(Math.min(tick, repeat, Math.max(period, RESTING_MS) * 1.5));
  }

  sendDue(now: number): number {
    this.control.sendDue(now);
    return this.incompatible ? Number.POSITIVE_INFINITY : this.datagrams.sendDue(this.bout, now);
  }

  /** One more than the start needs counts for the first hold. */
  ready(): void {
    if (!this.arranging) this.bout?.ready();
    else if (this.starter.willing) this.readyEarly = true;
    else this.starter.willing = true;
  }

  /** For a peer that could not take its seat back. */
  giveUp(refusal: HitconfirmError | undefined): void {
    this.incompatible = true;
    this.fail('connection-lost', refusal);
  }

  rematch(): void {
    this.failure = undefined;
    this.arranging = this.starter.willing = true;
    this.party.events.emit('waiting', { tick: 0 });
  }

  sayGoodbye(): void {
    const { party, bout } = this;
    const members = party.peers.filter((peer) => party.isMember(peer)).map((peer) => peer.index);
    const inputs = bout && members.length ? bout.wire.inputs.lastInputs(members) : new Uint8Array(0);
    party.broadcast.publish({ type: 'goodbye', bout: bout?.number ?? 0, inputs });
    this.control.sendLast();
  }

  message(from: PeerId, bytes: Uint8Array, reliable: boolean, arrivedAt: number): void {
    const peer = this.party.peerWithId(from);
    if (peer) this.receive(peer, bytes, reliable, this.party.clock.arrival(arrivedAt));
  }

  linkChanged(id: PeerId, open: boolean): void {
    const peer = this.party.peerWithId(id);
    if (!peer) return;
    peer.linkClosed = !open;
    if (open) this.control.sendAgain(peer);
  }

  entry(origin: Peer, entry: Entry, now: number): void {
    const { party, bout } = this;
    if (origin.saidGoodbye) return;
    if (entry.type === 'hello') {
      origin.greetedAt = origin.aliveAt = party.clock.awake;
      if (typeof entry.token === 'string') origin.token = entry.token;
      const found = helloDifferences(this.hello, entry);
      if (found.length) this.mismatch(origin, found);
    } else if (entry.type === 'ready') this.starter.receive(origin, entry, now);
    else if (entry.type === 'report') party.agreement.add(origin.index, entry);
    else if (entry.type === 'result') origin.result = entry;
    else if (entry.type === 'message') this.host.message(entry.channel, entry.data, origin.id);
    else {
      origin.saidGoodbye = true;
      // Once we have reported what we hold of a peer, more may only come from those who reported more.
      if (party.isMember(origin) && entry.bout === bout?.number)
        bout.wire.inputs.takeLastInputs(origin.index, entry.inputs);
    }
  }

  mismatch(peer: Peer, differences: readonly string[]): void {
    if (!this.incompatible) this.fail('mismatch', describeMismatch(peer.id, differences));
    this.incompatible = true;
  }

  private readonly sendInput = (changed: boolean): void =>
    this.datagrams.sendInput(this.bout as Bout<Input, State>, changed);

  private receive(peer: Peer, bytes: Uint8Array, reliable: boolean, now: number): void {
    const { party } = this;
    peer.tally.second.packetsReceived++;
    peer.tally.second.bytesReceived += bytes.length;
    if (bytes.length > MAX_MESSAGE_BYTES && party.isMember(peer)) party.ban(peer, 'oversized');
    if (peer.banned || !party.isMember(peer)) {
      party.reject(peer, now, false);
      return;
    }
    if (!peer.messageBudget.spend(now, bytes.length)) {
      party.reject(peer, now, true);
      return;
    }
    if (reliable) this.control.receive(peer, bytes, now);
    else this.datagrams.receive(peer, bytes, now, this.bout);
    // Answering at once speeds the handshake, and keeps a peer that is still loading from seeming lost.
    if (!this.playing) this.sendDue(now);
  }

  private start(): void {
    const { party, bout } = this;
    this.started = true;
    bout?.pacer.restart(party.clock.now, bout.firstTick);
    if (this.failure || this.continuation) return;
    if (bout) this.announce(bout);
    else party.events.emit('waiting', { tick: 0 });
  }

  private arrange(): void {
    const { party, membership } = this;
    const { peers } = party;
    const { continuation } = this;
    if (!continuation && peers.length && peers.every((peer) => party.agreement.dropped & peer.bit)) {
      this.fail(peers.every((peer) => peer.saidGoodbye) ? 'abandoned' : 'connection-lost');
      return;
    }
    const plan = this.starter.poll(membership.finalLogs, continuation?.opening);
    if (typeof plan === 'string') this.fail('mismatch', plan);
    if (typeof plan !== 'object') return;
    this.bout?.simulation.dispose();
    this.bout = new Bout(this.game, party, plan, continuation);
    this.continuation = undefined;
    this.arranging = false;
    membership.prepare(this.bout);
    this.host.began(this.bout.simulation);
    if (this.readyEarly) this.bout.ready();
    this.readyEarly = false;
    if (this.started && !continuation?.earlier) this.announce(this.bout);
  }

  private announce({ firstTick, simulation }: Bout<Input, State>): void {
    reportStatus(this.party.events.emit, firstTick, simulation.confirmedFlow);
  }

  private fail(reason: string, problem?: string | HitconfirmError): void {
    const { events } = this.party;
    this.arranging = false;
    this.failure = { winners: [], reason, frame: 0, majority: false };
    if (problem) events.emit('error', typeof problem === 'string' ? new HitconfirmError('mismatch', problem) : problem);
    events.emit('ended', this.failure);
  }
}
