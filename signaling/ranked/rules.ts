// The rules of a ranked match. A changed client can always turn its loss into a dispute, so they aim at three things:
//
// 1. An honest player who stays is never given a loss, unless the true inputs give it.
// 2. Nobody wins on their own word.
// 3. Leaving, in whatever way, is no way out of a loss.
//
// What the agreed ticks show when they are resimulated comes first. Only if they show nothing does it matter who stayed.
import type { Outcome } from '../../src/rollback/game.js';
import type { Verdict } from '../../src/wire/ranked.js';
import type { Attendance } from './attendance.js';
import type { Findings } from './job.js';

export interface RefereeLimits {
  /** For the second player's login. */
  readonly joinMs: number;
  /** For the match to begin, which includes character select. */
  readonly startMs: number;
  /** For a word that may be on its way. Two who go within this time of each other have gone together. */
  readonly graceMs: number;
  /** For which one player may hold the game up, in all. */
  readonly stallMs: number;
  readonly matchMs: number;
  /** Of one player's records. */
  readonly streamBytes: number;
}

export interface Ruling {
  readonly outcome: Verdict['outcome'];
  readonly reason: string;
  /** Players. */
  readonly winners?: readonly number[];
}

const NEVER_BEGAN: Ruling = { outcome: 'void', reason: 'never-began' };

function abandonedBy(player: number, reason: string): Ruling {
  return { outcome: 'abandoned', reason, winners: [1 - player] };
}

/** What a resimulation settles, if anything. */
export function rulingAfter({ failure, end, staller }: Findings): Ruling | undefined {
  if (failure) return { outcome: 'void', reason: failure };
  if (end?.endedBy.length === 2) return { outcome: 'void', reason: 'ended' };
  if (end?.endedBy.length === 1) return abandonedBy(end.endedBy[0], 'ended');
  if (end) return { outcome: 'decided', reason: end.reason, winners: end.winners };
  return staller === undefined ? undefined : abandonedBy(staller, 'stalled');
}

/**
 * Whether what was found in one player's record alone replaces a ruling. A player's word counts only against itself:
 * that the one who left had won already, or that it gave the match up by a command of its own.
 */
export function concedes(player: number, found: Ruling, ruling: Ruling): boolean {
  if (found.winners?.length !== 1 || found.winners[0] === player) return false;
  if (ruling.outcome === 'abandoned') return ruling.winners?.[0] === player;
  return ruling.outcome === 'disputed' && (found.reason === 'forfeit' || found.reason === 'ended');
}

/** Whether a record that claims this result is worth resimulating for that. */
export function mayConcede(player: number, { winners, reason }: Outcome, ruling: Ruling): boolean {
  return concedes(player, { outcome: 'decided', reason, winners: reason === 'ended' ? [1 - player] : winners }, ruling);
}

/** The rules of who stays and who goes. Times are on the referee's clock, which begins at the first login. */
export class Rules {
  readonly #players: readonly Attendance[];
  readonly #rejoinTimeout: number;
  readonly #limits: RefereeLimits;
  /** By player: when its record began. */
  readonly #beganAt: (number | undefined)[] = [undefined, undefined];
  /** By player: when its departure was known. */
  readonly #goneAt: (number | undefined)[] = [undefined, undefined];
  #stuckMs: number = 0;
  /** The first reason why the match cannot be decided. */
  #impasse: { readonly ruling: Ruling; readonly at: number } | undefined;

  constructor(players: readonly Attendance[], rejoinTimeout: number, limits: RefereeLimits) {
    this.#players = players;
    this.#rejoinTimeout = rejoinTimeout;
    this.#limits = limits;
  }

