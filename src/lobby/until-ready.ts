import { HitconfirmError } from '../base/error.js';
import type { PeerId } from '../transport/transport.js';
import type { Wait } from './cancellable.js';
import { asServerMembership, type Membership, type PlayerLinks } from './membership.js';

// Others start as soon as their own links are open, so a slow link is not waited for until it fails.
const SLOW_LINK_MS: number = 3000;
// When a member leaves, its link may close before the news arrives, which looks like a failure for a moment.
const FAILURE_MS: number = 1000;

type Outlook = 'ready' | 'partly-linked' | 'failed' | 'waiting';

/**
 * Resolves to the ids of all players, once the room is full and linked well enough to play. With `among`, which includes
 * this peer, only those members count.
 */
export function untilReady(
  membership: Membership,
  { signal, report }: Wait,
  among?: readonly PeerId[],
): Promise<PeerId[]> {
  return new Promise((resolve: (peers: PeerId[]) => void, reject: (error: unknown) => void): void => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let previous = '';
    const finish = (error?: unknown): void => {
      clearTimeout(timer);
      unwatch();
      if (error) reject(error);
      else resolve(playerIds(membership, among));
    };
    const check = (): void => {
      const closedBy = membership.closedBy();
      const others = membership.others(among);
      const isFull = others.size + 1 === (among?.length ?? membership.size);
      const outlook = isFull ? outlookOf(others) : 'waiting';
      const situation = `${outlook} ${playerIds(membership, among)}`;
      report(isFull ? 'connecting' : 'waiting');
      if (signal.aborted) return;
      if (outlook === 'ready') finish();
      else if (closedBy && (outlook === 'failed' || !isFull)) finish(closedBy);
      // At once, since the other end has failed too and may be about to leave.
      else if (outlook === 'failed' && noRoute(membership, among)) finish(noRoute(membership, among));
      else if (situation !== previous) {
        clearTimeout(timer);
        if (outlook === 'partly-linked') timer = setTimeout((): void => finish(), SLOW_LINK_MS);
        if (outlook === 'failed') timer = setTimeout((): void => finish(connectionFailed()), FAILURE_MS);
      }
      previous = situation;
    };
    const unwatch = membership.watch(check);
    signal.addEventListener('abort', (): void => finish(signal.reason));
    check();
  });
}

export function playerIds(membership: Membership, among?: readonly PeerId[]): PeerId[] {
  return [membership.transport.id, ...membership.others(among).keys()].sort();
}

function outlookOf(others: PlayerLinks): Outlook {
  const links = new Set(others.values());
  // One open link is enough, since a match forwards input through the others.
  if (links.has('open')) return links.size === 1 ? 'ready' : 'partly-linked';
  return links.has('connecting') ? 'waiting' : 'failed';
}

/** The error for a link that both ends know to have no route, if there is one. */
export function noRoute(membership: Membership, among?: readonly PeerId[]): HitconfirmError | undefined {
  const server = asServerMembership(membership);
  const why = [...membership.others(among).keys()].map((peer) => server?.whyNoRoute(peer)).find(Boolean);
  return why ? connectionFailed(why) : undefined;
}

export function connectionFailed(why: string = 'Across networks, it takes STUN and TURN servers'): HitconfirmError {
  return new HitconfirmError('connection-failed', `No connection could be made. ${why}`);
}
