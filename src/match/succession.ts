import type { Parcel } from '../protocol/courier.js';
import { Audience } from '../record/audience.js';
import { Journal } from '../record/journal.js';
import type { Simulation } from '../rollback/simulation.js';
import { cannotSerialize } from '../rollback/state-store.js';
import type { PeerId } from '../transport/transport.js';
import type { Bout, Continuation } from './bout.js';
import type { Channels } from './channels.js';
import type { InputSources } from './match.js';
import type { MatchFace } from './match-face.js';
import { type MatchOptions, resolveOptions } from './options.js';
import { type Commons, newSession, Party, sessionAfter } from './party.js';
import { type Handover, Regrouping } from './regrouping.js';
import { Session } from './session.js';
import { type Recipient, Switchboard } from './switchboard.js';

const TICKS_A_BROADCAST: number = 6;
const ASKING_MS: number = 16;

/** Runs the sessions of one match, one after another, and serves those who ask to watch or to come back. */
export class Succession<Input, State> implements Recipient {
  session: Session<Input, State>;
  /** As given, with what has changed since. */
  options: MatchOptions;
  readonly switchboard: Switchboard;
  /** Who else takes parcels. */
  readonly parcelListeners: Set<(from: PeerId, parcel: Parcel) => void> = new Set();
  /** Told of a simulation before it runs, again whenever it is resumed, and of none at the close. */
  readonly simulationListeners: Set<(simulation?: Simulation<Input, State>) => void> = new Set();
  private readonly face: MatchFace<Input, State>;
  private readonly commons: Commons;
  private readonly channels: Channels;
  private readonly regrouping: Regrouping<Input, State>;
  private readonly audience: Audience | undefined;
  /** It stays for a while, for peers that still need something forwarded to finish it. */
  private earlier: { readonly session: Session<Input, State>; readonly until: number } | undefined;
  private haltedBout: Bout<Input, State> | undefined;

  constructor(
    face: MatchFace<Input, State>,
    commons: Commons,
    channels: Channels,
    options: MatchOptions,
    continuation: Continuation<Input, State> | undefined,
  ) {
    const { game } = face;
    const config = resolveOptions(options);
    const returning = !!options.rejoin;
    const travels = returning || config.rejoinTimeout || config.allowResync || config.broadcastDelay !== undefined;
    if (travels && game.save && !(game.serialize && game.deserialize)) throw cannotSerialize();
    this.options = options;
    this.face = face;
    this.commons = commons;
    this.channels = channels;
    this.session = this.sessionOf(new Party(commons, newSession(), config), options.ready ?? true, continuation);
    this.switchboard = new Switchboard(commons.transport, this);
    this.regrouping = new Regrouping(
      game,
      this.switchboard.courier,
      sessionAfter(this.session.party.session),
      returning,
    );
    if (config.broadcastDelay !== undefined) {
      const audience = new Audience(this.switchboard.courier, config.broadcastDelay);
      face.journals.add(new Journal(game, TICKS_A_BROADCAST, (record) => audience.add(record, commons.clock.awake)));
      this.audience = audience;
    }
    this.sendDue(0);
    this.switchboard.release();
  }

  /** The one to show: between two sessions, the last. */
  get bout(): Bout<Input, State> | undefined {
    return this.session.bout ?? this.haltedBout;
  }

  get returning(): boolean {
    return this.regrouping.returning;
  }

  configure(changes: MatchOptions): void {
    const options = { ...this.options, ...changes };
    this.session.party.config = resolveOptions(options);
    this.options = options;
  }

  update(sources: InputSources<Input> | undefined): number {
    const { clock } = this.commons;
    const wait = this.returning ? ASKING_MS : this.session.update(sources);
    this.face.keepJournals();
    const handover = this.regrouping.update(this.session);
    if (handover) this.carryOn(handover);
    if (this.earlier && clock.awake > this.earlier.until) this.earlier = undefined;
    this.earlier?.session.sendDue(clock.now);
    if (this.audience) this.serve(this.audience);
    this.switchboard.courier.sendDue();
    return handover ? 0 : wait;
  }

