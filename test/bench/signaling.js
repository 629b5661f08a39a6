import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundleForNode } from '../signaling/bundle-for-node.js';
import { start } from './child.js';
import { median, race } from './measure.js';

const CLIENTS = 10_000;
const ROUNDS = 15;

async function enter(name, bundle) {
  const server = await start('./server.js', [name, bundle]);
  const empty = await server.ask('memory');
  const clients = await start('./signaling-clients.js', [name, server.first, CLIENTS]);
  const full = await server.ask('memory');
  const each = (kind) => Math.round((full[kind] - empty[kind]) / CLIENTS);
  const rounds = [];
  return {
    async relay() {
      const cpu = await server.ask('cpu');
      const { relayed, held, ms } = await clients.ask('relay');
      rounds.push({ held, rate: (relayed * 1000) / ms, cost: ((await server.ask('cpu')) - cpu) / relayed });
    },
    finish() {
      clients.stop();
      server.stop();
      return {
        held: rounds.at(-1).held,
        'live B/client': each('live'),
        'resident B/client': each('resident'),
        'offers/s': Math.round(median(rounds.map(({ rate }) => rate))),
        'CPU µs/offer': +median(rounds.map(({ cost }) => cost)).toFixed(1),
      };
    },
  };
}

/** The servers take turns, so that both meet the same noise. */
async function measure(bundle) {
  const contenders = [await enter('hitconfirm', bundle), await enter('peer', bundle)];
  for (let round = 0; round < ROUNDS; round++) for (const { relay } of contenders) await relay();
  return contenders.map(({ finish }) => finish());
}

function pairingTimes({ findGroups }) {
  const ticket = (_, at) => ({ pool: 'p', size: 2, rating: (at * 7919) % 3001, since: at, seeker: `${at}`, avoid: [] });
  const queues = [CLIENTS / 10, CLIENTS].map((length) => Array.from({ length }, ticket));
  const pairings = queues.map((queue) => () => findGroups(queue, CLIENTS + 60_000));
  return [...race(pairings, { calls: 3 }), 2 * pairings[1]().length];
}

export default async function run() {
  const bundles = [await bundleForNode('signaling/index.ts'), await bundleForNode('signaling/rooms/matchmaker.ts')];
  try {
    const [small, large, paired] = pairingTimes(await import(pathToFileURL(bundles[1])));
    const [ours, peer] = await measure(bundles[0]);
    console.table({ hitconfirm: ours, peer });
    console.log(`quick match: 1,000 in ${small.toFixed(0)} µs; 10,000 in ${large.toFixed(0)} µs, ${paired} paired`);
    const targets = {
      'every client is held': ours.held === CLIENTS,
      'at most 15% more live memory per client than peer': ours['live B/client'] <= 1.15 * peer['live B/client'],
      'at most 15% more resident memory per client than peer':
        ours['resident B/client'] <= 1.15 * peer['resident B/client'],
      'at most 15% fewer offers a second than peer': ours['offers/s'] >= 0.85 * peer['offers/s'],
      'ten times the queue is paired in at most twenty times the time': paired === CLIENTS && large <= 20 * small,
    };
    return Object.keys(targets).filter((target) => !targets[target]);
  } finally {
    for (const bundle of bundles) await rm(dirname(bundle), { recursive: true });
  }
}
