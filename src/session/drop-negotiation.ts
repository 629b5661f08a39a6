import type { ControlLog } from '../protocol/control-log.js';
import type { Cut, Report } from '../protocol/drop-agreement.js';
import type { CutKind } from '../rollback/input-queue.js';
import { MARGIN_MS } from './drop-detection.js';
import type { RunningMatch } from './match-packet.js';
import type { Peer } from './peer.js';
import type { Roster } from './roster.js';

/** Carries out the agreement on lost peers: reports what we hold of them, and cuts their streams where all agree. */
export class DropNegotiation {
  readonly #roster: Roster;
  readonly #log: ControlLog;
  #finalLogs: number;
  #roundBeganAt: number = 0;

  constructor(roster: Roster, log: ControlLog) {
    this.#roster = roster;
    this.#log = log;
    this.#finalLogs = roster.agreement.dropped;
  }

  /** A mask of the suspects whose logs we hold to their agreed end. */
  get finalLogs(): number {
    return this.#finalLogs;
  }

  /** Applies to a new match what was suspected or agreed before it began. */
  prepare({ peerOf, queues, firstTick }: RunningMatch): void {
    const { agreement, context } = this.#roster;
    peerOf.forEach((owner, player) => {
      if ((agreement.dropped >> owner) & 1) queues[player].cutAt(firstTick, this.#cutKind(context.peerAt(owner), true));
      else if ((agreement.pending >> owner) & 1) queues[player].holdAt(firstTick);
    });
  }

  /** Begins a round, unless all in the mask are suspected already. */
  suspect(peers: number, match: RunningMatch | undefined): void {
    const { agreement, context } = this.#roster;
    const others = peers & agreement.members & ~(1 << context.self);
    if (!others) return;
    agreement.suspect(others);
    this.#roundBeganAt = context.clock.awake;
    match?.queues.forEach((queue, player) => {
      if ((agreement.pending >> match.peerOf[player]) & 1) queue.holdAt(queue.end);
    });
    const inputs = match?.queues.map((queue) => queue.end) ?? [];
    const { suspects } = agreement;
    const report: Report = { type: 'report', suspects, match: match?.number ?? 0, inputs, logs: this.#log.ends };
    agreement.add(context.self, report);
    this.#log.publish(report);
  }

  /** Ends the round once all have reported, and we hold all that any of them holds. */
  conclude(match: RunningMatch | undefined, mayReturn: boolean): void {
    const { agreement, context } = this.#roster;
    const cut = agreement.cut();
    const owingLogs = cut ? this.#owingLogs(cut) : agreement.missing;
    // This alone may let the match begin that the inputs belong to.
    if (!owingLogs) this.#finalLogs = agreement.suspects;
    const owing = owingLogs || this.#owingInputs(cut as Cut, match);
    const isOverdue = context.clock.awake - this.#roundBeganAt > 2 * (context.terms.disconnectTimeout + MARGIN_MS);
    if (!owing) this.#drop(cut as Cut, match, mayReturn);
    else if (isOverdue) this.suspect(owing, match);
  }

  #owingLogs(cut: Cut): number {
    const { agreement, context } = this.#roster;
    const pending = context.peers.filter((peer) => agreement.pending & peer.bit);
    return reportersOf(cut, ({ logs }) => pending.some(({ index }) => logs[index] > this.#log.endOf(index)));
  }

  #owingInputs(cut: Cut, match: RunningMatch | undefined): number {
    const { pending } = this.#roster.agreement;
    return reportersOf(cut, (report) => {
      if (report.match !== match?.number) return report.match > (match?.number ?? 0);
      return match.queues.some(
        (queue, player) => (pending >> match.peerOf[player]) & 1 && report.inputs[player] > queue.end,
      );
    });
  }

  #drop(cut: Cut, match: RunningMatch | undefined, mayReturn: boolean): void {
    const { agreement, context, quit } = this.#roster;
    const leavers = context.peers.filter((peer) => agreement.pending & peer.bit);
    if (match) this.#cutStreams(cut, match, leavers, mayReturn);
    agreement.drop();
    for (const peer of leavers) {
      const reason = quit & peer.bit ? 'quit' : peer.banned ? 'misbehaved' : 'connection-lost';
      context.events.emit('peerLeft', { peer: peer.id, reason });
    }
  }

  #cutStreams(cut: Cut, match: RunningMatch, leavers: readonly Peer[], mayReturn: boolean): void {
    const { deserted } = this.#roster;
    let firstLost = Number.POSITIVE_INFINITY;
    match.queues.forEach((queue, player) => {
      const leaver = leavers.find((peer) => peer.index === match.peerOf[player]);
      if (!leaver) return;
      const tick = cut.match === match.number ? cut.inputs[player] : match.firstTick;
      queue.cutAt(tick, this.#cutKind(leaver, mayReturn && !(deserted && leaver.banned)));
      if (queue.cutKind !== 'quit') firstLost = Math.min(firstLost, tick);
    });
    // Left alone by silence, all the others go on one tick: outliving them one by one would look like a win.
    for (const queue of deserted ? match.queues : []) {
      if (queue.cut > firstLost && Number.isFinite(queue.cut)) queue.cutAt(firstLost, queue.cutKind);
    }
  }

  #cutKind(peer: Peer, mayReturn: boolean): CutKind {
    if (this.#roster.quit & peer.bit) return 'quit';
    return mayReturn && this.#roster.context.terms.rejoinTimeout ? 'away' : 'lost';
  }
}

function reportersOf(cut: Cut, holdsMore: (report: Report) => boolean): number {
  return [...cut.reports].reduce((mask, [peer, report]) => (holdsMore(report) ? mask | (1 << peer) : mask), 0);
}
