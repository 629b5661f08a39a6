// The examples in docs/extras and docs/debugging, as they stand there.
import { resolveObjectURL } from 'node:buffer';
import { expect, test } from 'vitest';
import * as hitconfirm from '../../src/index.ts';
import { fx, toNumber, vec2 } from '../../src/math.ts';
import { createNetwork } from '../../src/testing.ts';
import { GameState, Transform2D } from '../../src/world.ts';
import { codeBlocks } from '../e2e/package-apps.js';
import { runExample } from './example.js';

const extra = (name, options) => runExample(`docs/extras/${name}.md`, { language: 'ts', ...options });

/** Two peers over a slow link. The first plays whatever was last given to `hold`, and the second nothing. */
function play(game) {
  const network = createNetwork({ seed: 1, conditions: { delay: 60 } });
  let held = {};
  const [match, other] = network.play(game, { input: (peer) => () => (peer ? {} : held) });
  network.run(1000);
  const hold = (input, ms) => {
    held = input;
    network.run(ms);
  };
  const tap = (field, ms) => {
    hold({ [field]: true }, 50);
    hold({}, ms);
  };
  return { network, match, other, hold, tap };
}

function expectRollbacksInSync({ stats }) {
  expect(stats.total.rollbacks).toBeGreaterThan(0);
  expect(stats.total.desyncs).toBe(0);
}

test('worlds: a fighter walks, and throws a fireball that flies off', async () => {
  const { game, Fighter, Fireball } = await extra('worlds', { expose: ['Fighter', 'Fireball'] });
  const { other, hold, tap } = play(game);
  hold({ right: true }, 200);
  tap('punch', 500);
  const [{ x }, idle] = other.state.all(Fighter);
  expect(x).toBeGreaterThan(idle.x);
  expect(other.state.all(Fireball).map((ball) => [ball.owner, ball.x > x])).toEqual([[0, true]]);
  hold({}, 2000);
  expect(other.state.all(Fireball)).toEqual([]);
  expectRollbacksInSync(other);
});

test.each(['utf8', 'utf16le'])('prefabs: the file loads in %s, and its scene holds the variant', async (encoding) => {
  const [json] = codeBlocks('docs/extras/prefabs.md', 'json');
  const fetch = async () => new Response(Buffer.from(`\ufeff${json}`, encoding));
  const { game, Projectile } = await extra('prefabs', { globals: { fetch }, expose: ['Projectile'] });
  const bolt = play(game).match.state.first(Projectile);
  expect([bolt.speed, bolt.damage, bolt.get(Transform2D).position.x]).toEqual([fx(6), 25, fx(40)]);
});

test('game modes: punches count only in play, and two rounds win the match', async () => {
  const { game, Fighter } = await extra('game-modes', { expose: ['Fighter'] });
  const { other, hold, tap } = play(game);
  for (const round of [1, 2]) {
    tap('punch', 3000);
    expect(other.state.first(GameState).round).toBe(round);
    expect(other.state.all(Fighter).map(({ health }) => health)).toEqual([100, 100]);
    for (let i = 0; i < 4; i++) tap('punch', 50);
    hold({}, 2500);
  }
  expect(other.result.winners).toEqual([0]);
  expectRollbacksInSync(other);
});

test('math: the jab hits only once the fighter has walked up', async () => {
  const { other, hold, tap } = play((await extra('math')).game);
  tap('jab', 200);
  expect(other.state.damage).toBe(0);
  hold({ stick: vec2.fromNumbers(1, 0) }, 330);
  tap('jab', 200);
  expect([8, 9, 10, 11, 12]).toContain(other.state.damage);
  expectRollbacksInSync(other);
});

test('physics: the balls land and jump, with a world and without', async () => {
  const { game, Ball, input, physics } = await extra('physics', { expose: ['Ball', 'input', 'physics'] });
  const { other, hold, tap } = play(game);
  const heights = () => other.state.all(Ball).map((ball) => Math.round(toNumber(ball.get(Transform2D).position.y)));
  hold({}, 500);
  expect(heights()).toEqual([1, 1]);
  tap('jump', 400);
  expect(heights()).toEqual([3, 1]);
  expectRollbacksInSync(other);

  const globals = { defineGame: hitconfirm.defineGame, fx, input, physics };
  const plain = play((await extra('physics', { block: 1, globals })).game);
  plain.tap('jump', 1500);
  expect(plain.other.state.data.bounces).toBe(2);
  expectRollbacksInSync(plain.other);
});

test('replays: the download plays to the same result', async () => {
  const { game } = await extra('game-modes');
  const { network, match, tap } = play(game);
  const drawn = [];
  let render;
  const runLoop = (replay, options) => {
    network.drive(replay);
    render = options.render;
  };
  const { offerReplay, watchReplay } = await extra('replays', {
    language: 'js',
    modules: { hitconfirm: { ...hitconfirm, runLoop }, './game.js': { game, draw: (state) => drawn.push(state) } },
  });
  const link = {};
  offerReplay(match, link);
  for (let i = 0; i < 120; i++) tap('punch', 50);
  const replay = await watchReplay(resolveObjectURL(link.href));
  network.run(13_000);
  render(replay);
  expect(replay.result.winners).toEqual([0]);
  expect(drawn.map((world) => world.frame)).toEqual([match.state.frame]);
});

/** Runs the test that a page of docs/debugging shows. */
const runTestIn = (page, game) =>
  runExample(`docs/debugging/${page}.md`, {
    modules: { vitest: { expect, test: (_name, body) => body() }, './game.js': { game } },
  });

function leakyGame() {
  let outside = 0;
  return hitconfirm.defineGame({
    version: '1',
    input: hitconfirm.defineInput({ punch: 'button' }),
    init: () => ({ count: 0 }),
    step(state) {
      state.count = outside++;
    },
  });
}

test.each([
  ['testing', /expected \d+ to be \+?0/],
  ['desyncs', /count \d+ the first time, \d+ after a rollback/],
])('%s: the test passes a sound game, and fails one with state outside', async (page, failure) => {
  await runTestIn(page, (await extra('math')).game);
  await expect(runTestIn(page, leakyGame())).rejects.toThrow(failure);
});

test('troubleshooting: a stack trace from inside a rollback has the names shown', () => {
  let latest = -1;
  const step = (_state, _inputs, frame) => {
    if (frame.number < latest) throw new Error('in a rollback');
    latest = frame.number;
  };
  const network = createNetwork({ seed: 1, conditions: { delay: 60 } });
  network.play((peer) => ({ ...leakyGame(), step: peer ? () => {} : step }));
  let stack = '';
  try {
    network.run(5000);
  } catch (error) {
    stack = error.stack;
  }
  const namesIn = (trace) => trace.match(/(?<=at )(Simulation|TickLoop)\.\w+/g);
  expect(namesIn(stack)).toEqual(namesIn(codeBlocks('docs/debugging/troubleshooting.md', 'text')[0]));
});
