import { Command, type PackedInput } from '../input/codec.js';
import type { CommandRequest, MatchResult, Rules, Setup } from './game.js';
import type { InputQueue } from './input-queue.js';
import type { RulesRunner } from './rules-runner.js';

/** A result as the inputs alone give it, before the peers have compared it. */
export type FlowResult = Omit<MatchResult, 'majority'>;

/**
 * Where the match stands between two ticks. It follows from the input streams alone, so it is the same on every peer,
 * and it rolls back with the state. Sets of players are bit masks.
 */
export interface Flow {
  readonly pausedBy: number | undefined;
  readonly pausedAt: number;
  readonly pausesUsed: readonly number[];
  readonly held: boolean;
  readonly holdsEnded: number;
  readonly ready: number;
  readonly forfeited: number;
  readonly quit: number;
  readonly lost: number;
  /** Who is lost for now but may come back, and since which tick. `alone` is set while that leaves one peer. */
  readonly away: number;
  readonly awaySince: readonly number[];
  readonly alone: boolean;
  /** Stopped, so that the peers can take a player back or resync, and go on from here in a new session. */
  readonly halted: boolean;
  /** Whose command the rules refused on the tick before. */
  readonly refused: number;
  /** Only where that is limited: for each player, the ticks for which it has paused or been unready. */
  readonly stalled?: readonly number[] | undefined;
  readonly result: FlowResult | undefined;
}

export const FIRST_FLOW: Flow = {
  pausedBy: undefined,
  pausedAt: 0,
  pausesUsed: [],
  held: false,
  holdsEnded: 0,
  ready: 0,
  forfeited: 0,
  quit: 0,
  lost: 0,
  away: 0,
  awaySince: [],
  alone: false,
  halted: false,
  refused: 0,
  result: undefined,
};

export const COMMAND_NAMES = ['none', 'pause', 'resume', 'forfeit', 'end', 'ready', 'halt'] as const;

export function goneIn(flow: Flow): number {
  return flow.forfeited | flow.quit | flow.lost;
}

export function isPlaying(flow: Flow): boolean {
  return flow.pausedBy === undefined && !flow.held && !flow.alone && !flow.halted && !flow.result;
}

export function indicesIn(mask: number): number[] {
  const indices: number[] = [];
  for (let i = 0; mask >> i; i++) if ((mask >> i) & 1) indices.push(i);
  return indices;
}

export function withPlayersBack(flow: Flow, players: number, peerOf: readonly number[]): Flow {
  return withAway({ ...flow, halted: false, refused: 0 }, flow.away & ~players, peerOf);
}

function withAway(flow: Flow, away: number, peerOf: readonly number[]): Flow {
  const present = ((1 << peerOf.length) - 1) & ~goneIn(flow) & ~away;
  return { ...flow, away, alone: away !== 0 && peersIn(present, peerOf) <= 1 };
}

/** The peers who hold any of these players. Both are masks. */
export function peersOf(players: number, peerOf: readonly number[]): number {
  return peerOf.reduce((mask, peer, player) => mask | (((players >> player) & 1) << peer), 0);
}

/** The players that these peers hold. Both are masks. */
export function playersOf(peers: number, peerOf: readonly number[]): number {
  return peerOf.reduce((mask, peer, player) => mask | (((peers >> peer) & 1) << player), 0);
}

function peersIn(players: number, peerOf: readonly number[]): number {
  return indicesIn(peersOf(players, peerOf)).length;
}

export interface FlowTerms {
  readonly setup: Setup;
  /** For each player, a number that tells their peer from the others. */
  readonly peerOf: readonly number[];
  /** How long a player may be away. */
  readonly rejoinTicks: number;
  /** For how long, in all, a player may pause or be unready after a hold. Play then goes on by itself. */
  readonly stallTicks?: number | undefined;
}

/** Applies commands and departures to the flow, and tells the game's hooks. */
export class FlowRules<Input, State> {
  readonly #rules: Rules<State> | undefined;
  readonly #runner: RulesRunner<Input, State>;
  readonly #state: State;
  readonly #peerOf: readonly number[];
  readonly #everyone: number;
  readonly #rejoinTicks: number;
  readonly #longestPause: number;
  readonly #stallTicks: number | undefined;

  constructor(rules: Rules<State> | undefined, runner: RulesRunner<Input, State>, state: State, terms: FlowTerms) {
    const { peerOf, rejoinTicks, stallTicks, setup } = terms;
    this.#rejoinTicks = rejoinTicks;
    this.#stallTicks = stallTicks;
    this.#rules = rules;
    this.#runner = runner;
    this.#state = state;
    this.#peerOf = peerOf;
    this.#everyone = (1 << peerOf.length) - 1;
    this.#longestPause = (rules?.maxPauseSeconds ?? Number.POSITIVE_INFINITY) * setup.tickRate;
  }

