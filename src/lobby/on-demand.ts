// The parts that a page's bundler may split off. Recovery and the relay are inside them and never on their own, since
// those are needed just when the network fails.
import { HitconfirmError } from '../base/error.js';

export function loadMatch(): Promise<typeof import('../match/create-match.js')> {
  return loaded('matches', import('../match/create-match.js'));
}

/** Starts the download while the server is being asked. `play` tries again if it fails, and tells of that. */
export function prefetchMatch(): void {
  loadMatch().catch((): void => {});
}

export function loaded<Module>(what: string, importing: Promise<Module>): Promise<Module> {
  return importing.catch((cause: unknown): never => {
    const remedy = 'The network is down, or the site has been updated. Reload the page';
    throw new HitconfirmError('load-failed', `hitconfirm's code for ${what} could not be loaded. ${remedy}`, { cause });
  });
}
