import { describe, expect, test } from 'vitest';
import { createLocalMatch, createMatch, defineInput } from '../../src/index.js';
import { fx } from '../../src/math.js';
import { createNetwork, randomInput } from '../../src/testing.js';
import {
  Behaviour,
  Deathmatch,
  definePrefab,
  defineWorld,
  GameMode,
  GameState,
  PlayerState,
  Rounds,
  SpawnPoint,
  synced,
  Transform2D,
  watch,
} from '../../src/world.js';

/** `strike` kills the player in the seat before that number. */
const input = defineInput({ strike: { type: 'int', min: 0, max: 4 } });

class Striker extends Behaviour {
  onSyncedUpdate() {
    const mode = this.world.first(GameMode);
    const victim = this.pressed('strike') && mode.playerOf(this.input.strike - 1);
    if (victim) mode.kill(victim, mode.playerOf(this.entity));
  }
}

const body = definePrefab({ name: 'body', components: [Transform2D, Striker] });
const point = definePrefab({ name: 'point', components: [Transform2D, SpawnPoint] });
const scene = [0, 10, 500].map((x) => ({
  prefab: 'point',
  with: [Transform2D.with({ position: { x: fx(x), y: 0 } })],
}));
const gameOf = (mode, rest) =>
  defineWorld({
    version: '1',
    input,
    behaviours: { Striker },
    prefabs: [point],
    scene,
    player: body,
    mode,
    development: true,
    ...rest,
  });
const QUICK = { countdownSeconds: 0.1, roundOverSeconds: 0.1 };

function offline(mode, players = 2, rest = {}) {
  const network = createNetwork({ seed: 1 });
  const match = createLocalMatch({ game: gameOf(mode, rest), localPlayers: Array(players).fill({}) });
  let strikes = {};
  network.drive(match, (player) => ({ strike: (strikes[player] ?? -1) + 1 }));
  network.run(300);
  return {
    match,
    mode: match.state.first(GameMode),
    state: match.state.first(GameState),
    run: (ms) => network.run(ms),
    /** Takes victims by killer, who all strike on one frame. */
    strike(victims, ms = 400) {
      strikes = victims;
      network.run(50);
      strikes = {};
      network.run(ms);
    },
  };
}

function online(mode, peers, source, seed = 1) {
  const network = createNetwork({ seed, conditions: { delay: 60, jitter: 20, loss: 0.05 } });
  const ids = Array.from({ length: peers }, (_, i) => `${i}`);
  const game = gameOf(mode);
  const matches = ids.map((id, i) => {
    const match = createMatch({ game, transport: network.transport(id), peers: ids, checksumInterval: 1, seed });
    network.drive(match, source?.(i) ?? (() => ({})));
    return match;
  });
  return { network, matches };
}

function heard(match, type, field, options) {
  const values = [];
  watch(match, type, field, (value) => values.push(value), options);
  return values;
}

const scores = (state) => [...state.teamScores].map(([, score]) => score);
const xOf = ({ body }) => body.get(Transform2D).position.x;