  /** The flow once this tick's departures and commands are in. Returns `before` itself on an ordinary tick. */
  begin(
    before: Flow,
    tick: number,
    frame: number,
    queues: readonly InputQueue[],
    inputs: readonly PackedInput[],
  ): Flow {
    let flow = before.refused ? { ...before, refused: 0 } : before;
    if (flow.result || flow.halted) return flow;
    for (let player = 0; player < queues.length; player++) {
      if (queues[player].cut === tick || (flow.away >> player) & 1)
        flow = this.#depart(flow, player, tick, queues[player]);
    }
    let endedBy: number | undefined;
    let haltAsked = false;
    for (let player = 0; player < inputs.length; player++) {
      const { command } = inputs[player];
      const bit = 1 << player;
      haltAsked ||= command === Command.halt;
      if (command === Command.none || command === Command.halt || goneIn(flow) & bit) continue;
      if (command === Command.ready) flow = { ...flow, ready: flow.ready | bit };
      else if (!this.#applies(command, before, flow)) continue;
      else if (!this.#allows(command, player, before)) flow = { ...flow, refused: flow.refused | bit };
      else if (command === Command.pause) flow = this.#pause(flow, player, tick);
      else if (command === Command.resume) flow = this.#resume(flow);
      else if (command === Command.forfeit) flow = { ...flow, forfeited: flow.forfeited | bit };
      else endedBy ??= player;
    }
    const gone = goneIn(flow);
    if (gone !== goneIn(before) || flow.away !== before.away) flow = withAway(flow, flow.away & ~gone, this.#peerOf);
    if (gone !== goneIn(before) && this.#nobodyToPlay(gone)) {
      // Silence may be our own fault, so it never makes a winner.
      if (flow.lost & ~goneIn(before)) return this.end(flow, [], 'connection-lost', frame);
      return this.end(flow, indicesIn(this.#everyone & ~gone), 'forfeit', frame);
    }
    if (endedBy !== undefined) return this.end(flow, [], 'ended', frame, { endedBy });
    if (haltAsked) return { ...flow, halted: true };
    flow = this.#countStall(flow);
    // Whoever has used up its time is no longer waited for.
    const absent = gone | flow.away | this.#outOfTime(flow);
    if (flow.held && (flow.ready | absent) === this.#everyone) {
      flow = { ...flow, held: false, holdsEnded: flow.holdsEnded + 1, ready: 0 };
    }
    if (flow.pausedBy === undefined) return flow;
    return (absent >> flow.pausedBy) & 1 || tick - flow.pausedAt >= this.#longestPause ? this.#resume(flow) : flow;
  }

  end(flow: Flow, winners: readonly number[], reason: string, frame: number, by?: { endedBy: number }): Flow {
    const outcome = Object.freeze({ winners: Object.freeze([...winners]), reason, frame });
    // Without `endedBy`: a game may keep the outcome in its state, whose checksums stored replays hold.
    this.#runner.onEnd(this.#state, outcome);
    return { ...flow, result: { ...outcome, ...by } };
  }

  /** Judged by the start of the tick: of two pauses the first counts, and a resume cannot undo a pause made with it. */
  #applies(command: number, before: Flow, flow: Flow): boolean {
    if (command === Command.pause) return before.pausedBy === undefined && flow.pausedBy === undefined;
    return command !== Command.resume || (before.pausedBy !== undefined && flow.pausedBy !== undefined);
  }

  #allows(command: number, player: number, flow: Flow): boolean {
    const { pausedBy, pausesUsed } = flow;
    const rules = this.#rules;
    const limit = rules?.pausesPerPlayer ?? Number.POSITIVE_INFINITY;
    if (command === Command.pause && ((pausesUsed[player] ?? 0) >= limit || (this.#outOfTime(flow) >> player) & 1))
      return false;
    const request = { command: COMMAND_NAMES[command], player, pausedBy } as CommandRequest;
    return rules?.allow ? rules.allow(request, this.#state) : true;
  }

  #countStall(flow: Flow): Flow {
    if (this.#stallTicks === undefined) return flow;
    const stalling = flow.pausedBy === undefined ? (flow.held ? ~flow.ready : 0) : 1 << flow.pausedBy;
    if (!(stalling & this.#everyone)) return flow;
    return {
      ...flow,
      stalled: this.#peerOf.map((_, player) => (flow.stalled?.[player] ?? 0) + ((stalling >> player) & 1)),
    };
  }

  #outOfTime({ stalled }: Flow): number {
    const limit = this.#stallTicks ?? Number.POSITIVE_INFINITY;
    return stalled?.reduce((mask, ticks, player) => (ticks >= limit ? mask | (1 << player) : mask), 0) ?? 0;
  }

  #pause(flow: Flow, player: number, tick: number): Flow {
    const pausesUsed = this.#peerOf.map((_, other) => (flow.pausesUsed[other] ?? 0) + (other === player ? 1 : 0));
    this.#runner.onPause(this.#state, player);
    return { ...flow, pausedBy: player, pausedAt: tick, pausesUsed };
  }

  #resume(flow: Flow): Flow {
    this.#runner.onResume(this.#state);
    return { ...flow, pausedBy: undefined };
  }

  #nobodyToPlay(gone: number): boolean {
    const left = this.#everyone & ~gone;
    return peersIn(this.#everyone, this.#peerOf) > 1 ? peersIn(left, this.#peerOf) <= 1 : indicesIn(left).length <= 1;
  }

  #depart(flow: Flow, player: number, tick: number, { cutKind }: InputQueue): Flow {
    const bit = 1 << player;
    const lost = { ...flow, lost: flow.lost | bit };
    if (flow.away & bit) return tick - flow.awaySince[player] < this.#rejoinTicks ? flow : lost;
    if ((flow.quit | flow.lost) & bit) return flow;
    if (cutKind === 'quit') return { ...flow, quit: flow.quit | bit };
    if (cutKind === 'lost' || flow.forfeited & bit) return lost;
    return {
      ...flow,
      away: flow.away | bit,
      awaySince: this.#peerOf.map((_, other) => (other === player ? tick : (flow.awaySince[other] ?? 0))),
    };
  }
}
