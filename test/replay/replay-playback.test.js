import { expect, test } from 'vitest';
import { openReplay, recordReplay } from '../../src/index.js';
import { game, readFixture, verified } from './replay-support.js';

function watched() {
  const replay = openReplay(game, readFixture());
  const heard = [];
  const beats = [];
  for (const name of ['paused', 'playerLeft', 'ended']) replay.on(name, () => heard.push(name));
  replay.onEffect('beat', ({ frame }) => beats.push(frame));
  let now = 0;
  replay.update(now);
  const run = (ms) => {
    for (const end = now + ms; now < end; ) {
      now += 10;
      replay.update(now);
    }
  };
  return { replay, heard, beats, run };
}

test('it plays every effect and event once, and again after a seek from the end', () => {
  const { replay, heard, beats, run } = watched();
  for (let round = 0; round < 2; round++) {
    run(15_000);
    expect(beats.splice(0)).toEqual(Array.from({ length: 500 }, (_, i) => i));
    expect(heard.splice(0)).toEqual(['paused', 'playerLeft', 'ended']);
    replay.seek(0);
  }
});

test.each([0.25, 1, 4])('speed %d scales time, and a pause stops it', (speed) => {
  const { replay, run } = watched();
  const from = replay.tick;
  replay.speed = speed;
  run(1000);
  replay.pause();
  run(1000);
  expect([replay.tick - from, replay.playing]).toEqual([60 * speed, false]);
  replay.resume();
  run(1000);
  expect(Math.abs(replay.tick - from - 120 * speed)).toBeLessThanOrEqual(1);
});

test('seeks raise nothing, and one step raises its own effect', () => {
  const { replay, heard, beats, run } = watched();
  replay.pause();
  beats.length = 0;
  for (const tick of [400, 1e9, -5, replay.length, 350, 10]) {
    replay.seek(tick);
    run(20);
    expect(replay.tick).toBe(Math.max(0, Math.min(replay.length, tick)));
  }
  for (const ticks of [5, -1, 1]) replay.step(ticks);
  run(100);
  expect([replay.tick, beats, heard]).toEqual([15, [14], []]);
});

test.each([10, 110, 450])('takeOver at tick %i plays on from there, and leaves the replay alone', (tick) => {
  const { replay } = watched();
  replay.seek(tick);
  const state = structuredClone(replay.state);
  const match = replay.takeOver({ inputDelay: 0 });
  const recording = recordReplay(match);
  match.update(0, () => ({}));
  expect(match.frame - replay.frame).toBeLessThanOrEqual(1);
  expect(match.players.map(({ name, local }) => local && name)).toEqual(['Ana', 'Bo', 'Cy']);
  for (let now = 0; now < 10_000; now += 16) match.update(now, () => ({ lean: 2 }));
  expect([match.result.reason, match.frame, replay.state]).toEqual(['points', 500, state]);
  expect(verified(recording.bytes())).toMatchObject({ badTick: undefined, result: match.result });
});

test('misuse is named', () => {
  const { replay } = watched();
  expect(() => replay.seek(1.5)).toThrow('seek takes a whole tick');
  expect(() => replay.step('1')).toThrow('step takes a whole number');
  expect(() => Object.assign(replay, { speed: 0 })).toThrow('speed must be');
  replay.seek(replay.length);
  expect(() => replay.takeOver()).toThrow('Seek back first');
  expect(() => openReplay(game, 'match.hcr')).toThrow('takes the bytes of a file');
});
