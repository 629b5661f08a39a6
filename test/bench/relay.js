import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { bundleForNode } from '../signaling/bundle-for-node.js';
import { start } from './child.js';
import { judge, median } from './measure.js';

const DUELS = 100;
const ROUNDS = 9;
/** The system's own buffers for the stalled reader are full well within the first of two such periods. */
const STALL_SECONDS = 15;

async function enter(name, bundle) {
  const server = await start('./server.js', [name, bundle]);
  const clients = await start('./relay-clients.js', [name, server.first, DUELS]);
  async function play(seconds) {
    const cpu = await server.ask('cpu');
    const round = await clients.ask(seconds);
    return { ...round, cost: ((await server.ask('cpu')) - cpu) / round.sent };
  }
  await play(2);
  return { server, clients, play, rounds: [] };
}

const summary = (rounds) => ({
  'CPU µs/packet': +median(rounds.map(({ cost }) => cost)).toFixed(1),
  'delay p50, ms': +median(rounds.map(({ p50 }) => p50)).toFixed(2),
  'delay p99, ms': +median(rounds.map(({ p99 }) => p99)).toFixed(2),
  lost: rounds.reduce((sum, { sent, arrived }) => sum + sent - arrived, 0),
});

async function stallOneReader({ server, clients, play }) {
  await clients.ask('stall');
  const periods = [];
  for (let period = 0; period < 2; period++) {
    const round = await play(STALL_SECONDS);
    const dropped = Number(/^hitconfirm_relay_dropped_total (\d+)/m.exec(await server.ask('metrics'))[1]);
    periods.push({ ...round, dropped, live: (await server.ask('memory')).live });
  }
  return periods;
}

export default async function run() {
  const bundle = await bundleForNode('signaling/index.ts');
  const contenders = [await enter('hitconfirm', bundle), await enter('ws', bundle)];
  try {
    // They take turns, so that both meet the same noise.
    for (let round = 0; round < ROUNDS; round++) for (const { play, rounds } of contenders) rounds.push(await play(2));
    const [first, second] = await stallOneReader(contenders[0]);
    const [ours, bare, stalled] = [...contenders.map(({ rounds }) => summary(rounds)), summary([second])];
    console.table({ hitconfirm: ours, 'bare ws': bare, 'hitconfirm, one reader stalled': stalled });
    const dropped = second.dropped - first.dropped;
    const cost = (figures) => figures['CPU µs/packet'];
    return [
      ...judge(
        'CPU against bare ws',
        cost(ours) / cost(bare),
        { atMost: 1.5 },
        `${DUELS} duels, 65 packets a second each way`,
      ),
      ...judge('Packets of the duels that were lost', ours.lost + stalled.lost, { atMost: 0 }, 'stalled reader or not'),
      ...judge('MB dropped for the stalled reader', (dropped * 16_000) / 1e6, { atLeast: 5 }, `in ${STALL_SECONDS} s`),
      ...judge(
        'MB of live memory gained meanwhile',
        (second.live - first.live) / 1e6,
        { atMost: 0.5 },
        `from ${(first.live / 1e6).toFixed(1)} MB`,
      ),
    ];
  } finally {
    for (const { server, clients } of contenders) for (const child of [clients, server]) child.stop();
    await rm(dirname(bundle), { recursive: true });
  }
}
