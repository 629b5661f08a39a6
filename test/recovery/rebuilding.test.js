// Where a state cannot travel, the inputs rebuild it.
import { describe, expect, test } from 'vitest';
import { createLocalMatch, openReplay, recordReplay, verifyReplay } from '../../src/index.js';
import { MAX_HISTORY_TICKS } from '../../src/protocol/limits.js';
import { historyOf } from '../../src/record/history.js';
import { decodeRecord, encodeRecord } from '../../src/record/records.js';
import { Stride } from '../../src/record/stride.js';
import { Rebuild } from '../../src/recovery/rebuild.js';
import { objectState } from '../../src/state.js';
import { expectAgreement, table, watchedGame } from '../support/table.js';
import { codesOf, desyncOf, endingAfter, expectInStep, stateOfSize, stuckState } from './recovery-support.js';

const options = { rejoinTimeout: 5000, allowResync: true, spectators: true };
const started = (ms, { game = stuckState(10), options: more, ...rest } = {}) => {
  const made = table({ game, conditions: { delay: 30 }, options: { ...options, ...more }, ...rest });
  made.run(ms);
  return made;
};
const namesOf = ({ events }) => events.map(({ name }) => name);

function expectRebuilt(made, seats) {
  expectInStep(made, seats);
  expectAgreement(seats);
  for (const { match } of seats) expect([match.state.onHit(), match.stats.transfer]).toEqual([10, undefined]);
  expect(seats[0].match.tick - seats.at(-1).match.tick).toBeLessThan(60);
}

function reload(made, seat) {
  seat.reload(200);
  made.run(300);
  made.runUntil(() => seat.match.status === 'running');
  made.run(500);
}

/** The shares of the ticks that each seat could show, until `done()`. */
function sharesUntil({ runUntil }, seats, done, step) {
  const shares = seats.map(() => new Set());
  runUntil(
    () => {
      for (const [i, { transfer }] of seats.map(({ match }) => match.stats).entries())
        if (transfer?.unit === 'ticks') shares[i].add(transfer.received / transfer.total);
      return done();
    },
    120_000,
    step,
  );
  return shares.map((seen) => [...seen]);
}

describe('a spectator', () => {
  test('who comes late catches up with progress, and with no events or effects on the way', () => {
    const made = started(10_000);
    made.seats[0].match.pause();
    made.run(500);
    made.seats[0].match.resume();
    made.run(20_000);
    const watcher = made.watch('s');
    const [shares] = sharesUntil(made, [watcher], () => watcher.match.status === 'running', 0.1);
    expect(shares.length).toBeGreaterThan(4);
    expect(namesOf(watcher)).toEqual(['waiting', 'running']);
    expectRebuilt(made, [...made.seats, watcher]);
    expect(watcher.frames.findIndex(Boolean)).toBeGreaterThan(1700);
  });

  test('feeds others, who find another source when it goes', () => {
    const made = started(20_000);
    const watchers = Array.from({ length: 7 }, (_, i) => made.watch(`s${i}`));
    made.run(7000);
    watchers.push(made.watch('later'));
    made.run(3000);
    expectRebuilt(made, [...made.seats, ...watchers]);
    const { source } = watchers.at(-1).match.finder;
    watchers.find(({ id }) => id === source).vanish();
    made.run(8000);
    expectRebuilt(made, [...made.seats, ...watchers.filter(({ id }) => id !== source)]);
  });

  test('stays behind a broadcast delay', () => {
    const made = started(30_000, { options: { spectators: { delay: 10_000 } } });
    const { match } = made.watch('s');
    made.run(2000);
    expect(match.state.onHit()).toBe(10);
    expect(made.seats[0].match.tick - match.tick).toSatisfy((behind) => behind >= 600 && behind < 660);
  });

  test('recovers from a divergence', () => {
    const made = started(10_000);
    const watcher = made.watch('s');
    made.run(2000);
    watcher.witness = undefined;
    watcher.match.played.simulation.queues[0].use = () => made.seats[0].match.played.simulation.queues[0].real(-1);
    made.run(4000);
    expect([watcher.heard('desync').length, codesOf(watcher), watcher.match.status]).toEqual([1, [], 'running']);
    expect(made.seats[0].match.tick - watcher.match.tick).toBeLessThan(60);
  });

  test('does not make the players serialize again and again', () => {
    const game = stuckState(10);
    let calls = 0;
    started(60_000, { game: { ...game, serialize: (snapshot) => ++calls && game.serialize(snapshot) } });
    expect(calls).toBe(2);
  });
});

