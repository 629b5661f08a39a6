// Random schedules of commands, departures and splits, in matches that nobody can rejoin. The folder schedules has
// those with recoveries.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { randomHands } from '../support/hands.js';
import { expectAgreement, table } from '../support/table.js';
import { hands, LONGEST_RUN_MS, runsOf } from './schedules/plans.js';

const TIMEOUT = 1000;
/** Long enough for a false accusation to run out, and for the rounds that it sets off. */
const SETTLE_MS = 16_000;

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
  hands,
});

function play({ seed, peers, delay, rollbackWindow, events, hands }) {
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
    source: randomHands(seed, hands),
  });
  const at = (index) => seats[index % peers];
  for (const seat of seats) {
    seat.matches = [];
    seat.match.on('ended', (result) => {
      seat.matches.push({ ...seat, history: seat.history, result });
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
          : together(a, b) === together(b, a) && (!together(a, b) || a.matches.length === b.matches.length),
      ),
    );
  run(3 * TIMEOUT);
  for (const limit = network.now + SETTLE_MS; !(moving() && settled()); ) {
    expect(network.now, `somebody hangs: ${stayed.map(({ match }) => match.status)}`).toBeLessThan(limit);
  }
  return stayed.map((seat) => stayed.filter((other) => together(seat, other)));
}

test(
  'peers who stay together agree on everything, and nobody hangs',
  () => {
    const seen = { rollbacks: 0, drops: 0, pauses: 0, rematches: 0, ticksSavedByHints: 0, falseHints: 0 };
    fc.assert(
      fc.property(schedule, (drawn) => {
        for (const group of new Map(play(drawn).map((group) => [group.map(({ id }) => id).join(), group])).values()) {
          const [first] = group;
          expectAgreement(group);
          for (const seat of group)
            expect(seat.matches.map(({ result }) => result)).toEqual(first.matches.map(({ result }) => result));
          for (const i of first.matches.keys()) expectAgreement(group.map(({ matches }) => matches[i]));
          for (const { heard } of group) expect([...heard('misbehaved'), ...heard('error')]).toEqual([]);
          seen.rollbacks += first.match.stats.total.rollbacks;
          for (const { total } of first.match.stats.peers) {
            seen.ticksSavedByHints += total.ticksSavedByHints;
            seen.falseHints += total.falseHints;
          }
          seen.drops += first.heard('playerLeft').length;
          seen.pauses += first.heard('paused').length;
          seen.rematches += first.matches.filter(({ result }) => result.reason === 'ended').length;
        }
      }),
      runsOf(100),
    );
    for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(5);
  },
  LONGEST_RUN_MS,
);
