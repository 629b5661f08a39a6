import type { PeerStats } from '../context/stats.js';
import type { Peer } from '../session/peer.js';
import type { Phase } from './phase.js';

export function peerStats<Input, State>(
  { session, loop, halt }: Phase<Input, State>,
  peer: Peer,
  timeToReturn?: number,
): PeerStats {
  const { roster, datagrams, drops } = session;
  const { transport, clock, terms } = roster.context;
  const { meter, clocks, heardAt, aliveAt } = datagrams.links[peer.index];
  const checksums = halt ? undefined : loop?.packet.checksums.peers[peer.index];
  const alive = drops.silence.isInterrupted(peer)
    ? 'interrupted'
    : roster.hasGreeted(peer)
      ? 'connected'
      : 'connecting';
  const status = roster.isMember(peer) ? alive : timeToReturn === undefined ? 'gone' : 'away';
  return {
    id: peer.id,
    status,
    timeLeft:
      status === 'interrupted'
        ? Math.max(0, drops.silence.timeLeft(peer))
        : status === 'away'
          ? timeToReturn
          : undefined,
    rtt: meter.rtt,
    jitter: meter.jitter,
    loss: meter.loss,
    ticksAhead: clocks.offset(clock.now) || 0,
    checksum: checksums?.status ?? 'unchecked',
    checkedTick: checksums?.checkedTick,
    relayed: transport.relayed?.(peer.id),
    route: transport.route?.(peer.id),
    forwarded: status === 'connected' && clock.awake - heardAt > terms.interruptTimeout && aliveAt > heardAt,
    total: peer.tally.total,
    recent: peer.tally.recent,
  };
}
