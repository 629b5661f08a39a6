import { BlockList, isIP } from 'node:net';
import { isLoopback } from '../../signaling/net/addresses.js';

const PRIVATE_RANGES: string[] = [
  '10.0.0.0/8',
  '100.64.0.0/10',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.168.0.0/16',
  'fc00::/7',
  'fe80::/10',
];

/** From where an address can be reached, from the narrowest to the widest. */
const REACHES = ['its own machine', 'its own network', 'anywhere'] as const;
export type Reach = (typeof REACHES)[number];

export function reachOf(address: string): Reach {
  if (isLoopback(address) || ['0.0.0.0', '::'].includes(address)) return 'its own machine';
  const ranges = new BlockList();
  for (const [start, bits] of PRIVATE_RANGES.map((range): string[] => range.split('/'))) {
    ranges.addSubnet(start, Number(bits), familyOf(start));
  }
  return ranges.check(address, familyOf(address)) ? 'its own network' : 'anywhere';
}

/** Whether some who reach `other` cannot reach `address`. */
export function isNarrower(address: string, other: string): boolean {
  return REACHES.indexOf(reachOf(address)) < REACHES.indexOf(reachOf(other));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}
