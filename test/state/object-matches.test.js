import { expect, test } from 'vitest';
import {
  createMatch,
  defineGame,
  defineInput,
  explainDesyncs,
  openReplay,
  recordReplay,
  spectate,
} from '../../src/index.js';
import { objectState } from '../../src/state.js';
import { createNetwork, syncTest } from '../../src/testing.js';

class Shot {
  life = 20;
  constructor(target) {
    this.target = target;
  }
}
class Fighter {
  health = 10_000;
  handlers = { hurt: this.hurt.bind(this) };
  hurt() {
    this.health--;
  }
}
class Scene {
  fighters = [new Fighter(), new Fighter()];
  shots = new Set();
  update(inputs) {
    for (const [player, { fire }] of inputs.entries()) if (fire) this.shots.add(new Shot(this.fighters[1 - player]));
    for (const shot of this.shots) if (!--shot.life && this.shots.delete(shot)) shot.target.handlers.hurt();
  }
}
const gameOf = (more) =>
  defineGame({
    version: '1',
    input: defineInput({ fire: 'button' }),
    init: () => new Scene(),
    step(scene, inputs, frame) {
      scene.update(inputs);
      more?.(scene, frame);
    },
    ...objectState({ classes: { Scene, Fighter, Shot } }),
  });
const peers = ['0', '1'];

function online(games, options) {
  const network = createNetwork({ conditions: { delay: 60, loss: 0.03 } });
  const join = (i, more) => {
    const match = createMatch({ game: games[i], peers, transport: network.transport(`${i}`), ...options, ...more });
    network.drive(match, () => ({ fire: (match.tick + 5 * i) % 17 < 3 }));
    return match;
  };
  return { network, join, matches: [join(0), join(1)] };
}

test('a game of classes passes syncTest', () => {
  expect(() => syncTest(gameOf())).not.toThrow();
});

test('a late spectator, a returning player and a replay from the middle all get the same match', () => {
  const game = gameOf((scene, frame) => frame.number === 900 && frame.end([0], `${scene.fighters[1].health}`));
  const { network, join, matches } = online([game, game], { spectators: true, rejoinTimeout: 20_000 });
  network.run(6000);
  const watcher = spectate({ game, peers, transport: network.transport('s') });
  network.drive(watcher);
  const recording = recordReplay(matches[0]);
  network.run(2000);
  network.disconnect('1');
  const returned = join(1, { rejoin: matches[1].token });
  network.run(15_000);
  const replay = openReplay(game, recording.bytes());
  replay.seek(replay.length);
  const { health } = matches[0].state.fighters[1];
  expect([health < 9900, matches[0].stats.total.rollbacks > 50]).toEqual([true, true]);
  for (const match of [matches[0], returned, watcher, replay]) {
    expect([match.result.reason, match.state.fighters[1].health]).toEqual([`${health}`, health]);
    expect(match.stats.total.desyncs).toBe(0);
  }
});

test('a desync report names the field, and a resync mends it', () => {
  const bug = (scene, frame) => frame.number === 100 && scene.fighters[1].hurt();
  const { network, matches } = online([gameOf(), gameOf(bug)], { allowResync: true });
  const reports = [];
  for (const match of matches) explainDesyncs(match, (report) => reports.push(report));
  network.run(4000);
  expect(reports.map(({ differences }) => differences.map(({ path }) => path))).toEqual(
    Array(2).fill(['fighters[1].health']),
  );
  matches[0].resync();
  network.run(3000);
  expect(matches.map(({ stats }) => stats.peers[0].checksum)).toEqual(['equal', 'equal']);
});

test('a closure that cannot reach spectators is no error for the players', () => {
  const game = gameOf((scene, frame) => frame.number === 10 && Object.assign(scene, { later: () => {} }));
  const { network, matches } = online([game, game], { spectators: true });
  const errors = [];
  for (const match of matches) match.on('error', ({ message }) => errors.push(message));
  network.run(12_000);
  expect(errors).toEqual([]);
  expect(matches.map(({ status }) => status)).toEqual(['running', 'running']);
});

test('a desync report names the field in a state that cannot travel too', () => {
  const withClosure = (hurts) => (scene, frame) => {
    if (frame.number === 10) scene.later = () => {};
    if (frame.number === 100 && hurts) scene.fighters[1].hurt();
  };
  const { network, matches } = online([gameOf(withClosure(false)), gameOf(withClosure(true))]);
  const paths = [];
  for (const match of matches)
    explainDesyncs(match, ({ differences }) => paths.push(differences.map(({ path }) => path)));
  network.run(4000);
  expect(paths).toEqual(Array(2).fill(['fighters[1].health']));
});
