import { indicesIn } from '../rollback/flow.js';
import type { MatchContext } from '../session/match-context.js';
import type { Session } from '../session/session.js';
import type { TickLoop } from './tick-loop.js';

/** A game may close its match once it has ended, so the end waits this long for a report that is on its way. */
const REPORT_WAIT_MS: number = 1000;
/** How long `allowResync` keeps a match going for a call of `resync`, after the desync or its report. */
const RESYNC_WAIT_MS: number = 2000;

/** What has come of the desyncs of one loop. */
interface Incident {
  readonly loop: object;
  readonly noticedAt: number;
  explainedAt: number;
  isHandled: boolean;
}

/** Decides what a desync does to a match: it is never silent, and a state that most peers lack never gives a win. */
export class DesyncPolicy {
  /** Whether a desync report is being made. */
  isExplaining: () => boolean = () => false;
  readonly #context: MatchContext;
  #incident: Incident | undefined;

  constructor(context: MatchContext) {
    this.#context = context;
  }

  /** `stop` ends the match as a desync. `wait` comes before that, and keeps it from ending in any other way. */
  judge<Input, State>({ dispute, results }: Session, loop: TickLoop<Input, State>): 'play' | 'wait' | 'stop' {
    const against = dispute.update(loop);
    if (!against && !loop.packet.desyncs.size) return 'play';
    const { awake } = this.#context.clock;
    const incident = this.#incident?.loop === loop ? this.#incident : this.#notice(loop);
    incident.isHandled ||= this.#context.events.isHeeded('desync');
    if (this.isExplaining()) incident.explainedAt = awake;
    if (!against) return 'play';

    const { ending, confirmed } = loop.simulation;
    const outcome = ending?.outcome;
    const hasEndedEarlier = (peer: number): boolean => {
      const vote = results.voteOf(peer, loop);
      return !!vote && !vote.halted && vote.tick < (outcome ? ending.tick : confirmed);
    };
    const lacksInput = against & dispute.stopped(loop) || indicesIn(against).some(hasEndedEarlier);
    const awaitsResync = this.#context.terms.allowResync && awake - incident.explainedAt < RESYNC_WAIT_MS;
    // `match.end()` names no winner. After a halt, which others may have acted on, the next session judges afresh.
    const mayGoOn = outcome
      ? incident.isHandled && outcome.endedBy !== undefined
      : incident.isHandled || awaitsResync || ending;
    if (mayGoOn && !lacksInput) return 'play';
    return this.isExplaining() && awake - incident.noticedAt < REPORT_WAIT_MS ? 'wait' : 'stop';
  }

  #notice<Input, State>(loop: TickLoop<Input, State>): Incident {
    const { clock, events } = this.#context;
    const isHandled = events.isHeeded('desync');
    if (!isHandled) {
      const tick = Math.min(loop.simulation.confirmed, ...loop.packet.desyncs.values());
      console.error(
        `hitconfirm: desync at tick ${tick} or before: the players' games differ. To find the cause, run syncTest ` +
          'from hitconfirm/testing on your game, or call explainDesyncs(match, console.log) on every peer.',
      );
    }
    this.#incident = { loop, noticedAt: clock.awake, explainedAt: clock.awake, isHandled };
    return this.#incident;
  }
}
