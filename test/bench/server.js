// One contender's server, in a process of its own. It answers each message with its CPU time, memory or metrics.
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { liveBytes } from './measure.js';

const [contender, bundle, game] = process.argv.slice(2);
const host = '127.0.0.1';
let server;

if (contender === 'peer') {
  const { PeerServer } = await import('peer');
  PeerServer({ host, port: 0, concurrent_limit: 20_000 }, (http) => process.send(http.address().port));
} else if (contender === 'ws') {
  // The least that a relay can do: clients are paired in order of arrival, and each message goes to the partner.
  const { WebSocketServer } = await import('ws');
  const sockets = [];
  server = new WebSocketServer({ host, port: 0 }, () => process.send(server.address().port));
  server.on('connection', (socket) => {
    const partner = (sockets.push(socket) - 1) ^ 1;
    socket.on('message', (bytes) => sockets[partner].send(bytes));
  });
} else {
  const { startSignalingServer } = await import(pathToFileURL(bundle));
  // All clients come from one address.
  const limits = { connectionsPerAddress: 20_000, roomsPerMinute: 20_000, relayBytesPerAddress: 2 ** 30 };
  const ranked = game && { authenticate: ({ token }) => ({ user: token }), ranked: { game, onResult() {} } };
  server = await startSignalingServer({ host, port: 0, limits, relay: true, ...ranked });
  process.send(server.port);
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
  if (what === 'cpu') process.send(user + system);
  else process.send(what === 'memory' ? await memory() : await server.metrics());
});
process.on('disconnect', () => process.exit());
