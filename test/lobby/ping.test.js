import { expect, it, onTestFinished, vi } from 'vitest';
import { measureLinks } from '../../src/lobby/ping.js';

/** What one end measures when its nth probe takes `probeMs(n)` to arrive, or is lost, and all else takes 20 ms. */
function measure(probeMs) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
  const [listeners, results] = [{}, {}];
  for (const [id, peer] of ['ab', 'ba']) {
    const send = (_, bytes, reliable) => {
      const ms = bytes[0] === 2 ? probeMs(bytes[1]) : 20;
      if (ms) setTimeout(() => listeners[peer].message(id, bytes, reliable, performance.now()), ms);
    };
    const listen = (listener) => void Object.assign(listeners, { [id]: listener });
    measureLinks({ send, listen }, (_, quality) => Object.assign(results, { [id]: quality }));
  }
  listeners.a.peerAdded('b');
  vi.runAllTimers();
  return results.a;
}

it('finds no jitter or loss on a steady link', () => {
  expect(measure(() => 20)).toEqual({ ping: 40, jitter: 0, loss: 0 });
});

it('measures jitter, and takes no late probe for lost', () => {
  expect(measure((n) => (n % 2 ? 20 : 70))).toEqual({ ping: 40, jitter: expect.closeTo(50), loss: 0 });
});

it('measures loss, even when it is complete', () => {
  expect(measure((n) => n % 3 && 20).loss).toBeCloseTo(1 / 3);
  expect(measure(() => 0)).toEqual({ ping: 40, jitter: 0, loss: 1 });
});
