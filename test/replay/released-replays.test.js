// The files in fixtures/flow-v1 were recorded by the first release, and expected.json holds what it made of them.
// Format 1 stores the names of a key's flow, and hashes the order of those and of the outcome's.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import * as hitconfirm from '../../src/index.js';
import { flowGame } from '../fixtures/flow-game.js';
import { verified } from './replay-support.js';

const game = flowGame(hitconfirm);
const read = (name) => readFileSync(new URL(`../fixtures/flow-v1/${name}`, import.meta.url));

describe.each(Object.entries(JSON.parse(read('expected.json'))))('%s', (name, { report, moments, events }) => {
  const file = new Uint8Array(read(`${name}.hcr`));

  test('verifies to the same result and inputsHash', () => {
    const { ok, inputsHash, decided, restores, result } = verified(file, game);
    // The first release did not say who ended a match.
    const endedBy = name === 'begins-refused' ? 0 : undefined;
    expect({ ok, decided, restores, inputsHash, result }).toEqual({ ...report, result: { ...report.result, endedBy } });
  });

  test('passes through the same states', () => {
    const replay = hitconfirm.openReplay(game, file);
    for (const moment of moments) {
      replay.seek(moment.tick);
      const { tick, frame, status, state } = replay;
      expect({ tick, frame, status, marks: state.marks, scores: state.scores }).toEqual(moment);
    }
  });

  test('raises the same events', () => {
    const replay = hitconfirm.openReplay(game, file);
    const heard = [];
    for (const event of ['paused', 'running', 'waiting', 'playerLeft', 'playerAway', 'playerBack']) {
      replay.on(event, ({ tick, player, reason }) =>
        heard.push([event, tick, player, reason].filter((part) => part !== undefined).join(' ')),
      );
    }
    for (let now = 0; now < 60_000; now += 1000 / 30) replay.update(now);
    expect(heard).toEqual(events);
  });
});
