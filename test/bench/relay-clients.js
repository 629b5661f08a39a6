// One contender's duels, in a process of their own. It joins them all, and then plays a round for each message.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { pack, unpack } from 'msgpackr';
import { WebSocket } from 'ws';

const [contender, port, duels] = process.argv.slice(2);
const url = `ws://127.0.0.1:${port}`;

const PACKETS_A_SECOND = 65;
/** An id, a kind, and a packet of the usual size. */
const FRAME_BYTES = 10 + 13;
const GAME = { game: 'bench', gameVersion: '1' };

async function open(address) {
  const socket = new WebSocket(address);
  await once(socket, 'open');
  return socket;
}

const JOIN = {
  async hitconfirm(number) {
    const code = `duel ${number >> 1}`;
    const signaling = await open(url);
    signaling.send(pack({ type: 'hello', version: 1, ...GAME }));
    signaling.send(pack({ type: 'enter', mode: 'either', code }));
    const { id, token } = await new Promise((resolve) => {
      signaling.on('message', (bytes) => unpack(bytes).token && resolve(unpack(bytes)));
    });
    const socket = await open(`${url}?hitconfirm-relay=1`);
    socket.send(pack({ ...GAME, code, token }));
    await once(socket, 'message');
    return { id, socket };
  },
  ws: async () => ({ id: '000000000', socket: await open(url) }),
};

const clients = [];
while (clients.length < 2 * duels + 2) clients.push(await JOIN[contender](clients.length));
const [flooder, staller] = clients.splice(-2);
let delays = [];
for (const { socket } of clients)
  socket.on('message', (bytes) => delays.push(performance.now() - bytes.readDoubleBE(10)));

/** Each client sends at its own moments, as players do. */
async function play(seconds) {
  delays = [];
  const total = clients.length * PACKETS_A_SECOND * seconds;
  const start = performance.now();
  for (let sent = 0; sent < total; await sleep(1)) {
    for (const due = Math.min(total, ((performance.now() - start) * total) / seconds / 1000); sent < due; sent++) {
      const at = sent % clients.length;
      const frame = Buffer.alloc(FRAME_BYTES);
      frame.write(clients[at ^ 1].id);
      frame.writeDoubleBE(performance.now(), 10);
      clients[at].socket.send(frame);
    }
  }
  await sleep(100);
  delays.sort((a, b) => a - b);
  return {
    sent: total,
    arrived: delays.length,
    p50: delays[delays.length >> 1],
    p99: delays[Math.floor(delays.length * 0.99)],
  };
}

/** One more pair, of which one stops reading while the other sends it reliable frames as fast as it may. */
function stall() {
  const frame = Buffer.alloc(16_000, 2);
  frame.write(staller.id);
  staller.socket.pause();
  setInterval(() => staller.socket.pong(), 1000);
  setInterval(() => flooder.socket.bufferedAmount < 64_000 && flooder.socket.send(frame), 10);
  return 'stalled';
}

process.on('message', async (what) => process.send(what === 'stall' ? stall() : await play(what)));
process.on('disconnect', () => process.exit());
process.send('joined');
