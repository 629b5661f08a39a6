import fc from 'fast-check';
import { expect, it } from 'vitest';
import { RelayPath } from '../../src/transport/relay/path.js';
import { ReliableStream } from '../../src/transport/reliable-stream.js';

const FUZZ = { seed: 5, numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

/** Two ends, joined by a path that loses nothing and by the relay. A wire holds what is under way until it is carried. */
function pair() {
  const ends = [0, 1].map(() => ({ stream: new ReliableStream(), sent: 0, got: [], wires: [[], []], paths: [] }));
  for (const [at, end] of ends.entries()) {
    const other = ends[1 - at];
    end.receive = (kind, payload) => {
      const path = end.paths[kind];
      if (typeof payload === 'string') end.stream.hear(path, payload);
      else if (end.stream.accept(path)) end.got.push(payload[0] * 256 + payload[1]);
    };
    const send = (frame) => end.wires[1].push(() => other.socket.readers.get('peer')(frame));
    end.socket = { readers: new Map(), buffered: 0, send };
    end.paths = [
      { lossy: false, buffered: 0, window: 1e6, send: (payload) => end.wires[0].push(() => other.receive(0, payload)) },
      new RelayPath(end.socket, 'peer', {
        receive: (payload) => end.receive(1, payload),
        gap: () => end.stream.gap(end.paths[1]),
      }),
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
      expect([stream.buffered, stream.settled]).toEqual([0, true]);
    }
  };
  fc.assert(fc.property(fc.nat(1), fc.array(step, { maxLength: 200, size: 'max' }), holds), FUZZ);
});

it('the relay is given 64 kB at a time, and the rest counts as buffered', () => {
  const { ends, settle } = pair();
  for (const end of ends) end.stream.moveTo(end.paths[1]);
  for (let at = 0; at < 20; at++) ends[0].send(16_000);
  expect(ends[0].stream.buffered).toBe(15 * 16_000);
  settle();
  expect([ends[0].stream.buffered, ends[1].got.length]).toEqual([0, 20]);
});

it('a peer that does not count is heard, and gets nothing twice', () => {
  const [stream, written] = [new ReliableStream(), []];
  const connection = () => ({ lossy: false, buffered: 0, window: 10, send: (payload) => written.push(payload) });
  const first = connection();
  stream.moveTo(first);
  for (let at = 0; at < 3; at++) stream.send(new Uint8Array(100));
  stream.moveTo(connection());
  expect(written.filter((payload) => typeof payload !== 'string')).toHaveLength(3);
  expect(stream.accept(first)).toBe(true);
});

it('no frame from a peer throws, or makes a stream send more than an answer', () => {
  const count = fc.oneof(fc.nat(5), fc.maxSafeInteger());
  const counted = fc.tuple(fc.constantFrom('from', 'ack'), fc.constantFrom('NAME', 'x'), count);
  const word = fc.oneof(
    fc.constantFrom('sync', 'again'),
    counted.map((parts) => parts.join(' ')),
  );
  const frame = fc.record({ kind: fc.nat(5), payload: fc.uint8Array({ maxLength: 12 }) });
  const survives = (inputs) => {
    const [end] = pair().ends;
    let name;
    end.stream.moveTo({ send: (text) => ([, name] = text.split(' ')) });
    end.stream.moveTo(end.paths[1]);
    end.send(2);
    for (const input of inputs) {
      const before = end.wires[1].length;
      if (input.payload) end.socket.readers.get('peer')(input);
      else end.receive(1, input.replace('NAME', name));
      expect(end.wires[1].length - before).toBeLessThanOrEqual(1);
      expect(end.stream.buffered).toBe(0);
    }
  };
  fc.assert(fc.property(fc.array(fc.oneof(word, frame)), survives), FUZZ);
});
