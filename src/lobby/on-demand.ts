// The parts that a page's bundler may split off. Recovery and the relay are inside them and never on their own, since
// those are needed just when the network fails.
import { HitconfirmError } from '../base/error.js';

const SLOW_MS: number = 8000;

export function loadMatch(): Promise<typeof import('../match/create-match.js')> {
  return loaded('matches', import('../match/create-match.js'));
}

/** Starts the download while the server is being asked. `play` tries again if it fails, and tells of that. */
export function prefetchMatch(): void {
  loadMatch().catch((): void => {});
}

export function loaded<Module>(what: string, importing: Promise<Module>): Promise<Module> {
  // An older Rollup puts shared code in the entry chunk, which then waits for a chunk that waits for it.
  const hint = 'If the page awaits a room at its top level, update Rollup, which Vite uses, or await in a function';
  const timer = setTimeout(
    (): void => console.warn(`hitconfirm: the code for ${what} has not loaded. ${hint}`),
    SLOW_MS,
  );
  return importing
    .finally((): void => clearTimeout(timer))
    .catch((cause: unknown): never => {
      const remedy = 'The network is down, or the site has been updated. Reload the page';
      throw new HitconfirmError('load-failed', `hitconfirm's code for ${what} could not be loaded. ${remedy}`, {
        cause,
      });
    });
}
