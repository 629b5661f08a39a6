import wrtc from '@roamhq/wrtc';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { startSignalingServer } from '../../signaling/index.js';
import { createRoom, joinRoom } from '../../src/lobby/enter-room.js';
import { simplePeer } from '../../src/simple-peer.js';

/** A signaling server, and ways into its rooms over real WebRTC. All of it ends with the test. */
export async function realRooms() {
  const server = await startSignalingServer({ port: 0 });
  onTestFinished(server.close);
  const via = (options) => simplePeer({ url: server.url, wrtc, WebSocket, ...options });
  const tidy = (enter) => async (options) => {
    const room = await enter({ transport: via(), ...options });
    onTestFinished(room.leave);
    return room;
  };
  return { server, via, create: tidy(createRoom), join: tidy(joinRoom) };
}