describe('a player', () => {
  test.each([2, 3])('each of %i reloads in turn, and then a spectator comes', (peers) => {
    const made = started(8000, { peers });
    const early = made.watch('early');
    for (const seat of [...made.seats, ...made.seats]) reload(made, seat);
    const late = made.watch('late');
    made.run(6000);
    expectRebuilt(made, [...made.seats, early, late]);
  });

  test('on a slow page is waited for past every timeout, and all can show its progress', () => {
    const made = started(90_000, { options: { disconnectTimeout: 1000, rejoinTimeout: 1200 } });
    made.seats[1].reload(100);
    made.run(101);
    made.runUntil(() => made.seats[1].match.phase.name === 'halted', 2000, 1);
    made.seats[1].freeze();
    const stop = made.network.drive(made.seats[1].match, () => ({}), { refreshRate: 5 });
    const [from, effects] = [made.network.now, []];
    made.seats[1].match.onEffect('frame', ({ frame }) => frame < 5000 && effects.push(frame));
    const [waiting, returning] = sharesUntil(made, made.seats, () => made.seats[1].match.status === 'running');
    expect(made.network.now - from).toBeGreaterThan(4000);
    for (const shares of [waiting, returning]) expect(shares.length).toBeGreaterThan(4);
    expect(namesOf(made.seats[1])).toEqual(['running']);
    stop();
    made.seats[1].thaw();
    expect(effects).toEqual([]);
    expectRebuilt(made, made.seats);
  });

  test('who was cut off and kept its page comes back', () => {
    const made = started(5000, { peers: 3, options: { rejoinTimeout: 20_000 } });
    for (const other of [0, 1]) made.cut(other, 2);
    made.runUntil(() => made.seats[0].heard('playerAway').length);
    made.run(2000);
    for (const other of [0, 1]) made.heal(other, 2);
    made.runUntil(() => made.seats[0].heard('playerBack').length);
    expectRebuilt(made, made.seats);
  });

  test('who was cut off is told if the inputs do not lead to the state', () => {
    const game = stuckState(10, (state, _, frame, { id }) => id !== '2' && frame.number === 400 && state.hash++);
    const made = started(5000, { game, peers: 3, options: { rejoinTimeout: 20_000 } });
    for (const other of [0, 1]) made.cut(other, 2);
    made.run(10_000);
    for (const other of [0, 1]) made.heal(other, 2);
    made.run(3000);
    expect(made.seats.map(codesOf)).toEqual([[], [], ['invalid-state']]);
    expect(made.seats[0].match.status).toBe('running');
  });

  test('reloads in a rematch', () => {
    const made = started(12_000, { game: stuckState(10, endingAfter(600).step) });
    for (const { match } of made.seats) match.rematch();
    made.run(2000);
    reload(made, made.seats[0]);
    expectRebuilt(made, made.seats);
  });

  test('needs no serialize', () => {
    const { serialize, deserialize, ...game } = stuckState(10);
    const made = started(7000, { game });
    reload(made, made.seats[1]);
    const watcher = made.watch('s');
    made.run(1000);
    expectRebuilt(made, [...made.seats, watcher]);
  });

  test('who only pretends to make progress is given up', () => {
    const { seats, run, runUntil } = started(5000, { peers: 3 });
    seats[2].reload(100);
    run(150);
    runUntil(() => seats[2].match.phase.name === 'halted', 9000, 1);
    const { halt, session } = seats[2].match.phase;
    halt.update = () => undefined;
    Object.defineProperty(halt, 'blockers', { value: 0 });
    for (let steps = 1; steps < 80 && seats[0].match.status === 'waiting'; steps++, run(500))
      session.log.publish({ type: 'progress', steps, received: steps * 1000, total: 1e6, unit: 'ticks' });
    expect(seats.slice(0, 2).map(({ match }) => match.status)).toEqual(['running', 'running']);
  });
});

