import { invalid, show } from '../../src/base/error.js';

const ICE_URL: RegExp = /^(stuns?|turns?):([\p{L}\p{M}\p{N}_.-]+|\[[\da-fA-F:.]+\])(?::(\d+))?(\?.*)?$/u;

/** The Fetch standard's bad ports, but for 53. Firefox refuses them in ICE URLs too. */
const BLOCKED_PORTS: number[] = [
  1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 69, 77, 79, 87, 95, 101, 102, 103, 104, 109, 110, 111,
  113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427, 465, 512, 513, 514, 515, 526, 530, 531, 532, 540,
  548, 554, 556, 563, 587, 601, 636, 989, 990, 993, 995, 1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000,
  6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10080,
];

/** Why a browser would refuse the URL, if it would. One such URL keeps a page from making any link. */
export function faultOfIceUrl(kind: 'stun' | 'turn', url: unknown): string | undefined {
  const [, scheme, host, port = '3478', query] = (typeof url === 'string' && ICE_URL.exec(url)) || [];
  if (!scheme?.startsWith(kind) || !URL.canParse(`http://${host}`)) return `is not of the form ${kind}:HOST:PORT`;
  if (scheme === 'stuns') return 'is refused by Firefox, which has no STUN over TLS. Use stun:';
  if (Number(port) < 1 || Number(port) > 65535) return 'must have a port from 1 to 65535';
  if (BLOCKED_PORTS.includes(Number(port))) return `is refused by Firefox, which blocks port ${port}`;
  if (query === undefined) return undefined;
  if (kind === 'stun') return `is refused by browsers, since a STUN URL takes no query. Remove ${show(query)}`;
  return /^\?transport=(udp|tcp)$/.test(query) ? undefined : 'may only end in ?transport=udp or ?transport=tcp';
}

export function checkIceUrls(kind: 'stun' | 'turn', urls: string[]): void {
  if (!Array.isArray(urls)) throw invalid(`The ${kind} URLs must be an array`);
  for (const url of urls) {
    const fault = faultOfIceUrl(kind, url);
    if (fault) throw invalid(`${show(url)} ${fault}`);
  }
}
