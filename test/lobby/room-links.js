import { RoomTransport } from '../../src/lobby/room-transport.js';
import { Demultiplexer } from '../../src/transport/demultiplexer.js';

export function seeded(seed) {
  let state = seed * 7919 + 1;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Links between rooms, on timers that a test can fake. `cut` loses what is on its way, as a link that gives up does. */
export function roomLinks(latency = 25) {
  const listeners = new Map();
  const links = new Map();
  const linkOf = (a, b) => {
    const key = [a, b].sort().join();
    if (!links.has(key)) links.set(key, { open: true, generation: 0 });
    return links.get(key);
  };
  const change = (open, event) => (a, b) => {
    const link = linkOf(a, b);
    if (link.open === open) return;
    Object.assign(link, { open, generation: link.generation + 1 });
    listeners.get(a)?.[event](b);
    listeners.get(b)?.[event](a);
  };
  const network = {
    sent: 0,
    cut: change(false, 'peerGone'),
    mend: change(true, 'peerAdded'),
    enter(id) {
      const room = new RoomTransport();
      listeners.set(id, new Demultiplexer());
      room.use({
        id,
        listen: listeners.get(id).listen,
        send(to, bytes, reliable) {
          const { open, generation } = linkOf(id, to);
          const copy = bytes.slice();
          network.sent++;
          setTimeout(() => {
            if (open && linkOf(id, to).generation === generation)
              listeners.get(to)?.message(id, copy, reliable, performance.now());
          }, latency);
        },
      });
      return room;
    },
  };
  return network;
}
