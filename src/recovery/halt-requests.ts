import { TokenBucket } from '../base/token-bucket.js';
import { Command } from '../input/codec.js';
import type { Admission } from '../protocol/control.js';
import type { PlayedMatch } from '../record/record-writer.js';
import type { MatchContext } from '../session/match-context.js';
import type { HaltWishes } from '../session/result-agreement.js';
import type { Roster } from '../session/roster.js';

/** Counted in time played, so that long halts do not earn more of them. */
const HALTS_AT_ONCE: number = 8;
const HALTS_PER_SECOND: number = 0.1;
/** A peer who is no longer asking has gone, or has joined another side. */
const ADMISSION_LASTS_MS: number = 3000;

/** This peer's reasons to halt the match, and the limit on how often each peer may. */
export class HaltRequests {
  readonly #context: MatchContext;
  readonly #admissions: Map<number, { readonly admission: Admission; readonly at: number }> = new Map();
  /** By peer. The others get twice ours, so that an honest one never runs out. */
  readonly #limits: readonly TokenBucket[];
  #source: number | undefined;
  #commanded: object | undefined;

  constructor(context: MatchContext) {
    this.#context = context;
    this.#limits = context.ids.map((_, peer) => {
      const slack = peer === context.self ? 1 : 2;
      return new TokenBucket(slack * HALTS_PER_SECOND, slack * HALTS_AT_ONCE);
    });
  }

  admit(admission: Admission): void {
    this.#admissions.set(admission.peer, { admission, at: this.#context.clock.awake });
  }

  resync(source: number): void {
    this.#source ??= source;
  }

  /** Whether to give the command now: there is a reason, and the limit allows it. Otherwise the reason waits. */
  isDue<Input, State>(loop: PlayedMatch<Input, State>, roster: Roster): boolean {
    if (this.#commanded === loop || (this.#source === undefined && !this.#admissions.size)) return false;
    const { clock, self } = this.#context;
    for (const [peer, { at }] of this.#admissions) {
      const isBack = roster.isMember(this.#context.peerAt(peer));
      if (isBack || clock.awake - at > ADMISSION_LASTS_MS) this.#admissions.delete(peer);
    }
    if ((this.#source === undefined && !this.#admissions.size) || !this.#limits[self].take(playedMs(loop)))
      return false;
    this.#commanded = loop;
    return true;
  }

  /** For our vote, whoever caused the halt. */
  readonly take = (): HaltWishes => {
    const wishes = { admits: [...this.#admissions.values()].map(({ admission }) => admission), source: this.#source };
    this.#admissions.clear();
    this.#source = undefined;
    return wishes;
  };

  /** Once a match has halted: bans whoever caused that and was past its limit. */
  charge<Input, State>(loop: PlayedMatch<Input, State>): void {
    const tick = loop.simulation.confirmed - 1;
    for (const peer of this.#context.peers) {
      const queues = loop.simulation.queues.filter(
        (queue, player) => loop.info.peerOf[player] === peer.index && tick < queue.cut,
      );
      const hasHalted = queues.some((queue) => queue.real(tick).command === Command.halt);
      if (hasHalted && !this.#limits[peer.index].take(playedMs(loop))) peer.ban('halting');
    }
  }
}

function playedMs<Input, State>({ simulation, info }: PlayedMatch<Input, State>): number {
  return simulation.confirmed * (1000 / info.setup.tickRate);
}
