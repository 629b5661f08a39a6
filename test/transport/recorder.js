import { vi } from 'vitest';

/** Listens to a transport and keeps what it hears. */
export function record(transport) {
  const heard = { events: [], messages: [] };
  transport.listen({
    message: (from, bytes, reliable, now) => heard.messages.push({ from, bytes: bytes.slice(), reliable, now }),
    peerAdded: (peer) => heard.events.push(`added ${peer}`),
    linkDown: (peer) => heard.events.push(`down ${peer}`),
    peerGone: (peer) => heard.events.push(`gone ${peer}`),
  });
  return heard;
}

/** Retries an assertion until it holds. The limit only keeps a failure from hanging. */
export function eventually(assertion) {
  return vi.waitFor(assertion, { timeout: 30_000, interval: 10 });
}

/** A WebRTC implementation that lists the connections and channels made with it. */
export function watched(wrtc, config) {
  const connections = [];
  const channels = [];
  class RTCPeerConnection extends wrtc.RTCPeerConnection {
    constructor(given) {
      super({ ...given, ...config });
      this.given = given;
      connections.push(this);
    }

    createDataChannel(...args) {
      channels.push(super.createDataChannel(...args));
      return channels.at(-1);
    }
  }
  return { ...wrtc, RTCPeerConnection, connections, channels };
}
