import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Outbox } from '../../src/transport/outbox.js';
import { RelayPath } from '../../src/transport/relay/path.js';

const FUZZ = { seed: 5, numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

/** Two ends, joined by a path that loses nothing and by the relay. A wire holds what is under way until it is carried. */
function pair() {
  const ends = [0, 1].map(() => ({ stream: new Outbox(), sent: 0, got: [], wires: [[], []], paths: [] }));
  for (const [at, end] of ends.entries()) {
    const other = ends[1 - at];
    end.receive = (kind, payload) => {
      const item = end.stream.receive(payload, end.paths[kind]);
      if (item) end.got.push(item[0] * 256 + item[1]);
    };
    const send = (frame) => end.wires[1].push(() => other.socket.readers.get('peer')(frame));
    end.socket = { readers: new Map(), buffered: 0, send };
    end.paths = [
      { window: 1e6, send: (payload) => end.wires[0].push(() => other.receive(0, payload)) },
      new RelayPath(end.socket, 'peer', (payload) => end.receive(1, payload)),
    ];
    end.send = (length) => {
      const bytes = new Uint8Array(length);
      new DataView(bytes.buffer).setUint16(0, end.sent++);
      end.stream.send(bytes);
    };
  }
  const settle = () => {
    const wires = ends.flatMap((end) => end.wires);
    for (let beat = 0; beat < 4; beat++) {
      for (const end of ends) end.stream.beat();
      while (wires.some((wire) => wire.length)) for (const wire of wires) wire.shift()?.();
    }
  };
  return { ends, settle };
}

const ACTIONS = {
  small: (end) => end.send(2),
  large: (end) => end.send(16_000),
  move: (end, kind) => end.stream.moveTo(end.paths[kind]),
  carry: (end, kind) => end.wires[kind].shift()?.(),
  carryAll: (end, kind) => end.wires[kind].splice(0).map((deliver) => deliver()),
  lose: (end) => end.wires[1].shift(),
  beat: (end) => end.stream.beat(),
};

it('messages arrive once and in order, however the path changes and whatever the relay drops', () => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(ACTIONS)), fc.nat(1), fc.nat(1));
  const holds = (first, steps) => {
    const { ends, settle } = pair();
    for (const end of ends) end.stream.moveTo(end.paths[first]);
    if (first === 0) settle();
    for (const [action, at, kind] of steps) ACTIONS[action](ends[at], kind);
    settle();
    for (const [at, { sent, stream }] of ends.entries()) {
      expect(ends[1 - at].got).toEqual([...Array(sent).keys()]);
      expect([stream.unwrittenBytes, stream.unacknowledged]).toEqual([0, 0]);
    }
  };
  fc.assert(fc.property(fc.nat(1), fc.array(step, { maxLength: 200, size: 'max' }), holds), FUZZ);
});

it('the relay is given 64 kB at a time, and the rest counts as buffered', () => {
  const { ends, settle } = pair();
  for (const end of ends) end.stream.moveTo(end.paths[1]);
  for (let at = 0; at < 20; at++) ends[0].send(16_000);
  expect(ends[0].stream.unwrittenBytes).toBe(15 * 16_000);
  settle();
  expect([ends[0].stream.unwrittenBytes, ends[1].got.length]).toEqual([0, 20]);
});

it('no frame from a peer throws, or makes an outbox send more than an answer', () => {
  const word = fc.oneof(fc.nat(5), fc.nat(2 ** 32 - 1));
  const forged = fc.tuple(fc.boolean(), word, word, fc.nat(6));
  const survives = (inputs) => {
    const [outbox, sent] = [new Outbox(), []];
    const carrier = { window: 100, send: (frame) => sent.push(frame) };
    outbox.moveTo(carrier);
    outbox.send(new Uint8Array(2));
    const forge = ([isOwnStream, first, number, kind]) => {
      const view = new DataView(sent[0].slice().buffer);
      if (!isOwnStream) view.setUint32(2, 0);
      view.setUint32(6, first);
      view.setUint32(10, number);
      view.setUint8(17, kind);
      return new Uint8Array(view.buffer);
    };
    for (const input of inputs) {
      const before = sent.length;
      outbox.receive(Array.isArray(input) ? forge(input) : input, carrier);
      expect(sent.length - before).toBeLessThanOrEqual(1);
      expect(outbox.unwrittenBytes).toBe(0);
    }
  };
  fc.assert(fc.property(fc.array(fc.oneof(forged, fc.uint8Array({ maxLength: 24 }))), survives), FUZZ);
});
