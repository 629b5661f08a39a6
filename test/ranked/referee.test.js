// Unchanged clients: what they can do, and what can happen to them.
import { describe, expect, test } from 'vitest';
import { verifyReplay } from '../../src/index.js';
import { seededRandom } from '../../src/testing/random.js';
import { stateOfSize } from '../recovery/recovery-support.js';
import { endingAt, LIMITS, refereedTable, TERMS, USERS } from './refereed-table.js';

const abandonedBy = (player, reason) => ({ outcome: 'abandoned', winners: [USERS[1 - player]], reason });
const nobody = (outcome, reason) => ({ outcome, winners: [], reason });

/** The verdict is the result that both players saw, and the report holds their last state. */
function expectDecided(duel) {
  const verdict = duel.verdict();
  duel.runUntil(() => duel.seats.every(({ match }) => match.result));
  for (const { match } of duel.seats) {
    const winners = match.result.winners.map((player) => USERS[player]);
    expect(verdict).toEqual({ outcome: 'decided', winners, reason: match.result.reason });
    expect(duel.referee.report.state).toEqual(match.state);
    const { decided, result } = verifyReplay(duel.judged, duel.referee.report.replay);
    expect({ decided, result }).toEqual({ decided: true, result: match.result });
  }
}

const isBack = ({ seats }) =>
  seats.every(({ match }) => match.status === 'running' && !match.players.some((p) => p.away));

function reload(duel, player, ms) {
  duel.seats[player].reload(ms);
  duel.run(ms + 1);
  duel.runUntil(() => isBack(duel));
}

describe('a match that is played to its end is decided', () => {
  test.each([1, 2, 3, 4])('under loss, with one resimulation (seed %i)', (seed) => {
    const duel = refereedTable({ seed, conditions: { delay: 60, jitter: 30, loss: 0.2 } });
    expectDecided(duel);
    expect(duel.seats[0].match.stats.total.rollbacks).toBeGreaterThan(0);
    expect(duel.jobs).toHaveLength(1);
  });

  test('as a draw, for a reason of the game that looks like one of ours', () => {
    const duel = refereedTable({ game: { step: (_, __, frame) => frame.number === 99 && frame.end([], 'ended') } });
    expect(duel.verdict()).toEqual(nobody('decided', 'ended'));
  });

  test('by a forfeit', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.seats[0].match.forfeit();
    expectDecided(duel);
    expect(duel.referee.report.winners).toEqual(['bo']);
  });

  test('with a pause and a hold that are longer than the time to rejoin', () => {
    const { step } = endingAt(300);
    const holding = (state, inputs, frame) => (frame.number === 200 ? frame.hold() : step(state, inputs, frame));
    const duel = refereedTable({ game: { step: holding } });
    const [ann, bo] = duel.seats.map(({ match }) => match);
    duel.runToTick(100);
    ann.pause();
    duel.run(7000);
    ann.resume();
    ann.ready();
    duel.run(9000);
    expect(ann.frame).toBe(201);
    bo.ready();
    expectDecided(duel);
  });

  test.each([1000, 3000, 5500])('after the link was dead for %i ms', (ms) => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.cut(0, 1);
    duel.run(ms);
    duel.heal(0, 1);
    expectDecided(duel);
  });

  test.each([0, 1])('after player %i was dropped by a link that was dead one way, and came back', (player) => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.network.setLink(`${player}`, `${1 - player}`, { loss: 1 });
    duel.run(4000);
    duel.heal(0, 1);
    expectDecided(duel);
  });

  test('after a stream was held up on its way to the server', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.reporters[1].online = false;
    duel.run(5000);
    duel.reporters[1].online = true;
    expectDecided(duel);
  });

  test.each(Array.from({ length: 12 }, (_, seed) => seed))('after reloads of either player (seed %i)', (seed) => {
    const random = seededRandom(seed, 'reloads');
    const duel = refereedTable({ seed, game: endingAt(900) });
    duel.runToTick(1 + Math.floor(100 * random()));
    for (let i = 0; i < 4; i++) {
      reload(duel, Math.floor(2 * random()), random() < 0.5 ? 100 : 4500 * random());
      // Often so soon that the page has streamed next to nothing.
      duel.run(random() < 0.5 ? 100 : 1500 * random());
    }
    expectDecided(duel);
  });

  test('after reloads with a state that cannot travel', () => {
    const duel = refereedTable({ game: { ...stateOfSize(18e6), ...endingAt(900) } });
    duel.runToTick(400);
    for (const player of [1, 0]) {
      reload(duel, player, 1000);
      duel.run(1000);
    }
    expectDecided(duel);
  });

  test('after a reload in a pause', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.seats[1].match.pause();
    duel.run(1000);
    reload(duel, 1, 1000);
    expectDecided(duel);
  });

  test('although the server stalled for longer than the time to rejoin', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    const beat = duel.referee.beat.bind(duel.referee);
    duel.referee.beat = (now) => beat(now + 100_000);
    expectDecided(duel);
  });

  test('for a winner who left before its last ticks were sent', () => {
    const duel = refereedTable({ game: { step: (_, __, frame) => frame.number === 200 && frame.end([1]) } });
    duel.runToTick(170);
    duel.reporters[1].online = false;
    expect(duel.verdict()).toEqual({ outcome: 'decided', winners: ['bo'], reason: 'finished' });
    expect(duel.referee.report.state).toEqual(duel.seats[0].match.state);
  });
});

