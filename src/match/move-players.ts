import type { Game } from '../rollback/game.js';
import type { Simulation } from '../rollback/simulation.js';
import { LocalPlayers } from './local-players.js';
import type { TickLoop } from './tick-loop.js';

/** A loop's players in the simulation that goes on after a halt, with all that they hold and have asked for. */
export function playersIn<Input, State>(
  game: Game<Input, State>,
  simulation: Simulation<Input, State>,
  { localPlayers, simulation: last }: TickLoop<Input, State>,
): LocalPlayers<Input, State> {
  if (simulation === last) return localPlayers;
  const { inputs } = localPlayers;
  const [ranges, delays] = [inputs.map(({ range }) => range), inputs.map(({ delay }) => delay)];
  const moved = new LocalPlayers(game, simulation, inputs[0].player, ranges, delays);
  for (const [i, { player, waitingCommands }] of inputs.entries()) {
    const [from, to] = [last.queues[player], simulation.queues[player]];
    to.restart(Math.max(0, last.confirmed - 1));
    while (to.end < from.end) to.add(from.real(to.end));
    for (const command of waitingCommands) moved.inputs[i].command(command);
  }
  if (localPlayers.isReady) moved.ready();
  return moved;
}
