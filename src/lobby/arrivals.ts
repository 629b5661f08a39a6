import type { PeerId } from '../transport/transport.js';
import { asServerMembership, type Membership } from './membership.js';

const NEWCOMER_MS: number = 1000;
// Shorter, so that a newcomer who leaves as soon as its own `play` resolves is gone before the others' does.
const EARLIER_PLAYER_MS: number = 600;

/**
 * A page may join, leave and join again within moments, as in React's strict mode, and a match cannot change its peers.
 * So `play` lets each arrival settle. This returns what tells the milliseconds until all the given peers have.
 */
export function watchArrivals(membership: Membership): (peers: readonly PeerId[]) => number {
  let settledAt = new Map<PeerId, number>();
  const note = (ms: number): void => {
    const players = [...membership.others().keys()];
    settledAt = new Map(players.map((id) => [id, settledAt.get(id) ?? performance.now() + ms]));
  };
  // Those whom quick match has brought together have accepted already.
  note(asServerMembership(membership)?.seekers.length ? 0 : EARLIER_PLAYER_MS);
  membership.watch((): void => note(NEWCOMER_MS));
  return (peers: readonly PeerId[]): number =>
    Math.max(0, ...peers.map((id) => settledAt.get(id) ?? 0)) - performance.now();
}