describe('a resync', () => {
  function resynced(source, game) {
    const made = started(2000, { game });
    made.seats[source].match.resync();
    made.run(6000);
    return made;
  }
  /** The first time only, so that the inputs lead to the state of peer 0 on every page. */
  const glitch = () => {
    const glitched = new Map();
    return (state, inputs, frame, seat) => {
      if (!glitched.has(seat)) glitched.set(seat, state);
      if (glitched.get(seat) === state) desyncOf(1).step(state, inputs, frame, seat);
    };
  };

  test('mends a desync by the inputs of a source that was right', () => {
    const made = resynced(0, stuckState(10, glitch()));
    expect(made.seats[1].heard('desync')).toHaveLength(1);
    expectInStep(made, made.seats);
  });

  test('keeps a command that is given during the halt', () => {
    const made = started(2000);
    made.seats[0].match.resync();
    made.runUntil(() => made.seats[1].match.status === 'waiting', 1000, 1);
    made.seats[1].match.pause();
    made.run(1000);
    expect(made.seats.map(({ match }) => match.pausedBy)).toEqual([1, 1]);
  });

  test('to a state that no inputs lead to is an error for whoever needs that state, and the match goes on', () => {
    const made = resynced(1, stuckState(10, desyncOf(1).step));
    const [needy, source] = made.seats;
    const clear = { message: expect.stringMatching(/onHit.*resync.*Change the game/s) };
    expect([needy.heard('error'), source.heard('error')]).toMatchObject([[{ code: 'invalid-state', ...clear }], []]);
    expect(made.seats.map(({ match }) => match.status)).toEqual(['running', 'running']);
    expect(() => recordReplay(source.match)).toThrow(expect.objectContaining(clear));

    const watcher = made.watch('s', { peers: ['1'] });
    watcher.witness = undefined;
    made.run(5000);
    expect(watcher.heard('error')).toMatchObject([{ code: 'diverged', ...clear }]);
    needy.reload(100);
    made.run(2000);
    expect(needy.heard('error')).toMatchObject([{ code: 'rejoin-refused', ...clear }]);
  });

  test('with a state that still travelled is where the inputs begin afterwards', () => {
    const made = resynced(1, stuckState(300, desyncOf(1).step));
    for (const seat of made.seats) reload(made, seat);
    expectInStep(made, made.seats);
    expect(made.seats[0].match.state.onHit()).toBe(300);
  });
});

describe('a recording that begins late', () => {
  test('opens and verifies, from a player, a returned player and a spectator', () => {
    const game = stuckState(10, endingAfter(900).step);
    const made = started(6000, { game });
    reload(made, made.seats[1]);
    const watcher = made.watch('s');
    made.run(2000);
    const recordings = [...made.seats, watcher].map(({ match }) => recordReplay(match));
    made.runUntil(() => watcher.match.result);
    const reports = recordings.map((recording) => verifyReplay(watchedGame({}, game), recording.bytes()));
    for (const report of reports) expect(report).toMatchObject({ ...reports[0], ok: true, decided: true, restores: 0 });
    const replay = openReplay(watchedGame({}, game), recordings[1].bytes());
    replay.seek(replay.length);
    expect([replay.state.hash, replay.state.onHit()]).toEqual([watcher.match.state.hash, 10]);
    replay.seek(700);
    const taken = replay.takeOver();
    expect([taken.tick, taken.state.hash, taken.state.onHit()]).toEqual([700, replay.state.hash, 10]);
  });

  function training(game, ticks) {
    const match = createLocalMatch({ game: watchedGame({}, game), tickRate: 240 });
    for (let now = 0; match.tick < ticks; now += 16) match.update(now, () => ({}));
    return match;
  }

  test('is refused after a load in training', () => {
    const match = training(stuckState(10), 200);
    const recording = recordReplay(match);
    recording.stop();
    expect(verifyReplay(match.game, recording.bytes())).toMatchObject({ ok: true, firstTick: 0, ticks: match.tick });
    match.load(match.save());
    expect(() => recordReplay(match)).toThrow(/onHit.*training/s);
  });

  test('is refused without serialize in a match that nobody may join', () => {
    const { serialize, deserialize, ...game } = stuckState(10);
    expect(() => recordReplay(training(game, 200))).toThrow(/no serialize.*does not keep/s);
  });

  test('is refused past the inputs that are kept', () => {
    expect(() => recordReplay(training(stateOfSize(18e6), MAX_HISTORY_TICKS + 240))).toThrow(
      /18000000 bytes.*outlasted/s,
    );
  }, 60_000);
});

