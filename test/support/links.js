// What real links do and the test network does not: they are made anew, and share a narrow uplink.
import { expect } from 'vitest';

const LARGEST_MESSAGE = 16 * 1024;

/** `uplink` is each peer's, in bits a second. */
export function linksOver(network, { uplink } = {}) {
  const generations = new Map();
  const generationOf = (a, b) => generations.get([a, b].sort().join()) ?? 0;
  /** The generation of the link that each message was sent on. */
  const sentOn = new WeakMap();
  const listeners = new Map();

  /** Datagrams pass a backlog of reliable messages, but take their share of the uplink. */
  function narrowed(wire) {
    const queued = new Map();
    const count = (to, bytes) => queued.set(to, (queued.get(to) ?? 0) + bytes);
    let freeAt = 0;
    return {
      ...wire,
      buffered: (to) => queued.get(to) ?? 0,
      send(to, bytes, reliable) {
        freeAt = Math.max(freeAt, network.now) + (bytes.length * 8000) / uplink;
        if (!reliable) return wire.send(to, bytes, false);
        count(to, bytes.length);
        network.at(freeAt, () => {
          count(to, -bytes.length);
          wire.send(to, bytes, true);
        });
      },
    };
  }

  return {
    transport(id) {
      const direct = network.transport(id);
      const wire = uplink ? narrowed(direct) : direct;
      return {
        ...wire,
        send(to, bytes, reliable) {
          if (bytes.length > LARGEST_MESSAGE) expect.fail(`${id} sent a message of ${bytes.length} bytes`);
          const message = bytes.subarray();
          sentOn.set(message, generationOf(id, to));
          wire.send(to, message, reliable);
        },
        listen(listener) {
          listeners.set(listener, id);
          const stop = wire.listen({
            ...listener,
            message(from, bytes, ...rest) {
              const generation = generationOf(id, from);
              if ((sentOn.get(bytes) ?? generation) === generation) listener.message(from, bytes, ...rest);
            },
          });
          return () => {
            listeners.delete(listener);
            stop();
          };
        },
      };
    },
    /** Loses all that is on its way between the two, reliable or not, and tells both of the new link. */
    renew(a, b) {
      generations.set([a, b].sort().join(), generationOf(a, b) + 1);
      for (const [listener, id] of [...listeners]) if (id === a || id === b) listener.peerAdded(id === a ? b : a);
    },
  };
}
