import type { Report } from '../protocol/control.js';
import type { Cut } from '../protocol/drop-agreement.js';
import type { CutKind } from '../rollback/input-queue.js';
import type { Bout } from './bout.js';
import type { Party } from './party.js';
import { type Peer, QUIET_MS } from './peer.js';

/** Honest peers notice the same loss at slightly different times. */
const MARGIN_MS: number = 2000;
/** The share of the timeout that is left when a peer counts as nearly lost. */
const NEARLY_LOST: number = 0.3;
const STALL_BEFORE_FORWARDING_MS: number = 100;

/** Decides who is still in the match: watches for silence, and carries out the agreement on those who are lost. */
export class Membership<Input, State> {
  /** A mask of the suspects whose logs we hold to their agreed end. */
  finalLogs: number = 0;
  private readonly party: Party;
  private readonly connectTimeout: number;
  private stranded: boolean = false;
  private waitedOut: boolean = false;
  private roundBeganAt: number = 0;

  constructor(party: Party, connectTimeout: number) {
    this.party = party;
    this.connectTimeout = connectTimeout;
  }

  update(bout: Bout<Input, State> | undefined): void {
    const { party } = this;
    const { agreement } = party;
    const stranded = this.isStranded(bout);
    if (this.stranded && !stranded) this.forgiveSilence();
    this.stranded = stranded;
    if (stranded && bout) bout.blockedSince = party.clock.awake;
    let suspects = stranded ? 0 : this.unreachable() | this.withholding(bout);
    for (const peer of party.peers) {
      if (!party.isMember(peer)) continue;
      if (peer.saidGoodbye || peer.superseded || this.watchSilence(peer) <= 0) suspects |= peer.bit;
      suspects |= this.judgeAccusations(peer);
    }
    // The wait for all of them ends together, or the last to time out would seem to have stayed.
    this.waitedOut = stranded && party.peers.some((peer) => party.isMember(peer) && this.timeLeft(peer) <= 0);
    this.suspect(this.waitedOut ? agreement.members : suspects, bout);
    if (agreement.pending) this.conclude(bout);
    if (party.peers.length > 1) this.chooseWants(bout);
  }

  /** Milliseconds until silence drops the peer. */
  timeLeft(peer: Peer): number {
    const { config, clock } = this.party;
    const allowed = peer.greeted
      ? config.disconnectTimeout + (this.stranded ? config.rejoinTimeout : 0)
      : this.connectTimeout;
    return allowed - (clock.awake - peer.aliveAt);
  }

  /** Whether all have been silent for so long that they may be playing on without us. */
  get cutOff(): boolean {
    const { peers, config } = this.party;
    return (
      this.stranded && peers.every((peer) => !this.party.isMember(peer) || this.timeLeft(peer) < config.rejoinTimeout)
    );
  }

  /** Applies to a new bout what was suspected or agreed before it began. */
  prepare(bout: Bout<Input, State>): void {
    const { agreement } = this.party;
    bout.peerOf.forEach((owner, player) => {
      const queue = bout.simulation.queues[player];
      if ((agreement.dropped >> owner) & 1) queue.cutAt(bout.firstTick, this.cutKind(this.party.peerAt(owner), true));
      else if ((agreement.pending >> owner) & 1) queue.heldAt = bout.firstTick;
    });
  }

  /**
   * When everyone falls silent the fault may be ours, and there is nobody to play on with. If seats are kept we wait
   * with the streams as they are, so that nothing is lost if the network comes back.
   */
  private isStranded(bout: Bout<Input, State> | undefined): boolean {
    const { party } = this;
    const { config, clock, agreement } = party;
    if (!config.rejoinTimeout || !bout || bout.simulation.over || agreement.pending) return false;
    const members = party.peers.filter((peer) => party.isMember(peer));
    const silent = (peer: Peer): boolean => peer.linkClosed || clock.awake - peer.aliveAt >= config.interruptTimeout;
    return (
      members.length > 0 &&
      members.every((peer) => silent(peer) && !peer.saidGoodbye && !peer.superseded && !peer.banned)
    );
  }

