// The oracle is only worth what it notices. Each test plants a fault that a match core could have.
import { describe, expect, test } from 'vitest';
import { expectAgreement, input, table } from '../support/table.js';
import { playUntilWhole } from './schedules/checks.js';
import { Stage } from './schedules/stage.js';

const conditions = { delay: 30 };

/** Makes the seat's game simulate a tick from the state with this hash, as a faulty core would. */
function simulate({ game, match }, { tick, frame: number, before }) {
  const state = { hash: before };
  const frame = { number, gone: () => false, pressed: () => false, emit() {} };
  game.step(
    state,
    match.players.map(() => input.create({ lean: 3 })),
    frame,
  );
  game.afterTick(state, tick);
}

describe('a confirmed frame that is rewritten', () => {
  /** Peers 0, 1 and 2 have given up 3 and 4, and the other way round. */
  function split() {
    const made = table({
      peers: 5,
      conditions,
      options: { rejoinTimeout: 60_000, disconnectTimeout: 1000, tickRate: 20 },
    });
    const across = (change) => [0, 1, 2].map((large) => [3, 4].map((small) => change(large, small)));
    made.run(2000);
    across(made.cut);
    made.run(4000);
    const mend = () => {
      across(made.heal);
      made.runUntil(() => made.seats.every(({ match }) => match.players.every(({ away }) => !away)));
      made.run(1000);
    };
    return { ...made, mend };
  }
  const recentTickOf = ({ history, match }) => history.simulated[match.confirmedTick - 5];

  test('is noticed in ordinary play', () => {
    const { seats, run } = table({ conditions });
    run(2000);
    expect(() => simulate(seats[0], recentTickOf(seats[0]))).toThrow(/confirmed tick \d+ again, though nobody had/);
  });

  test('is noticed when only the state changes', () => {
    const { seats, run } = table({ conditions, options: { rollbackWindow: 0, checksumInterval: 0 } });
    run(2000);
    seats[0].match.state.hash++;
    expect(() => run(500)).toThrow(/changed its state at tick \d+, from a state that no other player had/);
  });

  test.each([
    ['larger', 0],
    ['smaller', 4],
  ])('is noticed on the %s side of a split, during it and after it', (_, peer) => {
    const { seats, mend } = split();
    const rewrite = () => simulate(seats[peer], recentTickOf(seats[peer]));
    expect(rewrite).toThrow(/confirmed tick \d+ again/);
    mend();
    expect(rewrite).toThrow(/confirmed tick \d+ again/);
  });

  test('is noticed when a peer takes the other side’s state without being let in', () => {
    const { seats } = split();
    expect(() => simulate(seats[0], recentTickOf(seats[4]))).toThrow(/where the others did not halt for it/);
  });

  test('is allowed once to a peer that returns, and not twice', () => {
    const { seats, mend } = split();
    const abandoned = seats[4].history;
    mend();
    const { history } = seats[4];
    expect(abandoned.frames.at(-1)).not.toEqual(seats[0].frames[abandoned.frames.length - 1]);
    expect(() => simulate(seats[4], history.simulated[history.start.tick])).toThrow(/twice for one return/);
  });

  test('is noticed when a peer that returns gives up a tick from before the split', () => {
    const { seats, mend } = split();
    seats[4].history.simulated[10].hash++;
    expect(mend).toThrow(/gave up tick 10, though it was cut off only at/);
  });
});

describe('an input after a halt', () => {
  /** `fault(sample, sinceHalt)` stands between peer 0's core and its source. No two inputs in a row are alike. */
  function resynced(fault) {
    let count = 0;
    const source = () => () => ({ lean: (count++ % 5) - 1, left: true });
    function onPage({ id, match }) {
      if (id !== '0') return;
      const update = match.update.bind(match);
      let sinceHalt = Number.NEGATIVE_INFINITY;
      match.on('waiting', ({ tick }) => {
        if (tick) sinceHalt = 0;
      });
      match.update = (now, sample) => update(now, (local) => fault(() => sample(local), sinceHalt++));
    }
    const { seats, run } = table({
      conditions,
      options: { allowResync: true },
      source: (i) => (i ? undefined : source()),
      onPage,
    });
    run(1000);
    seats[1].match.resync();
    run(3000);
    expect(seats[0].heard('waiting')).toHaveLength(2);
    return () => expectAgreement(seats);
  }

  test('passes when it is left alone', () => {
    expect(resynced((sample) => sample())).not.toThrow();
  });

  test('is noticed when it is let go', () => {
    expect(resynced((sample, sinceHalt) => [sample(), {}][+(sinceHalt === 0)])).toThrow(/player 0 gave \d+ for tick/);
  });

  test('is noticed when it is repeated without asking', () => {
    let last;
    const repeat = (sample, sinceHalt) => {
      if (sinceHalt !== 0) last = sample();
      return last;
    };
    expect(resynced(repeat)).toThrow(/player 0 was never asked for tick/);
  });

  test('is noticed when it is skipped', () => {
    const skip = (sample, sinceHalt) => {
      if (sinceHalt === 0) sample();
      return sample();
    };
    expect(resynced(skip)).toThrow(/player 0 gave \d+ for tick/);
  });
});

describe('a spectator’s frame', () => {
  test('is noticed when it is wrong while the spectator catches up, though it has no effects', () => {
    const wrong = new Set([310, 311]);
    // Wrong for one frame and right again after it, so that no checksum and no later frame shows it.
    let right;
    const step = (state, _, { number }, { id }) => {
      if (id !== 's' || !wrong.has(number)) return;
      if (number === 310) state.hash++;
      else state.hash = right;
    };
    const { seats, run, watch } = table({ conditions, options: { spectators: true }, game: { step } });
    run(9000);
    right = seats[0].frames[311].hash;
    const watcher = watch('s');
    run(4000);
    expect([watcher.frames[310], watcher.frames.length > 600]).toEqual([undefined, true]);
    expect(() => expectAgreement([...seats, watcher])).toThrow(/s showed a frame that no player confirmed/);
  });

  test('is noticed when it is played twice', () => {
    const { run, watch } = table({ conditions, options: { spectators: true } });
    const watcher = watch('s');
    run(3000);
    expect(() => simulate(watcher, watcher.history.simulated[50])).toThrow(/though the players never parted/);
  });
});

test('a handshake that does not survive loss is noticed', () => {
  const plan = { seed: 2, peers: 2, delay: 30, reorder: 0, rejoinTimeout: 120_000, steps: [] };
  /** Peer 0 gives up for good if its handshake takes longer than it would on a perfect network. */
  function play(loss, patience) {
    let startedAt;
    const tamper = ({ from, now }) => (from === '0' && now > patience && !(startedAt <= patience) ? null : undefined);
    const stage = new Stage({ ...plan, loss }, { tamper });
    stage.table.seats[0].match.on('running', () => {
      startedAt ??= stage.network.now;
    });
    playUntilWhole(stage);
    return startedAt;
  }
  const perfect = play(0, Number.POSITIVE_INFINITY);
  expect(play(0.3, Number.POSITIVE_INFINITY)).toBeGreaterThan(perfect);
  expect(play(0, perfect)).toBe(perfect);
  expect(() => play(0.3, perfect)).toThrow(/somebody hangs/);
});
