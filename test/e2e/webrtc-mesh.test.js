import wrtc from '@roamhq/wrtc';
import { describe, expect, it, onTestFinished } from 'vitest';
import { SimplePeerMesh } from '../../src/transport/simple-peer/mesh.js';
import { eventually, record, watched } from '../transport/recorder.js';

/** Two meshes, `a` (which offers) and `b`. `carry(signal, deliver, back)` decides how each signal travels. */
async function linkedPair(carry = (signal, deliver) => deliver(signal)) {
  const ends = {};
  for (const id of ['a', 'b']) {
    const rtc = watched(wrtc);
    const onSignal = (to, signal) =>
      carry(
        // A description may already list candidates, which would make the order of the others moot.
        signal.sdp ? { ...signal, sdp: signal.sdp.replace(/a=candidate.*\r\n/g, '') } : signal,
        (value) => queueMicrotask(() => ends[to].mesh.signal(id, value)),
        (value) => ends[id].mesh.signal(to, value),
      );
    const mesh = new SimplePeerMesh({ id, wrtc: rtc, iceServers: [], onSignal });
    onTestFinished(() => mesh.close());
    ends[id] = { mesh, rtc, ...mesh.transport, ...record(mesh.transport) };
  }
  const { a, b } = ends;
  for (let twice = 0; twice < 2; twice++) {
    a.mesh.connect('b');
    b.mesh.connect('a');
  }
  await eventually(() => expect([a.events, b.events]).toEqual([['added b'], ['added a']]));
  return ends;
}

async function expectOneLiveConnection({ a, b }) {
  a.send('b', Uint8Array.of(1), true);
  b.send('a', Uint8Array.of(2), true);
  await eventually(() => expect([a.messages.length, b.messages.length]).toEqual([1, 1]));
  expect([a.events, b.events]).toEqual([['added b'], ['added a']]);
  expect([a, b].map(({ rtc }) => rtc.connections.map((made) => made.connectionState))).toEqual([
    ['connected'],
    ['connected'],
  ]);
}

describe('a link', () => {
  it('sends inputs unordered and without retransmission, and control reliably', async () => {
    const { a, b } = await linkedPair();
    for (const { rtc } of [a, b]) {
      const [inputs, control] = rtc.channels;
      expect([inputs.ordered, inputs.maxRetransmits, control.ordered]).toEqual([false, 0, true]);
      // This implementation reports "no limit" as 65535.
      expect([null, 65535]).toContain(control.maxRetransmits);
      expect([null, 65535]).toContain(control.maxPacketLifeTime);
    }
    const onInputs = [];
    b.rtc.channels[0].addEventListener('message', ({ data }) => onInputs.push([...new Uint8Array(data)]));
    const before = performance.now();
    a.send('b', Uint8Array.of(0, 1, 2, 3).subarray(1, 3), false);
    a.send('b', Uint8Array.of(9), true);
    await eventually(() => expect(b.messages).toHaveLength(2));
    expect(onInputs).toEqual([[1, 2]]);
    expect(b.messages.find(({ reliable }) => reliable)).toMatchObject({ from: 'a', bytes: Uint8Array.of(9) });
    expect(b.messages[0].now).toBeGreaterThanOrEqual(before);
    expect(b.messages[0].now).toBeLessThanOrEqual(performance.now());
  });

  it('names no STUN or TURN server of its own, and knows that it is direct', async () => {
    const { a } = await linkedPair();
    expect(a.rtc.connections[0].given.iceServers).toEqual([]);
    await eventually(() => expect(a.relayed('b')).toBe(false));
  });

  it('drops what is sent to a stranger', async () => {
    const ends = await linkedPair();
    ends.a.send('z', Uint8Array.of(1), true);
    expect([ends.a.buffered('z'), ends.a.relayed('z')]).toEqual([0, undefined]);
    await expectOneLiveConnection(ends);
  });

  it('delivers every reliable message sent before it closes, then reports the peer gone', async () => {
    const { a, b } = await linkedPair();
    const count = 100;
    for (let at = 0; at < count; at++) a.send('b', new Uint8Array(16_000).fill(at), true);
    await a.mesh.close();
    expect(b.messages.map(({ bytes }) => bytes[15_999])).toEqual([...Array(count).keys()]);
    expect([a.events, b.events]).toEqual([['added b'], ['added a', 'gone a']]);
    expect([a, b].map(({ rtc }) => rtc.connections[0].signalingState)).toEqual(['closed', 'closed']);
  });

  it('tells the backlog of its reliable channel, and drops inputs rather than queue them', async () => {
    const { a, b } = await linkedPair();
    const [inputs, control] = a.rtc.channels;
    Object.defineProperty(control, 'bufferedAmount', { value: 1234 });
    Object.defineProperty(inputs, 'bufferedAmount', { value: 100_000, configurable: true });
    expect(a.buffered('b')).toBe(1234);
    a.send('b', Uint8Array.of(1), false);
    delete inputs.bufferedAmount;
    a.send('b', Uint8Array.of(2), false);
    await eventually(() => expect(b.messages).toMatchObject([{ bytes: Uint8Array.of(2) }]));
  });

  it('closes from both ends at once', async () => {
    const { a, b } = await linkedPair();
    await Promise.all([a.mesh.close(), b.mesh.close()]);
    expect([a, b].map(({ rtc }) => rtc.connections[0].signalingState)).toEqual(['closed', 'closed']);
  });
});

