// Random schedules of everything that can happen to a match. SCHEDULES=10000 runs more of them, and SEED others.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { seededRandom } from '../../src/testing/random.js';
import { expectAgreement, table } from '../support/table.js';

const TIMEOUT = 1000;
/** Long enough for a false accusation to run out, and for the rounds that it sets off. */
const SETTLE_MS = 16_000;

// Sessions are numbered at random, and a failure must come again from its seed.
const { random } = Math;
afterAll(() => Object.assign(Math, { random }));
const seedSessions = (seed) => Object.assign(Math, { random: seededRandom(seed, 'sessions') });

const peer = fc.nat(7);
const event = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constantFrom('pause', 'resume', 'ready'), peer) },
  { weight: 3, arbitrary: fc.tuple(fc.constant('delay'), peer, fc.nat(8)) },
  { weight: 3, arbitrary: fc.tuple(fc.constantFrom('quit', 'vanish', 'closeTab', 'forfeit'), peer) },
  { weight: 2, arbitrary: fc.tuple(fc.constantFrom('cutLink', 'cutOneWay'), peer, peer) },
  {
    weight: 2,
    arbitrary: fc.tuple(
      fc.constant('split'),
      fc.nat(255),
      fc.oneof(fc.nat(3 * TIMEOUT), fc.integer({ min: TIMEOUT - 100, max: TIMEOUT + 100 })),
    ),
  },
  { weight: 1, arbitrary: fc.tuple(fc.constant('freeze'), peer, fc.nat(2 * TIMEOUT)) },
  { weight: 2, arbitrary: fc.tuple(fc.constant('loss'), fc.nat(30)) },
  { weight: 1, arbitrary: fc.tuple(fc.constant('end'), peer) },
);
const schedule = fc.record({
  seed: fc.nat(),
  peers: fc.integer({ min: 2, max: 8 }),
  delay: fc.nat(80),
  rollbackWindow: fc.constantFrom(0, 3, 8, 8, 30),
  events: fc.array(fc.tuple(fc.oneof(fc.nat(100), fc.nat(1500)), event), { maxLength: 10, size: 'max' }),
});

function play({ seed, peers, delay, rollbackWindow, events }) {
  seedSessions(seed);
  const options = (i) => ({
    seed,
    rollbackWindow,
    tickRate: 30,
    disconnectTimeout: TIMEOUT,
    connectTimeout: 3 * TIMEOUT,
    checksumInterval: 5,
    localPlayers: i === 0 && peers < 8 && seed % 2 ? [{}, {}] : [{}],
  });
  const game = { step: (_, __, frame) => frame.number === 70 && seed % 3 === 0 && frame.hold() };
  const { network, seats, run, cut, heal } = table({
    seed,
    peers,
    conditions: { delay, jitter: delay / 4 },
    options,
    game,
  });
  const at = (index) => seats[index % peers];
  for (const seat of seats) {
    seat.bouts = [];
    seat.match.on('ended', (result) => {
      seat.bouts.push({ ...seat, result, players: seat.match.players, events: seat.events.splice(0) });
      seat.setup = undefined;
      if (result.reason === 'ended') seat.match.rematch();
    });
  }
  const leave = (seat, how) => {
    seat.left = true;
    how(seat);
  };
  const actions = {
    delay: (who, ticks) => at(who).match.setInputDelay(ticks),
    quit: (who) => leave(at(who), (seat) => seat.quit()),
    closeTab: (who) => leave(at(who), (seat) => network.disconnect(seat.id)),
    vanish: (who) => leave(at(who), (seat) => seats.map((other) => network.setLink(seat.id, other.id, { loss: 1 }))),
    cutLink: (a, b) => cut(a % peers, b % peers),
    cutOneWay: (a, b) => network.setLink(at(a).id, at(b).id, { loss: 1 }),
    loss: (percent) =>
      Object.assign(network, { conditions: { delay, jitter: delay / 4, loss: percent / 100, duplicate: 0.05 } }),
    freeze(who, ms) {
      at(who).freeze();
      network.at(network.now + ms, at(who).thaw);
    },
    split(side, ms) {
      for (const a of seats.keys()) {
        for (const b of seats.keys()) {
          if (!((side >> a) & 1) || (side >> b) & 1) continue;
          cut(a, b);
          network.at(network.now + ms, () => seats[a].left || seats[b].left || heal(a, b));
        }
      }
    },
  };
  for (const [wait, [name, ...details]] of events) {
    run(wait);
    if (actions[name]) actions[name](...details);
    else at(details[0]).match[name]();
  }
  actions.loss(0);
  const stayed = seats.filter((seat) => !seat.left);
  const moving = () => {
    const before = stayed.map(({ match }) => match.confirmedTick);
    run(1500);
    return stayed.every(({ match }, i) => match.status === 'ended' || match.confirmedTick > before[i] + 1);
  };
  const together = (a, b) => a.match.stats.peers.every(({ id, status }) => id !== b.id || status !== 'gone');
  const settled = () =>
    stayed.every((a) =>
      seats.every((b) =>
        b.left
          ? !together(a, b)
          : together(a, b) === together(b, a) && (!together(a, b) || a.bouts.length === b.bouts.length),
      ),
    );
  run(3 * TIMEOUT);
  for (const limit = network.now + SETTLE_MS; !(moving() && settled()); ) {
    expect(network.now, `somebody hangs: ${stayed.map(({ match }) => match.status)}`).toBeLessThan(limit);
  }
  return stayed.map((seat) => stayed.filter((other) => together(seat, other)));
}

