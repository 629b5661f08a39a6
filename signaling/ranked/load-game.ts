import { checkGame, type Game, invalidGame } from '../../src/rollback/game.js';

/** The game that a module exports, as `game` or by default. `name` is how errors speak of the module. */
export async function loadGame(url: URL, name: string = url.href): Promise<Game<unknown, unknown>> {
  const module = await import(url.href).catch((error: unknown): never => {
    throw invalidGame(`Cannot load the game from ${name}: ${error}`);
  });
  const game = module.game ?? module.default;
  if (!game) throw invalidGame(`${name} has no export named game, and no default export`);
  checkGame(game);
  return game;
}
