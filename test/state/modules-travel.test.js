import { expect, test } from 'vitest';
import { Loader } from '../../src/rollback/plain/load.js';
import { Catalogue, Saver } from '../../src/rollback/plain/save.js';
import { deserializeTape, serializeTape } from '../../src/rollback/plain/serialize.js';
import { Tape } from '../../src/rollback/plain/tape.js';
import { seededRandom } from '../../src/testing/random.js';
import { warnings } from '../support/console.js';
import { duel, openPage, peers } from './module-pages.js';

const RULES = `
  export const bug = { steps: 0 }; // hitconfirm-skip
  const KINDS = [{ speed: 1, uses: 0 }, { speed: 2, uses: 0 }], WORD = /\\w/g, grid = new Uint8Array(4);
  export let score = 0;
  const shots = [], FIXED = Object.freeze([KINDS]), sealed = Object.seal({ n: 0 });
  function id() { return (id.last = (id.last ?? 0) + 1); }
  class Shot {
    static made = 0;
    #x = 0;
    kind = KINDS[Shot.made++ % 2];
    act = this.fly;
    fly() { this.kind.uses++; score += this.#x += this.kind.speed; }
  }
  export function step(state, pads, frame) {
    bug.steps++;
    if (pads[0].a) shots[(id() % 4) * 2] = new Shot();
    shots.forEach((shot) => shot.act());
    grid[frame.number % 4] += WORD.test('abc');
    state.next = id;
    state.fixed = FIXED;
    sealed.n++;
    if (frame.number === bug.at) score++;
    if (frame.number === 900) frame.end([0], String(score));
  }`;

test('a state travels whole, with no list of classes, to a spectator who has practised', () => {
  const { network, matches, expectAgreement } = duel([openPage(RULES), openPage(RULES)], { spectators: true });
  network.run(12_000);
  const { spectate, game, own, practise } = openPage(RULES);
  practise().play(20);
  const spectator = spectate({ game, peers, transport: network.transport('s') });
  network.drive(spectator);
  network.run(8000);
  expectAgreement();
  expect([spectator.result, spectator.stats.total.desyncs]).toEqual([matches[0].result, 0]);
  expect([`${own.score}`, own.bug.steps < 600]).toEqual([matches[0].result.reason, true]);
});

test('a desync report names the variable, and a resync mends it', () => {
  warnings();
  const pages = [openPage(RULES), openPage(RULES)];
  pages[1].own.bug.at = 100;
  const { network, matches } = duel(pages, { allowResync: true });
  const paths = [];
  for (const [side, match] of matches.entries())
    pages[side].explainDesyncs(match, ({ differences }) => paths.push(differences.map(({ path }) => path)));
  network.run(4000);
  expect(paths).toEqual(Array(2).fill([expect.stringContaining('rules.js:score')]));
  matches[0].resync();
  network.run(14_000);
  expect(matches.map(({ stats }) => stats.peers[0].checksum)).toEqual(['equal', 'equal']);
  expect(pages[1].own.score).toBe(pages[0].own.score);
});

test('a damaged state with names, holes and functions is refused, or loads, and never spoils the next match', () => {
  warnings();
  const { game, practise, own, HitconfirmError } = openPage(RULES);
  const scoreOfNewMatch = () => practise().play(30, { a: true }) && own.score;
  const source = openPage(RULES);
  const { network, matches } = duel([source, openPage(RULES)]);
  network.run(2000);
  const bytes = source.game.serialize(source.game.save(matches[0].state));
  const read = () => new Loader(new Catalogue()).load(deserializeTape(bytes), undefined);
  const [, , rows, cells] = read();
  expect(rows).toEqual(expect.arrayContaining(['constant', 'rules.js:id', 'class Shot']));
  expect(cells).toContainEqual([]);

  const before = scoreOfNewMatch();
  const state = practise().play(1);
  const random = seededRandom(1, 'modules');
  const below = (limit) => Math.floor(random() * limit);
  const odd = [
    [],
    [0],
    [2],
    [''],
    -1,
    0,
    1,
    1e9,
    null,
    'timers',
    '__proto__',
    'prototype',
    'name',
    'length',
    'lastIndex',
  ];
  const outcomes = { loaded: 0, refused: 0 };
  for (let run = 0; run < 4000; run++) {
    const data = read();
    for (let edits = 1 + below(2); edits > 0; edits--) {
      const list = data[2 + below(2)];
      const from = below(2) ? odd : list;
      list[below(list.length)] = structuredClone(from[below(from.length)]);
    }
    try {
      const snapshot = game.deserialize(serializeTape(new Saver(new Catalogue(), false).save(data, new Tape())));
      game.checksum(snapshot);
      game.inspect(snapshot);
      game.load(state, snapshot);
      outcomes.loaded++;
    } catch (error) {
      if (!(error instanceof HitconfirmError)) throw error;
      outcomes.refused++;
    }
  }
  expect(Math.min(outcomes.loaded, outcomes.refused)).toBeGreaterThan(200);
  expect([scoreOfNewMatch(), Object.keys(Object.prototype)]).toEqual([before, []]);
});