  /** From the first record of either, both must be heard. */
  begin(player: number, now: number): void {
    if (this.#firstRecordAt === undefined) for (const each of this.#players) each.expectFrom(now);
    this.#beganAt[player] ??= now;
  }

  dispute(reason: string, now: number): void {
    this.#impasse ??= { ruling: { outcome: 'disputed', reason }, at: now };
  }

  /** Lets time pass. `progressed` is whether more ticks were agreed in it. */
  pass(now: number, elapsed: number, progressed: boolean): void {
    const began = this.#firstRecordAt;
    if (began === undefined) return;
    const timeout = this.#rejoinTimeout;
    for (const player of this.#players) player.countSilence(now, elapsed, timeout, timeout + this.#limits.stallMs);
    // The time in which a player is away is not counted twice, so that a slow reload is no dispute.
    if (progressed) this.#stuckMs = 0;
    else if (this.#players.every((player) => player.isHere(now))) this.#stuckMs += elapsed;
    if (this.#stuckMs > timeout) this.dispute('no-progress', now);
    if (now - began > this.#limits.matchMs)
      this.#impasse ??= { ruling: { outcome: 'void', reason: 'too-long' }, at: now };
  }

  /** The ruling that is due, if one is. */
  rule(now: number): Ruling | undefined {
    const [first, second] = this.#players;
    if (first.departure) this.#goneAt[0] ??= now;
    if (second.departure) this.#goneAt[1] ??= now;
    if (this.#beganAt.includes(undefined)) return this.#beforeTheStart(now);
    if (first.departure && second.departure) return this.#bothWent();
    if (first.departure || second.departure) return this.#oneWent(first.departure ? 0 : 1);
    return this.#bothStay();
  }

  get #firstRecordAt(): number | undefined {
    const [first, second] = this.#beganAt;
    return first === undefined || second === undefined ? (first ?? second) : Math.min(first, second);
  }

  /** A match that has not begun is void, and nobody may play on for long without streaming. */
  #beforeTheStart(now: number): Ruling | undefined {
    const { joinMs, startMs, graceMs } = this.#limits;
    const began = this.#firstRecordAt;
    if (began === undefined) {
      const isMissing = ({ seenAt, connected }: Attendance): boolean =>
        seenAt === undefined ? now > joinMs : !connected && now - seenAt > this.#rejoinTimeout;
      const isOff = this.#players.some((player) => player.departure || player.finished || isMissing(player));
      return isOff || now > startMs ? NEVER_BEGAN : undefined;
    }
    const late = this.#beganAt.indexOf(undefined);
    const { departure, connected } = this.#players[late];
    if (this.#players[1 - late].departure || this.#players[late].stayedPast(began + graceMs)) return NEVER_BEGAN;
    // The one exception: it keeps its socket open and says nothing at all, while the other's record runs.
    if (departure === 'silent' && connected) return this.#oneWent(late);
    return departure ? NEVER_BEGAN : undefined;
  }

  /** Nobody is to blame, unless one quit only after the other had long been silent. */
  #bothWent(): Ruling {
    for (const [player, { departure, excused, seenAt = 0 }] of this.#players.entries()) {
      const other = this.#players[1 - player];
      const wasWaitedFor = other.departure === 'quit' && (other.seenAt ?? 0) > seenAt + this.#limits.graceMs;
      if (departure === 'silent' && !excused && wasWaitedFor) return abandonedBy(player, 'silent');
    }
    return { outcome: 'void', reason: this.#players.some(({ excused }) => excused) ? 'server-lost' : 'both-went' };
  }

  /** The other wins, once it has been heard after that. */
  #oneWent(leaver: number): Ruling | undefined {
    const { departure, excused } = this.#players[leaver];
    if (excused) return { outcome: 'void', reason: 'server-lost' };
    const goneAt = (this.#goneAt[leaver] as number) + (departure === 'quit' ? this.#limits.graceMs : 0);
    return this.#players[1 - leaver].stayedPast(goneAt) ? abandonedBy(leaver, departure as string) : undefined;
  }

  /** An ordinary quit makes the records differ too, so both must still be there a moment later. */
  #bothStay(): Ruling | undefined {
    if (!this.#impasse) return undefined;
    const { ruling, at } = this.#impasse;
    return this.#players.every((player) => player.stayedPast(at + this.#limits.graceMs)) ? ruling : undefined;
  }
}
