import { expect, test } from 'vitest';
import { bot } from '../../examples/fighter/bot.js';
import { Fighter, FULL_HEALTH } from '../../examples/fighter/fighter.js';
import { blocker, trainingGame } from '../../examples/fighter/training.js';
import { createLocalMatch } from '../../src/index.js';
import { displayFor } from '../training/support.js';

function practice() {
  const match = createLocalMatch({ game: trainingGame, inputDelay: 0, seed: 1 });
  return { match, run: displayFor(match), dummy: () => match.state.all(Fighter)[1] };
}

test('in training nobody is knocked out, health comes back, and time never runs out', () => {
  const { match, run, dummy } = practice();
  let least = FULL_HEALTH;
  match.on('updated', () => (least = Math.min(least, dummy().health)));
  run(2000, [() => ({ right: true, light: match.frame % 40 === 0 }), () => ({})]);
  expect(least).toBe(1);
  match.speed = 100;
  run(90);
  expect([match.status, dummy().health]).toEqual(['running', FULL_HEALTH]);
});

test('the blocking dummy is hurt by nothing but throws', () => {
  const { match, run } = practice();
  let random = 5;
  const attacker = bot(match, () => {
    random = (random * 48271) % 2147483647;
    return random / 2147483647;
  });
  const counts = { block: 0, hit: 0, heavyHit: 0 };
  for (const kind of Object.keys(counts)) match.onEffect(kind, () => counts[kind]++);
  run(1500, [(player) => ({ ...attacker(player), throw: false }), blocker(match)]);
  expect(counts).toMatchObject({ hit: 0, heavyHit: 0 });
  expect(counts.block).toBeGreaterThan(10);
});