test('peers who stay together agree on everything, and nobody hangs', () => {
  const seen = { rollbacks: 0, drops: 0, pauses: 0, rematches: 0 };
  fc.assert(
    fc.property(schedule, (drawn) => {
      for (const group of new Map(play(drawn).map((group) => [group.map(({ id }) => id).join(), group])).values()) {
        const [first] = group;
        expectAgreement(group);
        for (const seat of group)
          expect(seat.bouts.map(({ result }) => result)).toEqual(first.bouts.map(({ result }) => result));
        for (const i of first.bouts.keys()) {
          expectAgreement(
            group.map(({ bouts }) => ({
              ...bouts[i],
              heard: (name) => bouts[i].events.filter((e) => e.name === name).map((e) => e.event),
            })),
          );
        }
        for (const { bouts, events } of group) {
          expect(
            [...events, ...bouts.flatMap((bout) => bout.events)].filter(({ name }) =>
              ['misbehaved', 'error'].includes(name),
            ),
          ).toEqual([]);
        }
        seen.rollbacks += first.match.stats.total.rollbacks;
        seen.drops += first.heard('playerLeft').length;
        seen.pauses += first.heard('paused').length;
        seen.rematches += first.bouts.filter(({ result }) => result.reason === 'ended').length;
      }
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.SCHEDULES ?? 100) },
  );
  for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(5);
}, 7_200_000);

const comingAndGoing = fc.record({
  seed: fc.nat(),
  peers: fc.integer({ min: 2, max: 5 }),
  delay: fc.nat(80),
  loss: fc.nat(10),
  reorder: fc.constantFrom(0, 0.3),
  events: fc.array(
    fc.tuple(
      fc.oneof(fc.nat(300), fc.nat(3000)),
      fc.constantFrom(
        ...'reload reload outage split cutLink freeze delay watch unwatch pause resume resync'.split(' '),
      ),
      peer,
      fc.nat(3 * TIMEOUT),
    ),
    { maxLength: 8, size: 'max' },
  ),
});

