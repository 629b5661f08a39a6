// Whole matches in virtual time, watched from outside, with one oracle for all of them.
import { expect } from 'vitest';
import { createMatch, defineGame, defineInput, spectate } from '../../src/index.js';
import { EVENT_NAMES } from '../../src/match/events.js';
import { createNetwork, randomInput } from '../../src/testing.js';

export const input = defineInput({
  left: 'button',
  right: 'button',
  punch: { type: 'button', predict: 'reset' },
  lean: { type: 'int', min: -3, max: 3, predict: 'decay' },
});

const code = ({ left, right, punch, lean }) => left + 2 * right + 4 * punch + 8 * (lean + 3);
const NEUTRAL = code(input.create());

/** Every input, edge and departure leaves a mark on the hash for good. */
function chain(hash, marks) {
  return marks.reduce((sum, mark) => {
    const product = Math.imul(sum ^ mark, 0x2c1b3c6d) + 1;
    return product ^ (product >>> 15);
  }, hash);
}

/** Neither one who was cut off nor one who returns to a match that is split already need hear an event of it. */
function sawSplit(seat) {
  seat.sawSplit ||= seat.match.players.some(({ away }) => away) || seat.wasGivenUp?.();
  return seat.sawSplit || seat.heard('playerAway').length > 0;
}

export function watchedGame(seat, { step, ...overrides }) {
  return defineGame({
    version: 'table-1',
    input,
    init(setup) {
      seat.setup = setup;
      seat.frames = [];
      seat.ticks = [];
      seat.sampled = [];
      return { hash: setup.seed | 0 };
    },
    step(state, inputs, frame) {
      // The smaller side of a split gives up its history when it rejoins.
      if (frame.number < seat.frames.length && !sawSplit(seat))
        throw new Error(`confirmed frame ${frame.number} was simulated again`);
      const codes = inputs.map((pad, p) => (frame.gone(p) ? -1 : code(pad)));
      state.hash = chain(state.hash, [...codes, ...inputs.map((_, p) => +frame.pressed(p, 'left'))]);
      step?.(state, inputs, frame, seat);
      frame.emit('frame', { key: frame.number, data: { codes, hash: state.hash } });
    },
    ...overrides,
  });
}

/**
 * `options`, `game` and `source` may be functions of the peer's number. `tamper(packet)` may return other bytes, or
 * null to lose the packet. Peers listed in `absent` are made later, by `seat.join()`.
 */
export function table({
  peers = 2,
  seed = 1,
  conditions,
  options,
  game,
  source,
  tamper,
  refreshRates,
  absent = [],
} = {}) {
  const network = createNetwork({ seed, conditions });
  const ids = Array.from({ length: peers }, (_, i) => `${i}`);
  const per = (value, i) => (typeof value === 'function' ? value(i) : value) ?? {};
  const seats = ids.map((id, i) => {
    const wire = network.transport(id);
    const seat = { id, wire, events: [], frames: [], ticks: [], sampled: [] };
    seat.wasGivenUp = () => seats.some(({ match }) => match?.players.some(({ peer, away }) => away && peer === id));
    let count = 0;
    const send = (to, bytes, reliable) => {
      const changed = tamper?.({ from: id, to, bytes, reliable, index: count++, now: network.now });
      if (changed !== null) wire.send(to, changed ?? bytes, reliable);
    };
    const pad = source?.(i) ?? randomInput(input, seed * 8 + i);
    const sample = (local) => {
      const values = pad(local);
      const { index, inputDelay } = seat.match.players.filter((player) => player.local)[local];
      seat.sampled.push({ player: index, tick: seat.match.tick + inputDelay, code: code(input.create(values)) });
      return values;
    };
    const watched = {
      get closed() {
        return seat.match.closed;
      },
      update(now) {
        const wait = seat.match.update(seat.clock?.(now) ?? now, sample);
        recordTicks(seat);
        sawSplit(seat);
        return wait;
      },
    };
    seat.thaw = () => {
      seat.freeze?.();
      seat.freeze = network.drive(watched, sample, { refreshRate: refreshRates?.[i] });
    };
    seat.join = (extra) => {
      const listen = (listener) => {
        seat.listener = listener;
        seat.unplug = wire.listen({
          message: (from, bytes, reliable, now) => listener.message(from, bytes, reliable, seat.clock?.(now) ?? now),
          peerGone: (peer) => listener.peerGone(peer),
        });
        return seat.unplug;
      };
      const transport = { ...wire, send, listen };
      seat.match = createMatch({
        game: watchedGame(seat, per(game, i)),
        transport,
        peers: ids,
        ...per(options, i),
        ...extra,
      });
      follow(seat, network);
      seat.thaw();
    };
    /** The page goes without a word, and comes back `ms` later knowing only its token. */
    seat.reload = (ms, token = seat.match.token) => {
      seat.freeze();
      seat.unplug();
      seat.events = [];
      seat.reloaded = true;
      network.at(network.now + ms, () => seat.join({ rejoin: token }));
    };
    seat.quit = () => {
      seat.match.close();
      network.disconnect(id);
    };
    return seat;
  });
  for (const [i, seat] of seats.entries()) if (!absent.includes(i)) seat.join();
  const cut = (a, b, conditions = { loss: 1 }) => {
    network.setLink(`${a}`, `${b}`, conditions ?? undefined);
    network.setLink(`${b}`, `${a}`, conditions ?? undefined);
  };
  const watch = (id, watchOptions) => {
    const seat = { id, events: [], frames: [], ticks: [], sampled: [] };
    const match = spectate({
      game: watchedGame(seat, per(game, 0)),
      transport: network.transport(id),
      peers: ids,
      ...watchOptions,
    });
    follow(Object.assign(seat, { match }), network);
    return Object.assign(seat, { freeze: network.drive(match) });
  };
  return { network, seats, watch, run: (ms) => network.run(ms), cut, heal: (a, b) => cut(a, b, null) };
}

