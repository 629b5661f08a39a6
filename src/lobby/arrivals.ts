import type { PeerId } from '../transport/transport.js';
import { asServerMembership, type Membership } from './membership.js';

const EARLIER_PLAYER_MS: number = 400;
// Longer, so that a newcomer who leaves as soon as its own `play` resolves is gone before the others' does.
const NEWCOMER_MS: number = 470;
/** The same for a newcomer whose `play` has had to wait for the link. */
const NEW_LINK_MS: number = 100;

/**
 * A page may join, leave and join again within moments, as in React's strict mode, and a match cannot change its peers.
 * So `play` lets each arrival settle. This returns what tells the milliseconds until all the given peers have.
 */
export function watchArrivals(membership: Membership): (peers: readonly PeerId[]) => number {
  // Those whom quick match has brought together have accepted already.
  const earlierMs = asServerMembership(membership)?.seekers.length ? 0 : EARLIER_PLAYER_MS;
  const settledAt = new Map([...membership.others().keys()].map((id) => [id, performance.now() + earlierMs]));
  const unlinkedNewcomers = new Set<PeerId>();
  membership.watch((): void => {
    const others = membership.others();
    for (const id of settledAt.keys()) {
      if (others.has(id)) continue;
      settledAt.delete(id);
      unlinkedNewcomers.delete(id);
    }
    for (const [id, link] of others) {
      if (!settledAt.has(id)) unlinkedNewcomers.add(id);
      const at = settledAt.get(id) ?? performance.now() + NEWCOMER_MS;
      const isNewLink = link === 'open' && unlinkedNewcomers.delete(id);
      settledAt.set(id, isNewLink ? Math.max(at, performance.now() + NEW_LINK_MS) : at);
    }
  });
  return (peers: readonly PeerId[]): number =>
    Math.max(0, ...peers.map((id) => settledAt.get(id) ?? 0)) - performance.now();
}
