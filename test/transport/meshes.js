import wrtc from '@roamhq/wrtc';
import { expect, onTestFinished } from 'vitest';
import { SimplePeerMesh } from '../../src/transport/simple-peer/mesh.js';
import { eventually, record, watched } from './recorder.js';

/** Meshes over real WebRTC. `passes(signal)` decides whether a signal arrives. Adding an id again is a page reload. */
export function meshes(passes = () => true) {
  const ends = {};
  const add = (id, options) => {
    const rtc = watched(wrtc);
    const onSignal = (to, signal) => {
      if (ends[id].mesh === mesh && passes(signal)) setTimeout(() => ends[to]?.mesh.signal(id, signal));
    };
    const mesh = new SimplePeerMesh({ id, wrtc: rtc, iceServers: [], onSignal, ...options });
    onTestFinished(() => mesh.close());
    ends[id] = { mesh, rtc, ...mesh.transport, ...record(mesh.transport) };
    return ends[id];
  };
  const pair = (options, how) => {
    const [a, b] = [add('a', options), add('b', options)];
    a.mesh.connect('b', how);
    b.mesh.connect('a', how);
    return [a, b];
  };
  return { add, pair };
}

/** Waits until both ends are open, and a reliable message has gone each way. */
export async function expectLinked(one, other) {
  const before = [one, other].map(({ messages }) => messages.length);
  await eventually(() => {
    expect([one.mesh.state(other.id), other.mesh.state(one.id)]).toEqual(['open', 'open']);
    one.send(other.id, Uint8Array.of(1), true);
    other.send(one.id, Uint8Array.of(2), true);
    expect([one, other].map(({ messages }, at) => messages.length > before[at])).toEqual([true, true]);
  });
}

/** Makes the channels made so far swallow what is sent, as a route that dies does. Returns what undoes it. */
export function silence(rtc) {
  const channels = [...rtc.channels];
  for (const channel of channels) Object.defineProperty(channel, 'send', { value: () => {}, configurable: true });
  return () => {
    for (const channel of channels) delete channel.send;
  };
}
