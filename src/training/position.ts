import { Command, type PackedInput } from '../input/codec.js';
import type { TickLoop } from '../match/tick-loop.js';
import { differences } from '../protocol/handshake.js';
import type { Setup } from '../rollback/game.js';
import type { Moment } from '../rollback/simulation.js';

/** With the game's state, all that decides how a local match goes on. */
export interface Position<Input> {
  readonly moment: Moment<Input>;
  /** For each player, what has been sampled and waits out the input delay. */
  readonly delayed: readonly (readonly PackedInput[])[];
  /** Whether `ready` has been called for the present hold, or the next. */
  readonly isReady: boolean;
}

export function positionOf<Input, State>({ simulation, localPlayers }: TickLoop<Input, State>): Position<Input> {
  const { tick, queues } = simulation;
  return {
    moment: simulation.confirmedMoment(),
    delayed: queues.map((queue) => Array.from({ length: queue.end - tick }, (_, ahead) => queue.real(tick + ahead))),
    isReady: localPlayers.isReady,
  };
}

/** For each player, the commands that have been given and have not taken effect, oldest first. */
export function pendingCommands<Input, State>(loop: TickLoop<Input, State>): number[][] {
  const { delayed } = positionOf(loop);
  return loop.localPlayers.inputs.map(({ player, waitingCommands }) => [
    ...delayed[player].map(({ command }) => command),
    ...waitingCommands,
  ]);
}

/** Who will have paused once the pending commands have taken effect. */
export function comingPauser<Input, State>(loop: TickLoop<Input, State>): number | undefined {
  if (loop.over) return undefined;
  const pending = pendingCommands(loop);
  let { pausedBy } = loop.simulation.confirmedFlow;
  for (let ahead = 0; pending.some(({ length }) => ahead < length); ahead++) {
    for (const [player, commands] of pending.entries()) {
      if (commands[ahead] === Command.pause) pausedBy ??= player;
      if (commands[ahead] === Command.resume) pausedBy = undefined;
    }
  }
  return pausedBy;
}

/** A game may keep parts of its setup outside its snapshots. The seed is left out, since every rematch has a new one. */
export function setupDifferences(ours: Setup, theirs: Setup): string[] {
  return differences({ ...ours, seed: 0 }, { ...theirs, seed: 0 });
}