describe('Rounds', () => {
  test('a best of three goes through its phases, with fresh bodies at the spawn points', () => {
    const { match, mode, state, strike } = offline(Rounds.with(QUICK));
    const phases = heard(match, GameState, 'phase');
    const first = mode.players[0].body;
    for (const victims of [{ 0: 1 }, { 1: 0 }]) strike(victims);
    expect([state.round, scores(state), first.alive]).toEqual([3, [1, 1], false]);
    expect(mode.players.map(xOf)).toEqual([0, fx(10)]);
    expect(state.matchFrames).toBeGreaterThan(state.roundFrames);
    strike({ 1: 0 });
    expect(match.result).toMatchObject({ winners: [1], reason: 'finished' });
    expect([state.winner, [...state.leaderboard]]).toEqual([1, [1, 0]]);
    const round = ['playing', 'roundOver', 'countdown'];
    expect(phases).toEqual([...round, ...round, 'playing', 'roundOver', 'ended']);
  });

  test.each([
    [false, [0, 0]],
    [true, [1, 1]],
  ])('a double KO with drawsScore %s gives %j, and maxRounds ends in a draw', (drawsScore, expected) => {
    const { match, state, strike } = offline(Rounds.with({ ...QUICK, drawsScore, toWin: 1, maxRounds: 2 }));
    strike({ 0: 1, 1: 0 });
    expect([state.round, scores(state)]).toEqual([2, expected]);
    strike({ 0: 1, 1: 0 });
    expect(match.result.winners).toEqual([]);
  });

  test('a team scores once for a round', () => {
    const { mode, state, strike } = offline(Rounds.with({ ...QUICK, teams: 2 }), 4);
    strike({ 0: 1 });
    expect([state.round, state.aliveCount]).toEqual([1, 3]);
    strike({ 0: 3 });
    expect([scores(state), mode.players.map(({ score }) => score)]).toEqual([
      [1, 0],
      [1, 0, 1, 0],
    ]);
  });

  test('subclasses of all three decide a round that runs out of time', () => {
    class Healthy extends PlayerState {
      static fields = { health: synced.int };
    }
    class Counting extends GameState {
      static fields = { spawns: synced.int };
    }
    class Mode extends Rounds {
      static uses = { PlayerState: Healthy, GameState: Counting };
      onSpawn(player) {
        player.health = ++this.state.spawns;
      }
      standing({ health }) {
        return health;
      }
    }
    const { match, state, run } = offline(Mode.with({ ...QUICK, toWin: 1, roundSeconds: 2 }));
    const clock = heard(match, Counting, 'secondsLeft');
    run(3000);
    expect([clock, state.roundFrames, state.spawns, match.result.winners]).toEqual([[2, 1, 0], 120, 2, [1]]);
  });

  test('a hold between rounds waits for ready', () => {
    const { match, state, strike, run } = offline(Rounds.with({ ...QUICK, holdBetweenRounds: true }));
    strike({ 0: 1 }, 2000);
    expect([match.status, state.round, state.phase]).toEqual(['waiting', 2, 'countdown']);
    match.ready();
    run(500);
    expect(state.phase).toBe('playing');
  });
});

describe('Deathmatch', () => {
  test('the dead count down, and come back far from the enemy', () => {
    const { match, mode, state, strike, run } = offline(Deathmatch.with(QUICK));
    const waits = heard(match, PlayerState, 'respawnIn');
    strike({ 0: 1 });
    expect([mode.players[1].body, state.aliveCount]).toEqual([null, 1]);
    expect([...state.events]).toMatchObject([{ id: 1, kind: 'kill', seat: 1, by: 0 }]);
    run(3000);
    expect([waits, xOf(mode.players[1])]).toEqual([[0, 0, 3, 2, 1, 0], fx(500)]);
  });

  test('killing a teammate costs a point, and the whole team wins', () => {
    const { match, state, strike } = offline(Deathmatch.with({ ...QUICK, teams: 2, toWin: 1, respawnSeconds: 0 }), 4);
    strike({ 0: 2 });
    expect(scores(state)).toEqual([-1, 0]);
    strike({ 1: 0 });
    expect(match.result.winners).toEqual([1, 3]);
  });

  test('a bot takes the place of a player who leaves', () => {
    const mode = Deathmatch.with({ teams: 2, botPrefab: 'body', bots: 4, botsPerPlayer: -1 });
    const { network, matches } = online(mode, 3);
    network.run(4000);
    matches[1].close();
    network.run(2000);
    for (const { state, stats } of [matches[0], matches[2]]) {
      const seats = state.all(PlayerState).map(({ player, team, gone, alive }) => [player, team, gone, alive].join());
      expect(seats).toEqual([
        '0,0,false,true',
        '1,1,true,false',
        '2,0,false,true',
        '-1,1,false,true',
        '-1,1,false,true',
      ]);
      expect([state.first(GameState).botBudget, stats.total.desyncs]).toEqual([2, 0]);
    }
  });

  test('bots go when the budget falls, and a team that is left alone wins', () => {
    const { network, matches } = online(
      Deathmatch.with({ teams: 2, botPrefab: 'body', bots: -2, botsPerPlayer: 1 }),
      3,
    );
    network.run(1000);
    expect(matches[0].state.all(Striker)).toHaveLength(4);
    matches[1].close();
    network.run(2000);
    expect(matches[0].state.all(Striker)).toHaveLength(2);
    expect(matches[0].result).toMatchObject({ winners: [0, 2], reason: 'forfeit' });
  });
});

