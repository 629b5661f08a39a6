import { afterEach, expect, test, vi } from 'vitest';
import { createMatch, defineGame, defineInput } from '../../src/index.js';
import { createNetwork, randomInput, syncTest, withConditions } from '../../src/testing.js';

const input = defineInput({
  jump: 'button',
  stick: 'axis',
  aim: { type: 'int', min: -2, max: 9 },
  stance: { type: 'enum', values: ['a', 'b'] },
  say: { type: 'string', maxLength: 40 },
  raw: { type: 'bytes', maxLength: 700 },
});

/** Sends a numbered packet every millisecond, and lists what arrives. */
function probe(conditions, { reliable = false, count = 20_000 } = {}) {
  const network = createNetwork({ conditions });
  const arrivals = [];
  network.transport('b').listen({ message: (_, [number], __, now) => arrivals.push({ number, took: now - number }) });
  const sender = network.transport('a');
  for (let number = 0; number < count; number++) {
    sender.send('b', [number], reliable);
    network.run(1);
  }
  network.run(60_000);
  return arrivals;
}
const gaps = (arrivals) =>
  arrivals.map(({ number }, i) => number - (arrivals[i - 1]?.number ?? -1) - 1).filter(Boolean);

test('delay, jitter, loss, duplication and reordering are what was asked for', () => {
  const times = probe({ delay: 40, jitter: 10 }).map(({ took }) => took);
  expect([Math.min(...times), Math.max(...times)]).toEqual([expect.closeTo(30, 0), expect.closeTo(50, 0)]);
  expect(probe({ loss: 0.2 }).length / 20_000).toBeCloseTo(0.8, 2);
  expect(probe({ duplicate: 0.1 }).length / 20_000).toBeCloseTo(1.1, 2);
  expect(probe({ reorder: 0.1 }).filter(({ took }) => took === 25).length / 20_000).toBeCloseTo(0.1, 2);
});

test('bursts and outages lose packets in runs', () => {
  const bursts = gaps(probe({ burstLoss: 0.2, burstLength: 20 }));
  const lost = bursts.reduce((sum, gap) => sum + gap);
  expect(lost / 20_000).toBeCloseTo(0.2, 1);
  expect(lost / bursts.length).toBeCloseTo(20, -1);
  expect(gaps(probe({ outages: [[100, 350]] }))).toEqual([250]);
});

test('reliable messages all arrive once and in order, whatever the link', () => {
  const conditions = { delay: 30, jitter: 20, loss: 0.3, duplicate: 0.3, reorder: 0.3, outages: [[100, 900]] };
  expect(probe(conditions, { reliable: true, count: 1000 }).map(({ number }) => number)).toEqual([
    ...Array(1000).keys(),
  ]);
});

test('a seed repeats a whole match, large inputs of every type included, and another seed does not', () => {
  const step = (state, pads) => {
    for (const { jump, stick, aim, stance, say, raw } of pads) {
      state.sum = (state.sum * 31 + jump + stick * 127 + aim + (stance === 'b') + say.length + (raw.at(-1) ?? 0)) | 0;
    }
  };
  const game = defineGame({ version: '1', input, init: ({ seed }) => ({ sum: seed }), step });
  const play = (seed) => {
    const network = createNetwork({ seed, conditions: { delay: 60, jitter: 20, loss: 0.1 } });
    const matches = network.play(game, { peers: 3, localPlayers: [{}, {}] });
    network.run(6000);
    for (const { confirmedTick, stats } of matches) {
      expect(confirmedTick).toBeGreaterThan(280);
      expect(stats.peers.map(({ checksum }) => checksum)).toEqual(['equal', 'equal']);
    }
    return matches.map(({ state, stats }) => [state.sum, stats.total.rollbacks]);
  };
  expect(play(1)).toEqual(play(1));
  expect(play(2)).not.toEqual(play(1));
});

test('a game that is not deterministic is found out', () => {
  let outside = 0;
  const game = defineGame({
    version: '1',
    input,
    init: () => ({}),
    step: (state) => Object.assign(state, { n: outside++ }),
  });
  const network = createNetwork();
  const [match] = network.play(game);
  network.run(2000);
  expect(match.stats.total.desyncs).toBe(1);
});

test('random input gives every field a value in time', () => {
  const source = randomInput(input, 3);
  expect(Object.keys(Array.from({ length: 1000 }, () => source(0)).at(-1)).sort()).toEqual(
    Object.keys(input.fields).sort(),
  );
});

test.each([
  [{ loss: 5 }, /loss must be from 0 to 1 \(5% is 0.05\)/],
  [{ lag: 50 }, /no condition "lag"/],
  [{ outages: [1, 2] }, /list of \[from, to\]/],
])('%j is refused', (conditions, message) => {
  expect(() => createNetwork({ conditions })).toThrow(message);
});

const counter = defineGame({
  version: '1',
  players: 2,
  input: defineInput({ jump: 'button' }),
  init: () => ({ jumps: 0 }),
  step(state, inputs) {
    state.jumps += inputs[0].jump + inputs[1].jump;
  },
});

test('a mistake in a test is named, rather than making it pass on nothing', () => {
  expect(() => createNetwork({ delay: 50 })).toThrow(/no option of createNetwork "delay".*conditions/);
  expect(() => createNetwork().drive({}, undefined, { hz: 60 })).toThrow(/no option of drive "hz"/);
  for (const players of [3, []]) expect(() => syncTest(counter, { players })).toThrow(/players must be .* from 2 to 2/);
});

test('a peer that was disconnected comes back as a new page, and can rejoin', () => {
  const network = createNetwork({ conditions: { delay: 50 } });
  const [stayer, old] = network.play(counter, { rejoinTimeout: 20_000 });
  network.run(2000);
  network.disconnect('1');
  network.run(3000);
  const back = createMatch({ game: counter, transport: network.transport('1'), peers: [], rejoin: old.token });
  network.drive(back, randomInput(counter.input));
  network.run(2000);
  old.close();
  network.run(2000);
  for (const { status, frame, stats } of [stayer, back])
    expect([status, frame > 280, stats.peers[0].checksum]).toEqual(['running', true, 'equal']);
});

afterEach(() => vi.useRealTimers());

test('the wrapper delays and loses what is sent, and lets go of everything when the match stops listening', () => {
  vi.useFakeTimers();
  const sent = [];
  const wrapped = withConditions(
    { id: 'a', send: (_, [number]) => sent.push(number), listen: () => () => {} },
    { delay: 50 },
  );
  const stop = wrapped.listen({});
  wrapped.send('b', [1], false);
  vi.advanceTimersByTime(49);
  expect(sent).toEqual([]);
  vi.advanceTimersByTime(1);
  wrapped.conditions = { loss: 1 };
  wrapped.send('b', [2], false);
  wrapped.send('b', [3], true);
  vi.advanceTimersByTime(5000);
  expect([sent, wrapped.buffered('b')]).toEqual([[1], 1]);
  stop();
  wrapped.send('b', [4], true);
  expect([sent, vi.getTimerCount()]).toEqual([[1, 3, 4], 0]);
});
