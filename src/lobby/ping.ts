import type { PeerId, Transport } from '../transport/transport.js';

const ASK: number = 0;
const ANSWER: number = 1;
const SAMPLES: number = 5;

/**
 * Measures the round trip to each peer as its link opens, and answers the peers who do the same, until the returned
 * function is called. One reliable message is under way at a time, so none is left over to reach a match.
 */
export function measurePings(transport: Transport, measured: (peer: PeerId, ms: number) => void): () => void {
  const trips = new Map<PeerId, { askedAt: number; samples: number[] }>();
  const ask = (peer: PeerId, samples: number[]): void => {
    trips.set(peer, { askedAt: performance.now(), samples });
    transport.send(peer, Uint8Array.of(ASK), true);
  };
  return transport.listen({
    peerAdded(peer: PeerId): void {
      if (!trips.has(peer)) ask(peer, []);
    },
    peerGone: (peer: PeerId): void => void trips.delete(peer),
    linkDown(): void {},
    message(from: PeerId, bytes: Uint8Array, _reliable: boolean, now: number): void {
      if (bytes.length !== 1) return;
      if (bytes[0] === ASK) transport.send(from, Uint8Array.of(ANSWER), true);
      const trip = trips.get(from);
      if (bytes[0] !== ANSWER || !trip || trip.samples.length === SAMPLES) return;
      if (trip.samples.push(now - trip.askedAt) < SAMPLES) ask(from, trip.samples);
      // The median, since a retransmission makes one sample far too long.
      else measured(from, trip.samples.sort((a, b) => a - b)[SAMPLES >> 1]);
    },
  });
}
