import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as hitconfirm from '../../src/index.js';
import { holesGame } from '../fixtures/holes-game.js';

test('a replay of the first release still plays with the holes of its first state filled', () => {
  const game = holesGame(hitconfirm);
  const file = new Uint8Array(readFileSync(new URL('../fixtures/holes-v1.hcr', import.meta.url)));
  expect(hitconfirm.verifyReplay(game, file)).toMatchObject({ ok: true, decided: true });
  const replay = hitconfirm.openReplay(game, file);
  for (const tick of [replay.length, 50, replay.length]) replay.seek(tick);
  expect(replay.state.visits).toBe(820);
});
