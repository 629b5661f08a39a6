import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Packr, unpack } from 'msgpackr';
import { WebSocket } from 'ws';
import { bundleForNode } from '../signaling/bundle-for-node.js';
import { median, race } from './measure.js';

// As the real clients write: ours in plain MessagePack, and PeerJS with a heartbeat once it is connected.
const packr = new Packr({ useRecords: false, variableMapSize: true });
const pack = (value) => packr.pack(value);
const heartbeat = JSON.stringify({ type: 'HEARTBEAT' });

const CLIENTS = 10_000;
const ROUNDS = 7;
const OFFERS_PER_ROUND = 2;
const offer = { type: 'offer', sdp: 'a=candidate:1 1 udp 2113937151 192.0.2.1 50000 typ host\r\n'.repeat(12) };

function connect(url, greeting, readWelcome) {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(url);
    socket.on('error', reject).on('close', () => reject(new Error('A client was turned away')));
    socket.on('open', () => greeting.map((bytes) => socket.send(bytes)));
    socket.on('message', (bytes) => {
      const id = readWelcome(bytes);
      if (id) resolve({ socket: socket.removeAllListeners('message'), id });
    });
  });
}

const CONTENDERS = {
  hitconfirm: {
    join(port, number) {
      const hello = pack({ type: 'hello', version: 1, game: 'bench', gameVersion: '1' });
      const enter = pack({ type: 'enter', mode: 'either', code: `room ${number >> 1}` });
      return connect(`ws://127.0.0.1:${port}`, [hello, enter], (bytes) => unpack(bytes).id);
    },
    offerTo: (to) => Buffer.from(pack({ type: 'signal', to, data: pack(offer) })),
  },
  peer: {
    join: (port, number) =>
      connect(
        `ws://127.0.0.1:${port}/peerjs?key=peerjs&id=p${number}&token=t${number}`,
        [heartbeat],
        () => `p${number}`,
      ),
    offerTo: (dst) => JSON.stringify({ type: 'OFFER', dst, payload: { sdp: offer } }),
  },
};

async function measure(name, bundle) {
  const { join, offerTo } = CONTENDERS[name];
  const server = fork(new URL('./signaling-server.js', import.meta.url), [name, bundle]);
  const ask = async (what) => server.send(what) && (await once(server, 'message'))[0];
  const [port] = await once(server, 'message');
  const empty = await ask('memory');
  const clients = [];
  while (clients.length < CLIENTS) {
    clients.push(...(await Promise.all(Array.from({ length: 100 }, (_, at) => join(port, clients.length + at)))));
  }
  const full = await ask('memory');
  const offers = clients.map((_, at) => offerTo(clients[at ^ 1].id));
  const [rates, costs] = [[], []];
  const perRound = CLIENTS * OFFERS_PER_ROUND;
  for (let round = 0; round < ROUNDS; round++) {
    const [cpu, start] = [await ask('cpu'), performance.now()];
    await relay(clients, offers);
    rates.push((perRound * 1000) / (performance.now() - start));
    costs.push(((await ask('cpu')) - cpu) / perRound);
  }
  const held = clients.filter(({ socket }) => socket.readyState === WebSocket.OPEN).length;
  server.kill();
  await Promise.all(clients.map(({ socket }) => socket.readyState === WebSocket.CLOSED || once(socket, 'close')));
  const each = (kind) => Math.round((full[kind] - empty[kind]) / CLIENTS);
  const speed = { 'offers/s': Math.round(median(rates)), 'CPU µs/offer': +median(costs).toFixed(1) };
  return { held, 'live B/client': each('live'), 'resident B/client': each('resident'), ...speed };
}

/** Every client sends its partner some offers. Resolves when all have arrived. */
function relay(clients, offers) {
  return new Promise((resolve, reject) => {
    let missing = CLIENTS * OFFERS_PER_ROUND;
    setTimeout(() => reject(new Error(`${missing} offers were lost`)), 30_000).unref();
    const count = (bytes) => bytes.length > offer.sdp.length && --missing === 0 && resolve();
    for (const { socket } of clients) socket.removeAllListeners('message').on('message', count);
    for (let sent = 0; sent < OFFERS_PER_ROUND; sent++) {
      for (const [at, { socket }] of clients.entries()) socket.send(offers[at]);
    }
  });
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
    const [ours, peer] = [await measure('hitconfirm', bundles[0]), await measure('peer', bundles[0])];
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
