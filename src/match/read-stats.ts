import type { Peer } from './peer.js';
import type { Session } from './session.js';
import type { MatchStats, PeerStats } from './stats.js';

export function readStats<Input, State>(session: Session<Input, State>): MatchStats {
  const { tally, peers, clock } = session.party;
  return {
    total: tally.total,
    recent: tally.recent,
    recentSeconds: tally.fullSeconds + (clock.awake % 1000) / 1000,
    peers: peers.map((peer) => peerStats(session, peer)),
  };
}

function peerStats<Input, State>({ party, bout, membership }: Session<Input, State>, peer: Peer): PeerStats {
  const { id, meter, tally } = peer;
  const checksums = bout?.wire.checksums.peers[peer.index];
  const alive = peer.interrupted ? 'interrupted' : peer.greeted ? 'connected' : 'connecting';
  const away = party.isMember(peer) ? undefined : bout?.timeToReturn(peer.bit);
  const status = party.isMember(peer) ? alive : away === undefined ? 'gone' : 'away';
  return {
    id,
    status,
    timeLeft: status === 'interrupted' ? Math.max(0, membership.timeLeft(peer)) : away,
    rtt: meter.rtt,
    jitter: meter.jitter,
    loss: meter.loss,
    ticksAhead: peer.clocks.offset(party.clock.now) || 0,
    checksum: checksums?.status ?? 'unchecked',
    checkedTick: checksums?.checkedTick,
    relayed: party.transport.relayed?.(id),
    route: party.transport.route?.(id),
    forwarded:
      status === 'connected' &&
      party.clock.awake - peer.heardAt > party.config.interruptTimeout &&
      peer.aliveAt > peer.greetedAt,
    total: tally.total,
    recent: tally.recent,
  };
}
