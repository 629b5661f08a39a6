import ipaddr from 'ipaddr.js';

/** From where an address can be reached, from the narrowest to the widest. */
const REACHES = ['its own machine', 'its own network', 'anywhere'] as const;
export type Reach = (typeof REACHES)[number];

export function reachOf(address: string): Reach {
  const range = ipaddr.process(address).range();
  if (['loopback', 'unspecified'].includes(range)) return 'its own machine';
  return ['private', 'carrierGradeNat', 'linkLocal', 'uniqueLocal'].includes(range) ? 'its own network' : 'anywhere';
}

/** Whether some who reach `other` cannot reach `address`. */
export function isNarrower(address: string, other: string): boolean {
  return REACHES.indexOf(reachOf(address)) < REACHES.indexOf(reachOf(other));
}
