import wrtc from '@roamhq/wrtc';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { startSignalingServer } from '../../signaling/index.js';
import { createRoom, joinRandomRoom, joinRoom, quickMatch } from '../../src/index.js';
import { simplePeer } from '../../src/simple-peer.js';
import { freePort } from '../support/ports.js';

/** A signaling server, and ways into its rooms over real WebRTC. All of it ends with the test. */
export async function realRooms(serverOptions) {
  const server = await startSignalingServer({ port: await freePort(), ...serverOptions });
  onTestFinished(() => server.close());
  /** Another server on the same port, which knows nothing of the first one's rooms. */
  const startAgain = async () => {
    const next = await startSignalingServer({ port: server.port, ...serverOptions });
    onTestFinished(() => next.close());
    return next;
  };
  const via = (options) => simplePeer({ url: server.url, wrtc, WebSocket, ...options });
  const tidy = (enter) => async (options) => {
    const room = await enter({ transport: via(), ...options });
    onTestFinished(room.leave);
    return room;
  };
  return {
    server,
    startAgain,
    via,
    create: tidy(createRoom),
    join: tidy(joinRoom),
    joinRandom: tidy(joinRandomRoom),
    quick: tidy(quickMatch),
  };
}

/** A WebSocket class that lists its instances in `made`. One that is `muted` loses all traffic, and does not close. */
export function watchedSockets() {
  return class Watched extends WebSocket {
    static made = [];
    muted = false;
    constructor(url) {
      super(url);
      Watched.made.push(this);
    }

    send(bytes) {
      if (!this.muted) super.send(bytes);
    }

    emit(name, ...rest) {
      return this.muted && name === 'message' ? false : super.emit(name, ...rest);
    }

    terminate() {
      if (!this.muted) super.terminate();
    }
  };
}
