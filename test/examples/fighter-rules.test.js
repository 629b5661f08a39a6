import { describe, expect, test } from 'vitest';
import { FRAME_DATA, MOVE_IDS } from '../../examples/fighter/characters.js';
import { Fighter } from '../../examples/fighter/fighter.js';
import { ROUND_SECONDS } from '../../examples/fighter/game.js';
import { bot, game } from '../../examples/fighter/index.js';
import { Projectile } from '../../examples/fighter/projectile.js';
import { BODY_WIDTH, WALL } from '../../examples/fighter/space.js';
import { roundDecided } from '../../examples/fighter/view/hud.js';
import { createLocalMatch } from '../../src/index.js';
import { randomInput } from '../../src/testing.js';
import { GameState } from '../../src/world.js';

const pad = (keys) =>
  Object.fromEntries(
    keys
      .split(' ')
      .filter(Boolean)
      .map((key) => [key, true]),
  );

/** An offline match at the call to fight. `hold` takes each player's buttons, such as `'down light'`. */
function fight(...characters) {
  const localPlayers = characters.map((character) => ({ data: { character } }));
  const match = createLocalMatch({ game, inputDelay: 0, localPlayers });
  let now = 0;
  const step = (source) => {
    for (const { tick } = match; match.tick === tick && match.status !== 'ended'; now += 1000 / 240)
      match.update(now, source);
  };
  const hold = (frames, ...keys) => {
    for (let frame = 0; frame < frames; frame++) step((player) => pad(keys[player] ?? ''));
  };
  const facts = () => match.state?.first(GameState);
  while (!facts()?.playing) hold(1);
  const fighter = (player) => match.state.all(Fighter)[player];
  return { match, step, hold, facts, fighter, projectiles: () => match.state.all(Projectile) };
}

function toeToToe(...characters) {
  const bout = fight(...characters);
  bout.hold(40, 'right', 'left');
  return bout;
}

function quarterCircle({ hold }, rival = '', frames = 2) {
  for (const keys of ['down', 'down right', 'right light']) hold(frames, keys, rival);
}

describe('movement', () => {
  test('fighters do not walk through each other or the walls', () => {
    const { hold, fighter } = toeToToe('ilka', 'borro');
    hold(400, 'right');
    expect([fighter(0).x, fighter(1).x]).toEqual([WALL - BODY_WIDTH, WALL]);
  });

  test('a double tap dashes, and two slow taps do not', () => {
    for (const [pause, action] of [
      [3, 'dash'],
      [20, 'walk'],
    ]) {
      const { hold, fighter } = fight('ilka', 'borro');
      hold(2, 'right');
      hold(pause);
      hold(2, 'right');
      expect(fighter(0).action).toBe(action);
    }
  });

  test('a jump over the rival turns both round', () => {
    const { hold, fighter } = toeToToe('ilka', 'borro');
    hold(1, 'up right');
    hold(50);
    expect([fighter(0).facing, fighter(1).facing, fighter(0).y]).toEqual([-1, 1, 0]);
  });
});

describe('attacks', () => {
  test('a hit lands after its start-up, freezes both, then stuns and pushes', () => {
    const { startup, damage, hitstop, hitstun } = FRAME_DATA.ilka.moves.light;
    const { hold, fighter } = toeToToe('ilka', 'borro');
    const { x } = fighter(1);
    hold(startup, 'light');
    expect(fighter(1).health).toBe(100);
    hold(1);
    expect(fighter(1).health).toBe(100 - damage);
    hold(hitstop);
    expect([fighter(0).age, fighter(1).x]).toEqual([startup, x]);
    hold(hitstun - 1);
    expect(fighter(1).action).toBe('hurt');
    hold(1);
    expect([fighter(1).action, fighter(1).health]).toEqual(['idle', 100 - damage]);
    expect(fighter(1).x).toBeGreaterThan(x);
  });

  test.each([
    ['ilka', 'light', 'right', 'block'],
    ['ilka', 'light', 'down right', 'block'],
    ['ilka', 'light', 'down', 'hurt'],
    ['ilka', 'down light', 'right', 'hurt'],
    ['ilka', 'down light', 'down right', 'block'],
    ['borro', 'heavy', 'right', 'block'],
    ['borro', 'heavy', 'down right', 'hurt'],
    ['ilka', 'throw', 'right', 'fall'],
    ['borro', 'throw', 'down right', 'fall'],
  ])('%s with "%s" against "%s" ends in a %s', (character, attack, guard, action) => {
    const { hold, fighter } = toeToToe(character, 'ilka');
    for (let frame = 0; frame < 30 && !fighter(0).connected; frame++) hold(1, attack, guard);
    expect(fighter(1).action).toBe(action);
    expect(fighter(1).health === 100).toBe(action === 'block');
  });

  test.each([
    ['a jump', 'up', [100, 100]],
    ['a throw', 'throw', [100, 100]],
    ['a jab', 'light', [95, 100]],
  ])('%s escapes a throw', (_name, answer, health) => {
    const { hold, fighter } = toeToToe('ilka', 'ilka');
    hold(20, 'throw', answer);
    expect([fighter(0).health, fighter(1).health]).toEqual(health);
  });

  test('cancels make a combo that blocking cannot stop, with less damage for each hit', () => {
    const bout = toeToToe('ilka', 'borro');
    const { hold, fighter } = bout;
    hold(8, 'light');
    hold(14, 'heavy', 'right');
    quarterCircle(bout, 'right');
    hold(40, '', 'right');
    expect([fighter(1).comboHits, fighter(1).health]).toEqual([3, 100 - 5 - 10 - 8]);
    hold(40, 'right');
    hold(10, 'light');
    expect(fighter(1).comboHits).toBe(1);
  });
});

