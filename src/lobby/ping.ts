import type { PeerId, Transport } from '../transport/transport.js';

/** What half a second of traffic has shown of a connection. */
export interface LinkQuality {
  /** The round trip, in milliseconds. */
  readonly ping: number;
  /** The milliseconds by which one round trip differs from the next, on average. An offer always has it, and `loss`. */
  readonly jitter?: number;
  /** The share of round trips that were lost, from 0 to 1. */
  readonly loss?: number;
}

interface Trial {
  askedAt: number;
  readonly trips: number[];
  readonly probes: { readonly sentAt: number; trip?: number }[];
  timer?: ReturnType<typeof setTimeout>;
}

const [ASK, ANSWER, PROBE, ECHO]: number[] = [0, 1, 2, 3];
const SAMPLES: number = 5;
const PROBING_MS: number = 500;
const PROBE_EVERY_MS: number = 16;

/**
 * Measures the link to each peer as it opens, and answers the peers who do the same, until the returned function is
 * called. The first reliable round trip shows that the peer listens. Unreliable probes follow, and the other reliable
 * round trips give those the time to come back, so that none is taken for lost or left over to reach a match.
 */
export function measureLinks(transport: Transport, measured: (peer: PeerId, link: LinkQuality) => void): () => void {
  const trials = new Map<PeerId, Trial>();
  const ask = (peer: PeerId, trial: Trial): void => {
    trial.askedAt = performance.now();
    trials.set(peer, trial);
    transport.send(peer, Uint8Array.of(ASK), true);
  };
  const probe = (peer: PeerId, trial: Trial): void => {
    const sentAt = performance.now();
    const count = trial.probes.push({ sentAt });
    transport.send(peer, Uint8Array.of(PROBE, count - 1), false);
    // By the clock, since a hidden tab's timers are slow.
    trial.timer = setTimeout(sentAt - trial.probes[0].sentAt < PROBING_MS ? probe : ask, PROBE_EVERY_MS, peer, trial);
  };
  const forget = (peer: PeerId): void => {
    clearTimeout(trials.get(peer)?.timer);
    trials.delete(peer);
  };
  const unlisten = transport.listen({
    peerAdded(peer: PeerId): void {
      if (!trials.has(peer)) ask(peer, { askedAt: 0, trips: [], probes: [] });
    },
    peerGone: forget,
    linkDown(): void {},
    message(from: PeerId, bytes: Uint8Array, reliable: boolean, now: number): void {
      if (bytes.length !== (reliable ? 1 : 2)) return;
      const [kind, number] = bytes;
      if (kind === ASK) transport.send(from, Uint8Array.of(ANSWER), true);
      if (kind === PROBE) transport.send(from, Uint8Array.of(ECHO, number), false);
      const trial = trials.get(from);
      const sent = trial?.probes[number];
      if (kind === ECHO && sent) sent.trip ??= now - sent.sentAt;
      if (kind !== ANSWER || !trial || trial.trips.length === SAMPLES) return;
      const count = trial.trips.push(now - trial.askedAt);
      if (count === 1) probe(from, trial);
      else if (count < SAMPLES) ask(from, trial);
      else measured(from, qualityOf(trial));
    },
  });
  return (): void => {
    unlisten();
    for (const peer of trials.keys()) forget(peer);
  };
}

function qualityOf({ trips, probes }: Trial): LinkQuality {
  const echoed = probes.flatMap(({ trip }) => trip ?? []);
  const swings = echoed.slice(1).map((trip, at) => Math.abs(trip - echoed[at]));
  return {
    // The median, since a retransmission makes one sample far too long.
    ping: trips.sort((a, b) => a - b)[SAMPLES >> 1],
    jitter: swings.reduce((mean, swing) => mean + swing / swings.length, 0),
    loss: 1 - echoed.length / probes.length,
  };
}