  /** When our network comes back, the first peer to be heard must not cost the others their place. */
  private forgiveSilence(): void {
    const { peers, clock, config } = this.party;
    const since = clock.awake - Math.min(config.interruptTimeout, config.disconnectTimeout / 2);
    for (const peer of peers) peer.aliveAt = Math.max(peer.aliveAt, since);
  }

  private cutKind({ saidGoodbye }: Peer, mayReturn: boolean): CutKind {
    return saidGoodbye ? 'quit' : mayReturn && this.party.config.rejoinTimeout ? 'away' : 'lost';
  }

  private watchSilence(peer: Peer): number {
    const { config, clock, events } = this.party;
    const timeLeft = this.timeLeft(peer);
    const interrupted = peer.greeted && clock.awake - peer.aliveAt >= config.interruptTimeout;
    if (interrupted && !peer.interrupted) events.emit('interrupted', { peer: peer.id, timeLeft });
    if (!interrupted && peer.interrupted) events.emit('resumed', { peer: peer.id });
    peer.interrupted = interrupted;
    if (timeLeft < NEARLY_LOST * config.disconnectTimeout) peer.nearlyLostAt = clock.awake;
    return timeLeft;
  }

  /** The members that no chain of open links leads to, who need not be waited for. */
  private unreachable(): number {
    const { peers, agreement } = this.party;
    const { members } = agreement;
    let reached = members;
    for (const peer of peers) if (peer.linkClosed || peer.banned) reached &= ~peer.bit;
    for (let before = 0; reached !== before && reached !== members; ) {
      before = reached;
      for (const peer of peers) if (reached & peer.bit) reached |= members & ~peer.closedLinks;
    }
    return members & ~reached;
  }

  /** Peers that keep talking but send no input would otherwise stall the match for good. */
  private withholding(bout: Bout<Input, State> | undefined): number {
    if (!bout?.blockers) return 0;
    const { agreement, clock, config, peers } = this.party;
    // While an agreement is under way, even somebody else's, honest peers stand still too.
    if (
      agreement.pending ||
      peers.some((peer) => this.party.isMember(peer) && agreement.unsharedBy(peer.index) & ~bout.blockers)
    ) {
      bout.blockedSince = Math.max(bout.blockedSince, clock.awake - 2 * STALL_BEFORE_FORWARDING_MS);
    }
    return clock.awake - bout.blockedSince > config.disconnectTimeout + MARGIN_MS ? bout.blockers : 0;
  }

  /**
   * An accusation is never taken on trust, or anyone could throw anyone out. If we do not come to share it, the accuser
   * can no longer play with all of us, and it is the one who goes.
   */
  private judgeAccusations(accuser: Peer): number {
    const { agreement, clock, config, peers } = this.party;
    const unshared = agreement.unsharedBy(accuser.index);
    if (unshared !== accuser.unshared) accuser.unsharedSince = clock.awake;
    accuser.unshared = unshared;
    if (!unshared) return 0;
    const accused = (test: (peer: Peer) => boolean): number =>
      peers.reduce((mask, peer) => (test(peer) ? mask | (peer.bit & unshared) : mask), 0);
    const waited = clock.awake - accuser.unsharedSince;
    if (waited > config.disconnectTimeout + MARGIN_MS) return accuser.bit;
    // Our own eyes bear it out if the accused came back to us only just in time, or has never come at all.
    return accused((peer) =>
      peer.greeted ? clock.awake - peer.nearlyLostAt < MARGIN_MS : waited > config.disconnectTimeout,
    );
  }