describe.each([0, 1])('player %i has abandoned the match', (player) => {
  test.each([1, 2, 29, 30, 31, 97, 240, 585])('by closing it at tick %i', (tick) => {
    const duel = refereedTable({ seed: tick });
    duel.runToTick(tick);
    duel.seats[player].match.close();
    expect(duel.verdict()).toEqual(abandonedBy(player, 'quit'));
  });

  test('by ending it', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.seats[player].match.end();
    expect(duel.verdict()).toEqual(abandonedBy(player, 'ended'));
  });

  test('by ending it while the other is reloading', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.seats[1 - player].reload(500);
    duel.runUntil(() => duel.seats[player].heard('playerAway').length);
    duel.seats[player].match.end();
    expect(duel.verdict()).toEqual(abandonedBy(player, 'ended'));
  });

  test('by closing it while the other is reloading', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.seats[1 - player].reload(4000);
    duel.run(2000);
    duel.seats[player].match.close();
    expect(duel.verdict()).toEqual(abandonedBy(player, 'quit'));
  });

  test('by vanishing, and not before the time to rejoin is up', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.seats[player].vanish();
    duel.run(TERMS.rejoinTimeout - 300);
    expect(duel.referee.report).toBeUndefined();
    expect(duel.verdict()).toEqual(abandonedBy(player, 'silent'));
  });

  test('by vanishing, although the other gave up waiting', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.seats[player].vanish();
    duel.run(3000);
    duel.seats[1 - player].match.close();
    expect(duel.verdict()).toEqual(abandonedBy(player, 'silent'));
  });

  test('by pulling the cable until its match is lost, and coming back to dispute it', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.cut(0, 1);
    duel.reporters[player].online = false;
    duel.runUntil(() => duel.seats[player].match.result);
    duel.reporters[player].online = true;
    duel.reporters[player].stream([]);
    expect(duel.verdict()).toEqual(abandonedBy(player, 'silent'));
  });

  test('by freezing its page again and again', () => {
    const duel = refereedTable({ game: {} });
    duel.runToTick(100);
    for (let i = 0; i < 6 && !duel.referee.report; i++) {
      duel.seats[player].freeze();
      duel.run(5200);
      duel.seats[player].thaw();
      duel.run(800);
    }
    expect(duel.verdict()).toEqual(abandonedBy(player, 'silent'));
  });

  test('by leaving when the game was all but lost', () => {
    const duel = refereedTable({ game: { step: (_, __, frame) => frame.number === 200 && frame.end([1 - player]) } });
    duel.runToTick(170);
    duel.reporters[player].online = false;
    expect(duel.verdict()).toEqual(abandonedBy(player, 'silent'));
  });

  test.each(['pause', 'hold'])('by holding the game up with a %s', (how) => {
    const duel = refereedTable({
      game: { step: (_, __, frame) => how === 'hold' && frame.number === 50 && frame.hold() },
    });
    duel.runToTick(40);
    if (how === 'pause') duel.seats[player].match.pause();
    else duel.seats[1 - player].match.ready();
    // The staller's own complaint changes nothing, and costs few resimulations.
    for (let ms = 0; ms < LIMITS.stallMs - 500; ms += 100) {
      duel.reporters[player].say({ type: 'overdue' });
      duel.run(100);
    }
    expect(duel.referee.report).toBeUndefined();
    expect(duel.jobs.length).toBeLessThan(7);
    duel.reporters[1 - player].say({ type: 'overdue' });
    expect(duel.verdict()).toEqual(abandonedBy(player, 'stalled'));
  });

  test('by playing with its socket open and saying nothing', () => {
    const duel = refereedTable({ game: endingAt(100) });
    duel.reporters[player].online = false;
    expect(duel.verdict()).toEqual(abandonedBy(player, 'silent'));
    expect(duel.referee.report.replay).toBeUndefined();
  });
});

