import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundleForNode } from '../signaling/bundle-for-node.js';
import { median, race } from './measure.js';

const CLIENTS = 10_000;
const ROUNDS = 15;

/** Resolves once the process has sent its first message. */
async function start(file, args) {
  const child = fork(new URL(file, import.meta.url), args);
  const died = once(child, 'exit').then(() => Promise.reject(new Error(`${file} ended early`)));
  const hear = async () => (await Promise.race([once(child, 'message'), died]))[0];
  return { first: await hear(), ask: (what) => child.send(what) && hear(), stop: () => child.kill() };
}

async function enter(name, bundle) {
  const server = await start('./signaling-server.js', [name, bundle]);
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

function pairingTimes({ findParties }) {
  const ticket = (_, at) => ({ pool: 'p', size: 2, rating: (at * 7919) % 3001, since: at, seeker: `${at}`, avoid: [] });
  const queues = [CLIENTS / 10, CLIENTS].map((length) => Array.from({ length }, ticket));
  const pairings = queues.map((queue) => () => findParties(queue, CLIENTS + 60_000));
  return [...race(pairings, { calls: 3 }), 2 * pairings[1]().length];
}

export default async function run() {
  const bundles = [await bundleForNode('signaling/index.ts'), await bundleForNode('signaling/matchmaker.ts')];
  try {
    const [small, large, paired] = pairingTimes(await import(pathToFileURL(bundles[1])));
    const [ours, peer] = await measure(bundles[0]);
    console.table({ hitconfirm: ours, peer });
    console.log(`quick match: 1,000 in ${small.toFixed(0)} µs; 10,000 in ${large.toFixed(0)} µs, ${paired} paired`);
    const targets = {
      'every client is held': ours.held === CLIENTS,
      'no more live memory per client than peer': ours['live B/client'] <= peer['live B/client'],
      'no more resident memory per client than peer': ours['resident B/client'] <= peer['resident B/client'],
      'offers are relayed at least as fast as by peer': ours['offers/s'] >= peer['offers/s'],
      'ten times the queue is paired in at most twenty times the time': paired === CLIENTS && large <= 20 * small,
    };
    return Object.keys(targets).filter((target) => !targets[target]);
  } finally {
    for (const bundle of bundles) await rm(dirname(bundle), { recursive: true });
  }
}
