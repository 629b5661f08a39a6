import { expect, test } from 'vitest';
import { openReplay, recordReplay } from '../../src/index.js';
import { createNetwork } from '../../src/testing.js';
import { Behaviour, synced, watch } from '../../src/world.js';
import { playWorld, worldOf } from '../support/worlds.js';

class Counter extends Behaviour {
  static fields = { sum: synced.int };
  onSyncedUpdate() {
    for (const player of this.world.players.keys()) this.sum += this.world.inputOf(player).n + 1;
  }
}
const counting = { behaviours: { Counter }, scene: [Counter] };

function listen(match, type, field, options) {
  const heard = [];
  watch(match, type, field, (value) => heard.push(value), options);
  return heard;
}

test('a reference is heard to become null when its target is destroyed', () => {
  class Prey extends Behaviour {}
  class Hunter extends Behaviour {
    static fields = { target: synced.ref(), seen: synced.list(synced.record({ who: synced.ref(() => Prey) }), 1) };
    onSyncedStart() {
      this.seen = [{ who: this.spawn(Prey) }];
      this.target = this.seen.at(0).who.entity;
    }
    onSyncedUpdate() {
      if (this.world.frame === 5) this.target.destroy();
    }
  }
  const { match, play } = playWorld({ behaviours: { Hunter, Prey }, scene: [Hunter] });
  const [targets, lists] = ['target', 'seen'].map((field) => listen(match, Hunter, field));
  play(10);
  expect(targets.map((target) => target?.id)).toEqual([2, undefined]);
  expect(lists.map(([{ who }]) => who?.entity.id)).toEqual([2, undefined]);
});

test('a confirmed watcher hears the value where no tick is simulated: after the end, and after a seek', () => {
  const network = createNetwork({ conditions: { delay: 80 } });
  const game = worldOf(counting);
  const [match] = network.play(game);
  const recording = recordReplay(match);
  network.run(7000);
  match.end();
  network.run(1000);
  const late = listen(match, Counter, 'sum', { confirmed: true });
  network.run(1000);
  expect(late).toEqual([match.state.first(Counter).sum]);

  const replay = openReplay(game, recording.bytes());
  const heard = listen(replay, Counter, 'sum', { confirmed: true });
  replay.pause();
  for (const [now, tick] of [100, 300, 0].entries()) {
    replay.seek(tick);
    replay.update(now);
    expect(heard.at(-1)).toBe(replay.state.first(Counter).sum);
  }
});

test('a confirmed watcher never hears the guesses that a player made before rejoining', () => {
  const network = createNetwork({ conditions: { delay: 50 } });
  const matches = network.play(worldOf(counting), { peers: 3, rejoinTimeout: 20_000 });
  const [stayer, , returner] = matches.map((match) => listen(match, Counter, 'sum', { confirmed: true }));
  const link = (conditions) => {
    for (const other of '01') for (const ends of [`2${other}`, `${other}2`]) network.setLink(...ends, conditions);
  };
  network.run(2000);
  link({ loss: 1 });
  network.run(8000);
  link(undefined);
  network.run(4000);
  matches[0].end();
  network.run(1000);
  expect(returner.at(-1)).toBe(stayer.at(-1));
  expect(returner.length).toBeLessThan(stayer.length - 100);
  expect(returner.filter((sum) => !stayer.includes(sum))).toEqual([]);
});

test.each([false, true])('a listener that throws still hears every change once (confirmed: %s)', (confirmed) => {
  const { match, play } = playWorld({ behaviours: { Counter }, scene: [Counter, Counter, Counter] });
  const [calm, troubled] = [[], []];
  watch(match, Counter, 'sum', (sum, { entity }) => calm.push([entity, sum]), { confirmed });
  const listener = (sum, { entity }) => {
    troubled.push([entity, sum]);
    if (match.tick > 3) throw new Error(`no sound for ${entity}`);
  };
  watch(match, Counter, 'sum', listener, { confirmed });
  play(3);
  // Several ticks pass in each of these updates.
  for (const now of [100, 150, 200]) expect(() => match.update(now, () => ({}))).toThrow('no sound for 1');
  expect(troubled).toEqual(calm);
  expect(troubled.at(-1)).toEqual([3, match.state.first(Counter).sum]);
});