  private suspect(mask: number, bout: Bout<Input, State> | undefined): void {
    const { agreement, broadcast, clock, self } = this.party;
    if (!(mask & agreement.members & ~(1 << self))) return;
    agreement.suspects |= mask & ~(1 << self);
    this.roundBeganAt = clock.awake;
    const queues = bout?.simulation.queues ?? [];
    bout?.peerOf.forEach((owner, player) => {
      const queue = queues[player];
      if ((agreement.pending >> owner) & 1) queue.heldAt = Math.min(queue.heldAt, queue.end);
    });
    const report: Report = {
      type: 'report',
      suspects: agreement.suspects,
      bout: bout?.number ?? 0,
      inputs: queues.map((queue) => queue.end),
      logs: broadcast.ends,
    };
    agreement.add(self, report);
    broadcast.publish(report);
  }

  private conclude(bout: Bout<Input, State> | undefined): void {
    const { party } = this;
    const { agreement, clock, config } = party;
    const cut = agreement.cut();
    const owingLogs = cut ? this.owingLogs(cut) : agreement.missing;
    // This alone may let the bout begin that the inputs belong to.
    if (!owingLogs) this.finalLogs = agreement.suspects;
    const owing = owingLogs || this.owingInputs(cut as Cut, bout);
    if (!owing) this.drop(cut as Cut, bout);
    else if (clock.awake - this.roundBeganAt > 2 * (config.disconnectTimeout + MARGIN_MS)) this.suspect(owing, bout);
  }

  private owingLogs(cut: Cut): number {
    const { peers, agreement, broadcast } = this.party;
    const pending = peers.filter((peer) => agreement.pending & peer.bit);
    return reportersOf(cut, ({ logs }) => pending.some(({ index }) => logs[index] > broadcast.endOf(index)));
  }

  private owingInputs(cut: Cut, bout: Bout<Input, State> | undefined): number {
    const { pending } = this.party.agreement;
    return reportersOf(cut, (report) => {
      if (report.bout !== bout?.number) return report.bout > (bout?.number ?? 0);
      return bout.peerOf.some(
        (owner, player) => (pending >> owner) & 1 && report.inputs[player] > bout.simulation.queues[player].end,
      );
    });
  }

  private drop(cut: Cut, bout: Bout<Input, State> | undefined): void {
    const { party } = this;
    const { agreement } = party;
    const alone = agreement.members === 1 << party.self;
    const leavers = party.peers.filter((peer) => agreement.pending & peer.bit);
    const queues = bout?.simulation.queues ?? [];
    bout?.peerOf.forEach((owner, player) => {
      const leaver = leavers.find((peer) => peer.index === owner);
      if (leaver)
        queues[player].cutAt(
          cut.bout === bout.number ? cut.inputs[player] : bout.firstTick,
          this.cutKind(leaver, !this.waitedOut && !(alone && leaver.banned)),
        );
    });
    if (bout && alone && leavers.some((peer) => !peer.saidGoodbye)) {
      // Left alone by silence, all the others go on one tick: outliving them one by one would look like a win.
      const lost = queues.filter(
        (queue, player) => (agreement.pending >> bout.peerOf[player]) & 1 && queue.cutKind !== 'quit',
      );
      const first = Math.min(...lost.map((queue) => queue.cut));
      for (const queue of queues)
        if (queue.cut > first && Number.isFinite(queue.cut)) queue.cutAt(first, queue.cutKind);
    }
    agreement.dropped = agreement.suspects;
    for (const peer of leavers) {
      const reason = peer.saidGoodbye ? 'quit' : peer.banned ? 'misbehaved' : 'connection-lost';
      party.events.emit('peerLeft', { peer: peer.id, reason });
    }
  }

  private chooseWants(bout: Bout<Input, State> | undefined): void {
    const { party } = this;
    const { awake } = party.clock;
    let wants = party.agreement.pending;
    if (bout && awake - bout.blockedSince > STALL_BEFORE_FORWARDING_MS) wants |= bout.blockers;
    for (const peer of party.peers) if (party.age > QUIET_MS && !peer.isHeard(awake)) wants |= peer.bit;
    party.wants = wants & ~party.agreement.dropped;
  }
}

function reportersOf(cut: Cut, holdsMore: (report: Report) => boolean): number {
  return [...cut.reports].reduce((mask, [peer, report]) => (holdsMore(report) ? mask | (1 << peer) : mask), 0);
}
