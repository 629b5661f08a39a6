// One contender's server, in a process of its own. It answers each message with its memory and CPU time.
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { liveBytes } from './measure.js';

const [contender, bundle] = process.argv.slice(2);
const host = '127.0.0.1';

if (contender === 'peer') {
  const { PeerServer } = await import('peer');
  PeerServer({ host, port: 0, concurrent_limit: 20_000 }, (http) => process.send(http.address().port));
} else {
  const { startSignalingServer } = await import(pathToFileURL(bundle));
  const limits = { connectionsPerAddress: 20_000, roomsPerMinute: 20_000 };
  process.send((await startSignalingServer({ host, port: 0, limits })).port);
}

/** Pages that a collection frees go back to the system a moment later. */
async function memory() {
  for (let round = 0; round < 3; round++) {
    liveBytes();
    await setTimeout(300);
  }
  const resident = process.memoryUsage.rss();
  return { live: liveBytes(), resident };
}

process.on('message', async (what) => {
  const { user, system } = process.cpuUsage();
  process.send(what === 'cpu' ? user + system : await memory());
});
process.on('disconnect', () => process.exit());