describe('a match is void', () => {
  test.each([
    ['close', 'close', 0],
    ['vanish', 'vanish', 0],
    ['vanish', 'vanish', 4000],
    ['vanish', 'close', 500],
  ])('when one does %s and the other %s, %i ms later', (first, second, ms) => {
    const duel = refereedTable();
    const go = (seat, how) => (how === 'close' ? seat.match.close() : seat.vanish());
    duel.runToTick(100);
    go(duel.seats[0], first);
    duel.run(ms);
    go(duel.seats[1], second);
    expect(duel.verdict()).toEqual(nobody('void', 'both-went'));
  });

  test('when one quits after the other has gone, but the other has logged in again', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.seats[0].vanish();
    duel.run(3000);
    duel.seats[1].match.close();
    duel.run(1000);
    duel.referee.connected(0);
    expect(duel.verdict()).toEqual(nobody('void', 'both-went'));
  });

  test('when both end it on one tick', () => {
    const duel = refereedTable({ options: () => ({ ready: false }) });
    for (const { match } of duel.seats) {
      match.on('running', () => match.end());
      match.ready();
    }
    expect(duel.verdict()).toEqual(nobody('void', 'ended'));
  });

  test('when the server may have caused the silence, but not once the player has been heard again', () => {
    for (const isHeardAgain of [false, true]) {
      const duel = refereedTable();
      duel.runToTick(100);
      duel.reporters[0].online = false;
      duel.run(500);
      duel.referee.excuse(0);
      duel.reporters[0].online = isHeardAgain;
      duel.run(500);
      duel.seats[0].vanish();
      expect(duel.verdict()).toEqual(isHeardAgain ? abandonedBy(0, 'silent') : nobody('void', 'server-lost'));
    }
  });

  test('when the server stops', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.referee.stop('server-stopped');
    expect(duel.verdict()).toEqual(nobody('void', 'server-stopped'));
    expect(verifyReplay(duel.judged, duel.referee.report.replay).ticks).toBeGreaterThan(60);
  });

  test('when the resimulation fails, whoever has left', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    const resimulated = duel.referee.resimulated.bind(duel.referee);
    duel.referee.resimulated = ({ replay }) => resimulated({ replay, failure: 'out-of-time' });
    duel.seats[0].match.close();
    duel.runUntil(() => duel.referee.report);
    expect(duel.referee.report).toMatchObject({ ...nobody('void', 'out-of-time'), state: undefined });
  });

  test('when it goes on for too long', () => {
    expect(refereedTable({ limits: { matchMs: 3000 } }).verdict()).toEqual(nobody('void', 'too-long'));
  });

  const choosing = () => ({ ready: false });
  test.each([
    ['the second player does not come', { absent: [1] }, () => {}, LIMITS.joinMs],
    ['character select does not end', { options: choosing }, () => {}, LIMITS.startMs],
    ['a player quits in character select', { options: choosing }, ({ seats }) => seats[1].match.close(), 0],
    ['a socket closes in character select', { options: choosing }, ({ referee }) => referee.disconnected(1), 6000],
    ['the players have other rules', { options: (player) => ({ settings: player }) }, () => {}, 0],
    ['one says that it waits while the other plays', {}, ({ reporters }) => (reporters[1].lie = () => []), 1000],
  ])('and never began when %s', (name, setup, act, ms) => {
    const duel = refereedTable(setup);
    if (name.includes('socket')) duel.seats[1].vanish();
    act(duel);
    expect(duel.verdict()).toEqual(nobody('void', 'never-began'));
    expect(duel.network.now).toBeGreaterThanOrEqual(ms);
    expect(duel.network.now).toBeLessThan(ms + 1500);
  });
});

describe('a match is disputed', () => {
  test('when the link stays dead, and both stay', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    duel.cut(0, 1);
    expect(duel.verdict()).toEqual(nobody('disputed', 'no-progress'));
  });

  test('when the states differ', () => {
    const step = (state, _, frame, seat) => frame.number === 100 && seat.id === '1' && state.hash++;
    const duel = refereedTable({ game: { step } });
    expect(duel.verdict()).toEqual(nobody('disputed', 'records-differ'));
  });

  test('when both have lost the state by reloading at once', () => {
    const duel = refereedTable();
    duel.runToTick(100);
    for (const seat of duel.seats) seat.reload(500);
    expect(duel.verdict()).toEqual(nobody('disputed', 'no-progress'));
  });

  test.each([
    ['differs', { step: (state, _, frame) => frame.number === 100 && state.hash++ }, 121],
    ['ends sooner', endingAt(100), 100],
    ['does not end', {}, 600],
  ])("when the server's game %s, and the replay stops there", (_, serverGame, ticks) => {
    const duel = refereedTable({ serverGame });
    expect(duel.verdict()).toEqual(nobody('disputed', 'resimulation-differs'));
    expect(verifyReplay(duel.judged, duel.referee.report.replay)).toMatchObject({ ticks, complete: false });
  });
});

test('records that come twice count once, and those past a hole wait to be sent again', () => {
  const duel = refereedTable();
  const hear = duel.referee.hear.bind(duel.referee);
  duel.referee.hear = (player, message) => {
    hear(player, { ...message, from: message.from + 1 });
    expect(duel.referee.received(player)).toBe(message.from);
    hear(player, { ...message, records: message.records.slice(0, 1) });
    hear(player, message);
    hear(player, message);
  };
  expectDecided(duel);
});