test('players who reload or lose the network all come back, and spectators see the same match', () => {
  const seen = { returns: 0, watched: 0 };
  fc.assert(
    fc.property(comingAndGoing, ({ seed, peers, delay, loss, reorder, events }) => {
      seedSessions(seed);
      const options = {
        seed,
        tickRate: 30,
        disconnectTimeout: TIMEOUT,
        rejoinTimeout: 120_000,
        connectTimeout: 120_000,
        checksumInterval: 5,
        spectators: true,
        allowResync: true,
      };
      const { network, seats, run, watch, cut, heal } = table({
        seed,
        peers,
        conditions: { delay },
        options,
      });
      const watchers = [];
      const cutFor = (one, other, ms) => {
        cut(one.id, other.id);
        network.at(network.now + ms, () => heal(one.id, other.id));
      };
      const actions = {
        // The first peer never reloads: somebody must remember the match.
        reload: (seat, ms) =>
          seat !== seats[0] &&
          seat.match.state &&
          !(seat.backAt > network.now) &&
          Object.assign(seat, { backAt: network.now + ms + 1 }).reload(ms),
        outage: (seat, ms) => seats.map((other) => cutFor(seat, other, ms)),
        split(seat, ms) {
          const at = seats.indexOf(seat);
          for (const one of seats.slice(0, at)) for (const other of seats.slice(at)) cutFor(one, other, ms);
        },
        cutLink: (seat, ms) => cutFor(seat, seats[ms % peers], ms),
        freeze(seat, ms) {
          const { match } = seat;
          if (seat.backAt > network.now) return;
          seat.freeze();
          network.at(network.now + ms, () => seat.match !== match || seat.backAt > network.now || seat.thaw());
        },
        delay: (seat, ms) => seat.match.setInputDelay(ms % 8),
        watch: () => watchers.push(watch(`s${network.now}-${watchers.length}`, { connectTimeout: 120_000 })),
        unwatch: () => watchers.shift()?.freeze(),
      };
      // Loss starts after the handshake, where a hello that is lost three times would outlast so short a timeout.
      run(1000);
      network.conditions = { delay, jitter: delay / 4, loss: loss / 100, reorder, duplicate: reorder / 3 };
      run(1500);
      for (const [wait, name, who, ms] of events) {
        run(wait);
        if (actions[name]) actions[name](seats[who % peers], ms);
        else seats[who % peers].match[name]();
      }
      run(10 * TIMEOUT);
      const whole = () => {
        const before = [...seats, ...watchers].map(({ match }) => match.tick);
        run(2000);
        return [...seats, ...watchers].every(({ match }, i) => {
          const present =
            match.players.every(({ away, gone }) => !away && !gone) &&
            match.stats.peers.every(({ status }) => status === 'connected');
          return present && match.tick > before[i] + 30 && Math.abs(match.tick - seats[0].match.tick) < 90;
        });
      };
      for (const limit = network.now + 40_000; !whole(); ) {
        expect(
          network.now,
          `somebody is missing: ${[...seats, ...watchers].map(({ match }) => `${match.status} ${match.tick}`)}`,
        ).toBeLessThan(limit);
      }
      run(2000);
      // A peer that was cut off may have confirmed its own last inputs, which the others never got.
      const from = seats[0].match.confirmedTick - 30;
      for (const seat of seats)
        expect(seat.ticks.slice(from, from + 15)).toEqual(seats[0].ticks.slice(from, from + 15));
      // One who watched through the side of a split that gave way has to start again.
      const split = events.some(([, name]) => ['outage', 'split', 'cutLink', 'freeze'].includes(name));
      for (const seat of split ? seats : [...seats, ...watchers])
        expect([...seat.heard('desync'), ...seat.heard('error'), ...seat.heard('misbehaved')]).toEqual([]);
      for (const { match } of seats)
        expect(match.stats.peers.map(({ checksum }) => checksum)).not.toContain('unchecked');
      seen.returns += seats[0].heard('playerBack').length;
      seen.watched += watchers.length;
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.SCHEDULES ?? 100) },
  );
  for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(5);
}, 7_200_000);