  sendDue(now: number): number {
    return this.returning ? Number.POSITIVE_INFINITY : this.session.sendDue(now);
  }

  /** `ended` says whether the match had a result before it was closed. */
  close(ended: boolean): void {
    this.switchboard.stop();
    this.audience?.close(this.commons.clock.awake, ended);
    if (!this.returning) this.session.sayGoodbye();
  }

  message(from: PeerId, bytes: Uint8Array, reliable: boolean, arrivedAt: number): void {
    if (!this.returning) this.session.message(from, bytes, reliable, arrivedAt);
    this.earlier?.session.message(from, bytes, reliable, arrivedAt);
  }

  trusts(id: PeerId): boolean {
    const { party } = this.session;
    const peer = party.peerWithId(id);
    return peer !== undefined && !peer.banned && peer.messageBudget.spend(party.clock.now, 0);
  }

  parcel(from: PeerId, parcel: Parcel): void {
    this.regrouping.receive(this.session, from, parcel);
    if (this.audience) this.audience.receive(from, parcel, this.commons.clock.awake);
    else if (parcel.type === 'watch') this.switchboard.courier.reply(from, { type: 'closed' });
    for (const listener of this.parcelListeners) listener(from, parcel);
  }

  linkChanged(peer: PeerId, open: boolean): void {
    this.session.linkChanged(peer, open);
    if (!open) this.audience?.dismiss(peer);
  }

  private sessionOf(
    party: Party,
    ready: boolean,
    continuation: Continuation<Input, State> | undefined,
  ): Session<Input, State> {
    const began = (simulation: Simulation<Input, State>): void => {
      for (const listener of this.simulationListeners) listener(simulation);
    };
    return new Session(
      this.face.game,
      party,
      ready,
      { message: this.channels.receive, effect: this.face.queueEffect, began },
      continuation,
    );
  }

  private carryOn(handover: Handover<Input, State>): void {
    const { session, regrouping, commons } = this;
    const { present, quit, tokens } = handover;
    if (!handover.earlier) this.adopt(handover);
    const { config } = session.party;
    const party = new Party(commons, regrouping.nextSession, config);
    party.agreement.suspects = party.agreement.dropped = ((1 << party.ids.length) - 1) & ~present;
    for (const peer of party.peers) {
      peer.token = tokens[peer.index] ?? undefined;
      peer.saidGoodbye = (quit & peer.bit) !== 0;
      const { banned, linkClosed } = session.party.peerAt(peer.index);
      peer.banned = banned;
      peer.linkClosed = linkClosed;
    }
    regrouping.nextSession = sessionAfter(party.session);
    this.haltedBout = session.bout;
    this.earlier = session.bout?.simulation.over
      ? { session, until: commons.clock.awake + config.disconnectTimeout }
      : undefined;
    // The next bout starts the same input queues anew, and late packets of this one must not reach them.
    session.bout = undefined;
    this.session = this.sessionOf(party, true, handover);
    this.session.membership.finalLogs = party.agreement.dropped;
    if (session.readyEarly) this.session.ready();
  }

  /** A peer that has reloaded knows nothing of the match, not even how many players it had. */
  private adopt({ opening, rollbackWindow }: Handover<Input, State>): void {
    const { id, peerOf, checksumInterval, rejoinTicks, setup } = opening;
    const { players, seed, settings, tickRate } = setup;
    const { localPlayers: own = [], rejoinTimeout } = this.options;
    this.configure({
      localPlayers: players
        .filter((_, player) => peerOf[player] === this.session.party.self)
        .map((seat, i) => ({ ...(own[i] ?? own[0]), ...seat })),
      // A seed that nobody chose is the match's id.
      seed: seed === id ? undefined : seed,
      settings,
      tickRate,
      rollbackWindow,
      checksumInterval,
      rejoinTimeout: rejoinTimeout || Math.floor((rejoinTicks * 1000) / tickRate),
    });
  }

  private serve(audience: Audience): void {
    const { awake } = this.commons.clock;
    const { playing } = this.session;
    if (playing) audience.keepDoor(this.face.game, playing, awake);
    audience.sendDue(awake);
  }
}
