import { HitconfirmError } from '../../src/base/error.js';
import { checkGame, type Game } from '../../src/rollback/game.js';

/** The game that a module exports, as `game` or by default. `name` is how errors speak of the module. */
export async function loadGame(url: URL, name: string = url.href): Promise<Game<unknown, unknown>> {
  const module = await import(url.href).catch((error: unknown): never => {
    throw new HitconfirmError('invalid-game', `Cannot load the game from ${name}: ${error}`);
  });
  const game = module.game ?? module.default;
  if (!game) throw new HitconfirmError('invalid-game', `${name} has no export named game, and no default export`);
  checkGame(game);
  return game;
}
