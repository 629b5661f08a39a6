import type { Finding } from './finding.js';
import type { IceFinding } from './ice.js';
import { reachOf } from './reach.js';
import type { Visit } from './signaling.js';

export interface Summary {
  readonly lines: string[];
  /** Nothing is broken, and a server that is beyond this machine connects at least two ordinary homes. */
  readonly passes: boolean;
}

const HOMES: string = 'players in different homes';
const STRICT: string = 'many players behind strict NATs, as on mobile networks';
const NO_UDP: string = 'players whose network blocks UDP, as in offices and schools';

/** Who can play, from what worked. */
export function summaryOf(findings: IceFinding[], visit: Visit | undefined): Summary {
  if (!visit) return { lines: ['Nobody who connects as the doctor did can play.'], passes: false };
  const has = (status: Finding['status'], subject: string): boolean =>
    findings.some((finding): boolean => finding.status === status && finding.subject === subject);
  const gives = new Set(findings.map((finding) => finding.gives));
  const servesNoUdp = has('ok', 'Relay') || gives.has('turn-over-tcp');
  const servesStrict = servesNoUdp || gives.has('turn-over-udp');
  const servesHomes = servesStrict || gives.has('stun');
  const lines = has('FAIL', 'Origin') ? ['Nobody can play from that page. From a page that may connect:'] : [];

  if (servesNoUdp) lines.push('Everyone who can reach the server can play.');
  else {
    const unable = servesStrict ? [NO_UDP] : servesHomes ? [STRICT, NO_UDP] : [HOMES, STRICT, NO_UDP];
    lines.push(`${servesHomes ? 'Most players' : 'Only players on the same network'} can play. These cannot:`);
    lines.push(...unable.map((who): string => `  - ${who}`));
    const advice = visit.relay ? 'Mend the relay' : 'Start the server with --relay';
    lines.push(`${advice}, or give --turn a working URL that ends in ?transport=tcp.`);
  }
  const reach = reachOf(visit.address);
  if (reach === 'anywhere' && !gives.has('stun') && !gives.has('turn-over-udp')) {
    if (servesHomes) lines.push('Without STUN, all players in different homes are relayed, which adds delay and cost.');
    if (has('note', 'STUN'))
      lines.push('For STUN, leave out --no-stun. Behind a proxy, give --public-address or --stun.');
  }
  if (reach !== 'anywhere') {
    lines.push(`This URL works only on ${reach}. For others, use --host and run the doctor on the public URL.`);
  }
  const isBroken = findings.some(({ status }): boolean => status === 'FAIL');
  return { lines, passes: !isBroken && (servesHomes || reach === 'its own machine') };
}