test.each([
  ['Rounds', Rounds.with({ ...QUICK, toWin: 4, maxRounds: 12 })],
  ['Deathmatch', Deathmatch.with({ ...QUICK, teams: 2, toWin: 0, roundSeconds: 10, respawnSeconds: 0.3 })],
])('under rollbacks, all peers of %s hear one confirmed story', (_, mode) => {
  const { network, matches } = online(mode, 4, (i) => randomInput(input, i + 1));
  const stories = matches.map((match) =>
    ['phase', 'events', 'leaderboard', 'teamScores'].map((field) =>
      heard(match, GameState, field, { confirmed: true }),
    ),
  );
  const deaths = matches.map((match) => heard(match, PlayerState, 'deaths', { confirmed: true, local: true }));
  network.run(40_000);
  for (const [i, match] of matches.entries()) {
    expect(match.status).toBe('ended');
    expect(match.result).toEqual(matches[0].result);
    expect(match.stats.total.rollbacks).toBeGreaterThan(5);
    expect(match.stats.total.desyncs).toBe(0);
    expect(stories[i]).toEqual(stories[0]);
    expect(deaths[i]).toEqual([...Array(match.state.all(PlayerState)[i].deaths + 1).keys()]);
  }
  expect(stories[0][0].at(-1)).toBe('ended');
  expect(stories[0][1].at(-1)).toHaveLength(8);
});

test.each([
  [Rounds.with({ toWin: 0 }), {}, /toWin must be from 1/],
  [Deathmatch.with({ respawnSeconds: -1 }), {}, /respawnSeconds must be from 0/],
  [Deathmatch.with({ bots: 1 }), {}, /needs a botPrefab/],
  [Rounds, { player: undefined }, /needs a player prefab/],
  [Rounds, { player: Striker }, /both have a Transform2D/],
])('a mistake in a mode is named: %#', (mode, rest, message) => {
  expect(() => offline(mode, 2, rest)).toThrow(message);
});

test('the facts are read-only outside the simulation', () => {
  const { mode } = offline(Rounds.with(QUICK));
  expect(() => mode.kill(mode.players[0])).toThrow(expect.objectContaining({ code: 'outside-tick' }));
  expect(() => mode.kill(0)).toThrow(/takes a PlayerState/);
});

test('a stale reference is nobody, even while a player has no body', () => {
  const { mode, strike } = offline(Deathmatch.with(QUICK));
  strike({ 0: 1 });
  expect([mode.players[1].body, mode.playerOf(null)]).toEqual([null, undefined]);
});

test('a mode that emits an effect for each phase survives an end that it did not make', () => {
  class Announcer extends Rounds {
    onPhase(phase) {
      this.world.emit(phase);
    }
  }
  const { match, state, run } = offline(Announcer.with(QUICK));
  match.end();
  run(200);
  expect([match.status, state.phase]).toEqual(['ended', 'ended']);
});

test("a subclass's own methods do not replace the mode's inner workings", () => {
  class Mine extends Rounds {
    startRound() {}
    enter() {}
    tally() {}
    decide() {}
    award() {}
  }
  const { state, strike } = offline(Mine.with(QUICK));
  strike({ 0: 1 });
  expect([state.round, state.aliveCount, state.teamScores.get(0)]).toEqual([2, 2, 1]);
});