describe('exactly one connection is made, and survives, when', () => {
  it('both sides offer at once', async () => {
    const offers = [];
    const ends = await linkedPair((signal, deliver, back) => {
      if (signal.type === 'offer') {
        offers.push(signal);
        back(signal);
      }
      deliver(signal);
    });
    expect(new Set(offers.map(({ id }) => id)).size).toBe(1);
    await expectOneLiveConnection(ends);
  });

  it('every signal comes twice, and once more after connecting', async () => {
    const repeats = [];
    const ends = await linkedPair((signal, deliver) => {
      deliver(signal);
      deliver(signal);
      repeats.push(() => deliver(signal));
    });
    for (const repeat of repeats) repeat();
    await expectOneLiveConnection(ends);
  });

  it('candidates come before the description', async () => {
    let description;
    const order = [];
    const ends = await linkedPair((signal, deliver) => {
      if (signal.type === 'request') return;
      if (signal.type !== 'candidate') {
        description = { signal, deliver };
        return;
      }
      deliver(signal);
      // Only a candidate from the same side releases its description.
      if (description?.signal.sdp.includes(signal.candidate.candidate.match(/ufrag (\S+)/)[1])) {
        order.push(description.signal.type);
        description.deliver(description.signal);
        description = undefined;
      }
    });
    expect(order).toEqual(['offer', 'answer']);
    await expectOneLiveConnection(ends);
  });

  it('candidates come long after it, or after the link has closed', async () => {
    const late = [];
    const ends = await linkedPair((signal, deliver) => {
      if (signal.type !== 'candidate') return deliver(signal);
      late.push(() => deliver(signal));
      setTimeout(late.at(-1), 500);
    });
    await expectOneLiveConnection(ends);
    await ends.a.mesh.close();
    for (const deliver of late) expect(deliver).not.toThrow();
  });

  it('nonsense comes between the signals', async () => {
    const nonsense = [
      null,
      {},
      { type: 'answer', sdp: '' },
      { type: 'renegotiate', renegotiate: true },
      { type: 'candidate', candidate: { candidate: 'nonsense' } },
      { type: 'candidate', candidate: { candidate: 'candidate:1 1 udp 1 127.0.0.1 9 typ host', sdpMid: 'none' } },
    ];
    const ends = await linkedPair((signal, deliver) => {
      for (const value of nonsense) deliver(value && { ...value, id: signal.id });
      deliver({ ...signal, transceiverRequest: { kind: 'video' } });
    });
    expect(ends.a.rtc.connections[0].getTransceivers()).toEqual([]);
    await expectOneLiveConnection(ends);
  });
});
