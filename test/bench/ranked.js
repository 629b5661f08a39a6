// What ranked play costs a server: judging a match of the example fighter, and holding many matches at once.
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { register } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { pack } from 'msgpackr';
import { WebSocket } from 'ws';
import { start } from './child.js';
import { cpuTime, judge, median, race } from './measure.js';

const MATCHES = 200;
const SECONDS = 10;

const pathOf = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url));

async function judging() {
  register('../../scripts/source-hooks.js', import.meta.url);
  const { ticks, ...work } = (await import('./ranked-judging.js')).contenders();
  const times = race([work.bare, work.judge, work.keepLog], {
    calls: 1,
    rounds: 101,
    warmUpRounds: 20,
    clock: cpuTime,
  });
  const [bare, judged, logged] = times.map((microseconds) => (microseconds / 1000).toFixed(1));
  const detail = `${ticks} ticks: ${bare} ms bare, and ${judged} ms judged, of which ${logged} ms keep the log`;
  return judge('Judging against the bare steps', times[1] / times[0], { atMost: 1.5 }, detail);
}

/** Pings the signaling server until a promise settles, and gives the round trips in order of length. */
async function roundTrips(port, until) {
  let isOver = false;
  const over = until.finally(() => (isOver = true));
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  await once(socket, 'open');
  socket.send(pack({ type: 'hello', version: 1, game: 'probe', gameVersion: '1', auth: 'probe' }));
  // Without a seat it would be sent away after some seconds.
  socket.send(pack({ type: 'enter', ref: 1, mode: 'either', code: 'probe' }));
  await once(socket, 'message');
  await sleep(100);
  const trips = [];
  for (; !isOver; await sleep(17)) {
    const sentAt = performance.now();
    socket.send(pack({ type: 'ping' }));
    await once(socket, 'message', { signal: AbortSignal.timeout(10_000) });
    trips.push(performance.now() - sentAt);
  }
  socket.send(pack({ type: 'leave' }));
  socket.close();
  await over;
  return trips.sort((a, b) => a - b);
}

async function wave(server, clients) {
  const probe = (until) => roundTrips(server.first, until);
  const before = (await server.ask('memory')).live;
  const idle = await probe(sleep(3000));
  await clients.ask('meet');
  const cpu = await server.ask('cpu');
  const streaming = await probe(clients.ask('stream'));
  const cores = ((await server.ask('cpu')) - cpu) / 1e6 / SECONDS;
  const during = (await server.ask('memory')).live;
  const finishing = clients.ask('finish');
  const judged = await probe(finishing);
  const after = (await server.ask('memory')).live;
  return { idle, streaming, judged, cores, verdicts: await finishing, before, during, after };
}

async function load(folder) {
  const game = join(folder, 'game.mjs');
  const entryPoints = [pathOf('examples/fighter/game.ts')];
  await build({ entryPoints, outfile: game, bundle: true, format: 'esm', target: 'es2022' });
  const server = await start('./server.js', ['hitconfirm', pathOf('dist/server.js'), game]);
  const clients = await start('./ranked-clients.js', [server.first, MATCHES, SECONDS]);
  try {
    // The first wave has the server compile its code, which takes memory for good.
    await wave(server, clients);
    return await wave(server, clients);
  } finally {
    for (const child of [clients, server]) child.stop();
  }
}

export default async function run() {
  const misses = await judging();
  const folder = await mkdtemp(join(tmpdir(), 'hitconfirm-'));
  const { idle, streaming, judged, cores, verdicts, before, during, after } = await load(folder).finally(() =>
    rm(folder, { recursive: true }),
  );
  const row = (trips) => ({
    'round trip p50, ms': +median(trips).toFixed(2),
    'p99, ms': +trips[Math.floor(0.99 * trips.length)].toFixed(2),
  });
  console.table({ idle: row(idle), streaming: row(streaming), 'all judged at once': row(judged) });
  const megabytes = [before, during, after].map((bytes) => (bytes / 1e6).toFixed(1));
  return [
    ...misses,
    ...judge(`Cores for ${MATCHES} matches`, cores, { atMost: 0.8 }, 'in CPU time of the server'),
    ...judge(
      "Signaling's round trip against idle",
      median(streaming) / median(idle),
      { atMost: 2 },
      `${MATCHES} matches streaming`,
    ),
    ...judge('Matches with the right verdict', verdicts, { atLeast: MATCHES }, 'told to both players'),
    ...judge(
      "Share of the matches' live memory that is kept",
      (after - before) / (during - before),
      { atMost: 0.1 },
      `${megabytes[0]} MB before, ${megabytes[1]} during and ${megabytes[2]} after. Verdicts are kept for some minutes`,
    ),
  ];
}
