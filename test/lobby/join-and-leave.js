// Run as a process of its own. It reports what is still holding the event loop after everything has been closed.
import wrtc from '@roamhq/wrtc';
import { WebSocket } from 'ws';
import { startSignalingServer } from '../../signaling/index.js';
import { createRoom, joinRoom } from '../../src/lobby/enter-room.js';
import { simplePeer } from '../../src/simple-peer.js';

const server = await startSignalingServer({ port: 0 });
const transport = simplePeer({ url: server.url, wrtc, WebSocket });
const host = await createRoom({ transport, size: 3 });
const linked = new Promise((peerAdded) => {
  host.transport.listen({ peerAdded, message() {}, linkDown() {}, peerGone() {} });
});
const guest = await joinRoom({ transport, code: host.code });
await linked;
const stillConnecting = await joinRoom({ transport, code: host.code });
await Promise.all([stillConnecting.leave(), guest.leave(), host.leave()]);
await server.close();
await new Promise((resolve) => setTimeout(resolve, 250));
await new Promise(setImmediate);
console.log(JSON.stringify(process.getActiveResourcesInfo().filter((kind) => /Timeout|TCP/.test(kind))));
