// One contender's clients, in a process of their own. It joins them all, and then relays a round for each message.
import { Packr, unpack } from 'msgpackr';
import { WebSocket } from 'ws';

const [contender, port, count] = process.argv.slice(2);

// As the real clients write: ours in plain MessagePack, and PeerJS with a heartbeat once it is connected.
const packr = new Packr({ useRecords: false, variableMapSize: true });
const pack = (value) => packr.pack(value);
const heartbeat = JSON.stringify({ type: 'HEARTBEAT' });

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

/** Every client sends its partner some offers. Resolves to their number when all have arrived. */
function relay(clients, offers) {
  return new Promise((resolve, reject) => {
    const total = clients.length * OFFERS_PER_ROUND;
    let missing = total;
    const timer = setTimeout(() => reject(new Error(`${missing} offers were lost`)), 30_000);
    const hear = (bytes) => {
      if (bytes.length <= offer.sdp.length || --missing > 0) return;
      clearTimeout(timer);
      resolve(total);
    };
    for (const { socket } of clients) socket.removeAllListeners('message').on('message', hear);
    for (let sent = 0; sent < OFFERS_PER_ROUND; sent++) {
      for (const [at, { socket }] of clients.entries()) socket.send(offers[at]);
    }
  });
}

const { join, offerTo } = CONTENDERS[contender];
const clients = [];
while (clients.length < Number(count)) {
  clients.push(...(await Promise.all(Array.from({ length: 100 }, (_, at) => join(port, clients.length + at)))));
}
const offers = clients.map((_, at) => offerTo(clients[at ^ 1].id));

process.on('message', async () => {
  const start = performance.now();
  const relayed = await relay(clients, offers);
  const held = clients.filter(({ socket }) => socket.readyState === WebSocket.OPEN).length;
  process.send({ relayed, held, ms: performance.now() - start });
});
process.on('disconnect', () => process.exit());
process.send('joined');