describe('projectiles', () => {
  test('a quarter circle throws one, and only one at a time', () => {
    const bout = fight('borro', 'ilka');
    bout.hold(70, 'left', 'right');
    for (let attempt = 0; attempt < 2; attempt++) {
      quarterCircle(bout);
      bout.hold(42);
    }
    expect(bout.projectiles()).toHaveLength(1);
    bout.hold(100);
    expect([bout.fighter(1).health, bout.projectiles().length]).toEqual([89, 0]);
  });

  test.each([
    ['too slow', ['down', 'down right', 'right', 'light'], 20],
    ['without the diagonal', ['down', 'right', 'light'], 2],
    ['backwards', ['down', 'down left', 'left', 'light'], 2],
  ])('a motion that is %s gives a jab', (_name, steps, frames) => {
    const { hold, fighter } = fight('ilka', 'borro');
    for (const keys of steps) hold(keys === 'light' ? 1 : frames, keys);
    expect([fighter(0).action, fighter(0).moveId]).toEqual(['attack', 'light']);
  });

  test('two that meet cancel out', () => {
    const { hold, fighter, projectiles } = fight('ilka', 'ilka');
    hold(2, 'down', 'down');
    hold(2, 'down right', 'down left');
    hold(14, 'right heavy', 'left heavy');
    expect(projectiles()).toHaveLength(2);
    hold(60);
    expect([projectiles().length, fighter(0).health, fighter(1).health]).toEqual([0, 100, 100]);
  });
});

describe('matches', () => {
  test.each([undefined, '__proto__', 7, { length: 1 }])('a pick of %j gets the default character', (pick) => {
    const { fighter } = fight(pick, pick);
    expect([fighter(0).character, fighter(1).character]).toEqual(['ilka', 'borro']);
  });

  test('when time is up the healthier wins, which is announced only once confirmed', () => {
    const { hold, facts } = toeToToe('ilka', 'borro');
    hold(10, '', 'light');
    hold(60 * ROUND_SECONDS - 50 + 2);
    expect(facts()).toMatchObject({ phase: 'roundOver', winner: 1 });
    const { phaseFrames } = facts();
    expect(roundDecided({ tick: 5000, confirmedTick: 5000 - phaseFrames }, facts())).toBe(false);
    expect(roundDecided({ tick: 5000, confirmedTick: 5001 - phaseFrames }, facts())).toBe(true);
  });

  test.each([1, 2, 3])('swapping sides mirrors every frame of random play (seed %i)', (seed) => {
    const [bout, mirror] = [fight('ilka', 'borro'), fight('borro', 'ilka')];
    const random = randomInput(game.input, seed);
    const summary = ({ x, y, facing, health, action, age }, sign) =>
      [x * sign + 0, y, facing * sign, health, action, age].join();
    let leastHealth = 100;
    for (let frame = 0; frame < 6000 && bout.match.status !== 'ended'; frame++) {
      const pads = [{ ...random(0) }, { ...random(1) }];
      bout.step((player) => pads[player]);
      mirror.step((player) => ({ ...pads[1 - player], left: pads[1 - player].right, right: pads[1 - player].left }));
      for (const player of [0, 1])
        expect(summary(mirror.fighter(1 - player), -1)).toBe(summary(bout.fighter(player), 1));
      leastHealth = Math.min(leastHealth, bout.fighter(0).health);
    }
    expect(leastHealth).toBeLessThan(100);
  });

  test('bots use every move, and finish a best of three by knockouts', () => {
    let seed = 1;
    const random = () => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed / 2_147_483_647;
    };
    const used = new Set();
    let [rounds, frames, knockouts] = [0, 0, 0];
    for (let played = 0; played < 4; played++) {
      const { match, step, facts, fighter } = fight('ilka', 'borro');
      const source = bot(match, random);
      match.onEffect('ko', { confirm: () => knockouts++ });
      while (match.status !== 'ended') {
        step(source);
        for (const { character, action, moveId } of [fighter(0), fighter(1)])
          if (action === 'attack') used.add(`${character} ${moveId}`);
      }
      expect(facts().teamScores.get(match.result.winners[0])).toBe(2);
      rounds += facts().round;
      frames += facts().matchFrames;
    }
    expect(used.size).toBe(2 * MOVE_IDS.length);
    expect(knockouts).toBeGreaterThanOrEqual(rounds);
    expect(frames / rounds / 60).toBeLessThan(20);
  });
});