function follow(seat, network) {
  for (const name of EVENT_NAMES.filter((name) => name !== 'updated')) {
    seat.match.on(name, (event) => seat.events.push({ name, event, at: network.now }));
  }
  seat.match.onEffect('frame', {
    confirm: ({ frame, data }) => Object.assign(seat.frames, { [frame]: { frame, ...data } }),
  });
  seat.heard = (name) => seat.events.filter((entry) => entry.name === name).map((entry) => entry.event);
  seat.timeOf = (name) => seat.events.find((entry) => entry.name === name)?.at;
}

/** One who came late or came back has holes in its history. */
function recordTicks({ match, ticks, sawSplit }) {
  // The side of a split that gives way may go back in time.
  if (sawSplit && match.confirmedTick < ticks.length) ticks.length = match.confirmedTick;
  for (let tick = ticks.length; tick < match.confirmedTick; tick++) {
    const row = match.players.map(({ index }) => match.syncedData(index, tick));
    if (row.some((data) => data?.fake)) throw new Error(`tick ${tick} was confirmed on a guess`);
    if (row[0]) ticks[tick] = row.map((data) => code(data.input));
  }
}

function sameStart(a, b, what) {
  const at = a.findIndex((item, i) => item && b[i] && JSON.stringify(item) !== JSON.stringify(b[i]));
  if (at >= 0) expect(a[at], `${what} ${at}`).toEqual(b[at]);
}

/** The oracle, for peers who stayed together: one history, made of what the players did, equal to an offline run. */
export function expectAgreement(seats) {
  const flow = ({ events }) =>
    events
      .filter(({ name, event }) => ['paused', 'playerLeft', 'running'].includes(name) && event.tick > 0)
      .map(({ name, event }) => [name, event]);
  for (const seat of seats) {
    expect(seat.heard('desync')).toEqual([]);
    sameStart(seat.ticks, seats[0].ticks, 'tick');
    sameStart(seat.frames, seats[0].frames, 'frame');
    if (!seat.setup) continue;
    if (seat.frames.includes(undefined) || !seat.sampled.length) continue;
    if (!seat.reloaded && !seats[0].reloaded) sameStart(flow(seat), flow(seats[0]), 'event');
    const left = new Map(seat.heard('playerLeft').map(({ player, tick }) => [player, tick]));
    // A halt for somebody's return starts the streams anew.
    const misplaced = (seat.heard('playerAway').length || seat.heard('waiting').length > 1 ? [] : seat.sampled).find(
      ({ player, tick, code }) => tick < seat.ticks.length && !left.has(player) && seat.ticks[tick][player] !== code,
    );
    expect(misplaced, 'a sampled input that was not used on its tick').toBeUndefined();
    let hash = seat.setup.seed | 0;
    let before = seat.setup.players.map(() => NEUTRAL);
    const offline = seat.frames.map(({ codes }, frame) => {
      const edges = codes.map((now, p) => +(now >= 0 && now % 2 > before[p] % 2));
      hash = chain(hash, [...codes, ...edges]);
      before = codes;
      return { frame, codes, hash };
    });
    sameStart(seat.frames, offline, 'offline frame');
    if (!seat.events.some(({ name, event }) => name === 'paused' || (name === 'waiting' && event.tick))) {
      const played = seat.frames.map(({ codes }, tick) => codes.map((now, p) => (now < 0 ? seat.ticks[tick][p] : now)));
      sameStart(played, seat.ticks, 'inputs of frame');
    }
  }
}

/** Agreement means little unless the game really ran, and guesses really went wrong. */
export function expectPlayed(seats, frames) {
  expectAgreement(seats);
  for (const { match, frames: confirmed } of seats) {
    expect(confirmed.length).toBeGreaterThan(frames);
    expect(match.stats.total.rollbacks).toBeGreaterThan(0);
  }
}
