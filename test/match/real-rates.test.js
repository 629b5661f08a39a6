import { expect, test } from 'vitest';
import { createMatch, defineGame, defineInput, recordReplay, verifyReplay } from '../../src/index.js';
import { createNetwork } from '../../src/testing.js';

const gameWith = (step = () => {}) =>
  defineGame({ version: '1', players: 2, input: defineInput({ a: 'button' }), init: () => ({}), step });

test.each([
  [59.583, 60],
  [59.94, 60],
  [60.0988, 60],
  [60.0988, 59.94],
  [54.706, undefined],
])('a tick rate of %f holds on a display of %f Hz, and is kept in the replay', (tickRate, refreshRate) => {
  const [game, network] = [gameWith(), createNetwork({ conditions: { delay: 20 } })];
  const [match] = ['0', '1'].map((id) => {
    const own = createMatch({ game, tickRate, peers: ['0', '1'], transport: network.transport(id) });
    network.drive(own, () => ({}), { refreshRate });
    return own;
  });
  const recording = recordReplay(match);
  network.run(5000);
  const first = match.frame;
  network.run(120_000);
  expect(Math.abs((match.frame - first) / 120 / tickRate - 1)).toBeLessThan(0.0005);
  expect(verifyReplay(game, recording.bytes())).toMatchObject({ ok: true, tickRate });
});

test.each([
  ['at the start', () => {}],
  ['between rounds', (_, __, frame) => frame.number === 45 && frame.allowDelayChange()],
])('the automatic delay takes no notice of a spike of Wi-Fi %s', (_, step) => {
  const delays = Array.from({ length: 50 }, (_, start) => {
    const network = createNetwork({ conditions: { delay: 20 } });
    const [match] = network.play(gameWith(step), { inputDelay: 'auto' });
    for (let ms = 0; ms < 1800; ms += 2) {
      network.conditions = { delay: 20 + Math.max(0, 150 - ((ms + 20 * start) % 1000)) };
      network.run(2);
    }
    return match.players[0].inputDelay;
  });
  expect(delays.filter((delay) => delay > 2)).toEqual([]);
});

test('closing a match confirms or cancels each effect that was played', () => {
  const network = createNetwork({ conditions: { delay: 80 } });
  const [match] = network.play(gameWith((_, __, frame) => frame.emit('rumble', { key: frame.number })));
  const [playing, cancelled] = [new Set(), []];
  match.onEffect('rumble', {
    play: ({ key }) => playing.add(key),
    confirm: ({ key }) => playing.delete(key),
    cancel: ({ key }) => playing.delete(key) && cancelled.push(key),
  });
  network.run(2000);
  const guessed = [...playing];
  match.close();
  expect([guessed.length > 0, [...playing], cancelled]).toEqual([true, [], guessed]);
});

test('an effect whose own play closes the match is cancelled too', () => {
  const network = createNetwork({ conditions: { delay: 80 } });
  const [match] = network.play(gameWith((_, __, frame) => frame.number === 30 && frame.emit('rumble')));
  const calls = [];
  match.onEffect('rumble', {
    play() {
      match.close();
      return 'handle';
    },
    confirm: () => calls.push('confirm'),
    cancel: (_, handle) => calls.push(`cancel ${handle}`),
  });
  network.run(2000);
  expect(calls).toEqual(['cancel handle']);
});

test.each([0, 2, 4, 7, 11, 15])('two 60 Hz displays that are %i ms out of phase are ahead in equal measure', (ms) => {
  const network = createNetwork({ conditions: { delay: 40, jitter: 4 } });
  const game = gameWith();
  const ticks = [[], []];
  const [match] = ['0', '1'].map((id) => {
    const own = createMatch({ game, inputDelay: 0, peers: ['0', '1'], transport: network.transport(id) });
    network.drive(own, () => ({ a: own.tick % 16 < 8 }), { refreshRate: 60 });
    own.on('updated', () => {
      ticks[id][own.tick] ??= network.now;
    });
    network.run(ms);
    return own;
  });
  network.run(61_000);
  const played = Array.from({ length: 3500 }, (_, tick) => tick + 60);
  const meanLeadMs = played.reduce((sum, tick) => sum + ticks[1][tick] - ticks[0][tick], 0) / played.length;
  expect(match.stats.total.rollbacks).toBeGreaterThan(400);
  expect(Math.abs(meanLeadMs)).toBeLessThan(1.4);
  expect(played.filter((tick) => Math.abs(ticks[0][tick + 1] - ticks[0][tick] - 1000 / 60) > 1).length).toBeLessThan(6);
});
