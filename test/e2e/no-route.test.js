import wrtc from '@roamhq/wrtc';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { joinRoom, quickMatch } from '../../src/index.js';
import { realRooms } from '../lobby/real-rooms.js';
import { hasProgram } from '../support/programs.js';
import { blockable } from '../transport/blockable.js';
import { game } from '../transport/matches.js';
import { meshes } from '../transport/meshes.js';
import { eventually } from '../transport/recorder.js';
import { startTurn } from '../transport/servers.js';

const failureOf = (promise) =>
  promise.then(
    () => 'no error',
    ({ code, message }) => `${code}: ${message}`,
  );

/** Like the demo, each player leaves the room as soon as it has its error. */
async function playAndLeave(transport, code) {
  const room = await joinRoom({ transport, game, code, create: true });
  return failureOf(room.play(game).finally(room.leave));
}

it('with no route both players get the error and its cause, in a room and in a quick match', async () => {
  const [plain, relaying] = [await realRooms(), await realRooms({ relay: true })];
  const blocked = (lab, options) => lab.via({ wrtc: blockable(), ...options });
  class NoRelay extends WebSocket {
    constructor(url) {
      super(url.includes('relay') ? 'ws://127.0.0.1:1' : url);
    }
  }
  /** Like a busy Node process, it reads the other's last signal and the news of its leaving in one go. */
  class Busy extends WebSocket {
    #unread = [];
    emit(name, ...rest) {
      if (name !== 'message') return super.emit(name, ...rest);
      if (this.#unread.push(rest) > 1) return true;
      setTimeout(() => this.#unread.splice(0).map((message) => super.emit(name, ...message)), 1500);
      return true;
    }
  }
  const [rooms, searches, relayed] = await Promise.all([
    Promise.all([0, 0, 1, 1, 2, 2, 3, 3].map((table) => playAndLeave(blocked(plain), `table ${table}`))),
    Promise.all(
      [{ WebSocket: Busy }, {}].map((options) => failureOf(quickMatch({ transport: blocked(plain, options), game }))),
    ),
    Promise.all([{ WebSocket: NoRelay }, {}].map((options) => playAndLeave(blocked(relaying, options), 'dojo'))),
  ]);
  const noStun = expect.stringMatching(/^connection-failed: .*no STUN server.*--relay/);
  expect([...rooms, ...searches]).toEqual(Array(10).fill(noStun));
  expect(relayed).toEqual([
    expect.stringMatching(/^connection-failed: .*This player .*could not use the server's relay/),
    expect.stringMatching(/^connection-failed: .*The other player could not use the server's relay/),
  ]);
});

describe('with timers that fire once a second, as in a hidden tab', () => {
  function throttle() {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
    const { setInterval } = globalThis;
    vi.stubGlobal('setInterval', (callback, ms) => setInterval(callback, Math.max(1000, ms)));
    onTestFinished(() => vi.unstubAllGlobals().useRealTimers());
  }

  it('a link with no route fails after 15 s, at both ends', async () => {
    throttle();
    const [a, b] = meshes().pair({ relayOnly: true });
    await new Promise((resolve) => setTimeout(resolve, 300));
    vi.advanceTimersByTime(14_000);
    await new Promise((resolve) => setTimeout(resolve, 100));
    expect([a.events, b.events]).toEqual([[], []]);
    vi.advanceTimersByTime(1000);
    await new Promise((resolve) => setTimeout(resolve, 100));
    expect([a.events[0], b.events[0]]).toEqual(['gone b', 'gone a']);
  });

  it('a peer who never answers is waited for, and then named as the cause', () => {
    throttle();
    const [a] = meshes(() => false).pair();
    vi.advanceTimersByTime(44_000);
    expect(a.events).toEqual([]);
    vi.advanceTimersByTime(1000);
    expect([a.events, a.mesh.failure('b')]).toEqual([['gone b'], expect.stringContaining('does not answer')]);
  });
});

it.runIf(hasProgram('turnserver', 'the route through TURN'))(
  "an end that sees the other's TURN address before its candidate never calls the route direct",
  async () => {
    const { iceServers } = await startTurn();
    class Late extends wrtc.RTCPeerConnection {
      async addIceCandidate(candidate) {
        await new Promise((resolve) => setTimeout(resolve, 1500));
        return super.addIceCandidate(candidate);
      }
    }
    const { add } = meshes();
    const [open, hidden] = [
      add('a', { wrtc: { ...wrtc, RTCPeerConnection: Late } }),
      add('b', { iceServers, relayOnly: true }),
    ];
    open.mesh.connect('b');
    hidden.mesh.connect('a');
    const seen = new Set();
    await eventually(() => {
      seen.add(open.relayed('b'));
      expect([open.route('b'), hidden.route('a'), open.relayed('b')]).toEqual(['turn', 'turn', true]);
    });
    expect(seen).not.toContain(false);
  },
);