describe("a peer's history", () => {
  const { match } = started(10_000).seats[0];
  const game = watchedGame({}, stuckState(10));
  const { records } = historyOf(match.game, match.played).route('return');
  const changed = (at, change) => records.with(at, encodeRecord({ ...decodeRecord(records[at]), ...change }));
  function rebuilt(given, end = match.confirmedTick) {
    const rebuild = new Rebuild(game, match.played.info, { rollbackWindow: 8 }, given, end);
    for (let now = 0; !rebuild.update(now); now++);
    return rebuild.simulation;
  }

  test('leads to its checksum', () => {
    expect(rebuilt(records).confirmedMoment()).toEqual(match.played.simulation.confirmedMoment());
  });

  test.each([
    ['a gap', () => rebuilt(records.toSpliced(1, 1)), /missing/],
    ['too few ticks', () => rebuilt(records.slice(0, -1)), /do not lead/],
    ['too many ticks', () => rebuilt(records, 100), /out of order/],
    ['a length past the limit', () => rebuilt(records, MAX_HISTORY_TICKS + 1), /over 432000 ticks/],
    ['false checksums', () => rebuilt(changed(1, { checksums: [] })), /differs/],
    ['false inputs', () => rebuilt(changed(0, { inputs: Uint8Array.of(1, 2, 3) })), /damaged/],
  ])('is refused for %s', (_, rebuild, message) => expect(rebuild).toThrow(message));
});

test('one late update does not pass for a slow display', () => {
  const stride = new Stride();
  stride.next(0);
  for (let now = 500; now < 5000; ) {
    const work = 2 * stride.next(now);
    expect(work).toBeLessThan(50);
    now += Math.max(1000 / 60, work);
  }
});

test.each([
  [0.005, 60],
  [2, 60],
  [2, 30],
  [2, 1000],
])('steps of %f ms on a display of %i Hz fill the updates without freezing the page', (stepMs, rate) => {
  const stride = new Stride();
  let [now, ticks] = [0, 0];
  while (ticks < 10_800) {
    const batch = stride.next(now);
    expect(batch * stepMs).toBeLessThan(1000 / rate + 35);
    ticks += batch;
    now += Math.max(1000 / rate, batch * stepMs + 0.5);
  }
  expect(now).toBeLessThan(1000 + 1.2 * ticks * stepMs);
});

test('a returning player has the browser object that an entity took during play', () => {
  const picture = new URL('https://example.invalid/spark.png');
  class Spark {
    image = picture;
  }
  const step = (state, _, frame) => frame.number === 10 && Object.assign(state, { spark: new Spark() });
  const made = started(2000, { game: { ...objectState({ classes: { Spark } }), step } });
  reload(made, made.seats[1]);
  expect(made.seats[1].match.state.spark.image).toBe(picture);
  expectInStep(made, made.seats);
});

describe('a field that is skipped by name', () => {
  const gameWith = (step) => ({
    ...objectState({ skip: (_, key) => key === 'sprite' }),
    step(state, inputs, frame, seat) {
      if (frame.number === 10) state.shot = { sprite: 'shot.png' };
      step?.(state, inputs, frame, seat);
    },
  });

  test('is there for a returning player and a late spectator', () => {
    const made = started(7000, { game: gameWith() });
    reload(made, made.seats[1]);
    const watcher = made.watch('s');
    made.run(1000);
    for (const { match } of [made.seats[1], watcher]) expect(match.state.shot.sprite).toBe('shot.png');
  });

  test('does not keep a resync from sending the rest of the state, nor a later return from using it', () => {
    const made = started(2000, { game: gameWith(desyncOf(1).step) });
    made.seats[1].match.resync();
    made.run(2000);
    reload(made, made.seats[0]);
    expectInStep(made, made.seats);
  });
});
