// Whole matches in virtual time, watched from outside, with one oracle for all of them.
import { createMatch, spectate } from '../../src/index.js';
import { seededRandom } from '../../src/testing/random.js';
import { createNetwork, randomInput } from '../../src/testing.js';
import { linksOver } from './links.js';
import { input, watchedGame } from './watched-game.js';
import { Ledger, Witness } from './witness.js';

export { expectAgreement, expectPlayed } from './oracle.js';
export { input, watchedGame };

const EVENTS = [
  ...['waiting', 'running', 'paused', 'ended', 'refused', 'playerLeft', 'playerAway', 'playerBack'],
  ...['peerReady', 'rematchCancelled', 'peerLeft', 'interrupted', 'resumed', 'misbehaved', 'desync', 'error'],
];

const per = (value, i) => (typeof value === 'function' ? value(i) : value) ?? {};

/** A player or a spectator. It outlives its pages, and shows the match of the latest. */
class Seat {
  events = [];
  heard = (name) => this.events.filter((entry) => entry.name === name).map((entry) => entry.event);
  timeOf = (name) => this.events.find((entry) => entry.name === name)?.at;

  constructor(id) {
    this.id = id;
  }

  get history() {
    return this.witness?.history;
  }

  get setup() {
    return this.history?.setup;
  }

  get frames() {
    return this.history?.frames ?? [];
  }

  get ticks() {
    return this.history?.ticks ?? [];
  }

  get sampled() {
    return this.history?.sampled ?? [];
  }
}

/**
 * `options`, `game` and `source` may be functions of the peer's number. `tamper(packet)` may return other bytes, or
 * null to lose the packet. Peers listed in `absent` are made later, by `seat.join()`. `uplink` is in bits a second.
 * A source with `peek` is polled for hints once between two updates.
 * `onPage(seat)` is called for each match that is made, before its first update.
 */
export function table({
  peers = 2,
  seed = 1,
  conditions,
  uplink,
  options,
  game,
  source,
  tamper,
  refreshRates,
  absent = [],
  onPage,
} = {}) {
  const network = createNetwork({ seed, conditions });
  const links = linksOver(network, { uplink });
  const ledger = new Ledger();
  const ids = Array.from({ length: peers }, (_, i) => `${i}`);
  const watchers = [];

  function transportOf(seat, send = seat.wire.send) {
    const listen = (listener) => {
      seat.listener = listener;
      seat.unplug = seat.wire.listen({
        message: (from, bytes, reliable, now) => listener.message(from, bytes, reliable, seat.clock?.(now) ?? now),
        peerAdded: (peer) => listener.peerAdded(peer),
        peerGone: (peer) => listener.peerGone(peer),
      });
      return seat.unplug;
    };
    return { ...seat.wire, send, listen };
  }

  function open(seat, makeMatch, { pad, refreshRate } = {}) {
    const witness = new Witness(ledger, seat.id, { spectator: !pad });
    seat.witness = witness;
    const match = makeMatch();
    seat.match = match;
    witness.follow(match);
    for (const name of EVENTS) match.on(name, (event) => seat.events.push({ name, event, at: network.now }));
    onPage?.(seat);
    const update = match.update.bind(match);
    const moment = seededRandom(seed, `hand ${seat.id}`);
    let frozen = false;
    const hint = () => frozen || match.poll(seat.clock?.(network.now) ?? network.now, pad);
    match.update = (now, source) => {
      const wait = update(seat.clock?.(now) ?? now, source && ((local) => witness.sampled(local, source(local))));
      witness.updated();
      if (pad?.peek) network.at(network.now + moment() * wait, hint);
      return wait;
    };
    seat.thaw = () => {
      seat.freeze?.();
      const stop = network.drive(match, pad, { refreshRate });
      frozen = false;
      seat.freeze = () => {
        frozen = true;
        stop();
      };
    };
    /** The page goes without a word. Its links stay, unless the browser has the time to close them. */
    seat.vanish = ({ closesLinks = false } = {}) => {
      seat.freeze();
      seat.unplug();
      if (closesLinks) network.disconnect(seat.id);
    };
    seat.quit = () => {
      match.close();
      network.disconnect(seat.id);
    };
    seat.thaw();
  }

  const seats = ids.map((id, i) => {
    const seat = Object.assign(new Seat(id), { wire: links.transport(id) });
    let count = 0;
    const send = (to, bytes, reliable) => {
      const changed = tamper?.({ from: id, to, bytes, reliable, index: count++, now: network.now });
      if (changed !== null) seat.wire.send(to, changed ?? bytes, reliable);
    };
    const pad = source?.(i) ?? randomInput(input, seed * 8 + i);
    seat.join = (extra) => {
      seat.game = watchedGame(seat, per(game, i));
      const all = { game: seat.game, transport: transportOf(seat, send), peers: ids, ...per(options, i), ...extra };
      open(seat, () => createMatch(all), { pad, refreshRate: refreshRates?.[i] });
    };
    /** A new page on new links, which knows only its token. */
    seat.comeBack = (token = seat.match.token) => {
      seat.events = [];
      seat.wire = links.transport(id);
      seat.join({ rejoin: token });
      for (const other of [...seats, ...watchers]) if (other !== seat) links.renew(id, other.id);
    };
    /** The page goes without a word, and comes back `ms` later on the same links. */
    seat.reload = (ms, token = seat.match.token) => {
      seat.vanish();
      seat.events = [];
      network.at(network.now + ms, () => seat.join({ rejoin: token }));
    };
    return seat;
  });
  for (const [i, seat] of seats.entries()) if (!absent.includes(i)) seat.join();

  const cut = (a, b, conditions = { loss: 1 }) => {
    network.setLink(`${a}`, `${b}`, conditions ?? undefined);
    network.setLink(`${b}`, `${a}`, conditions ?? undefined);
  };
  const watch = (id, watchOptions) => {
    const seat = Object.assign(new Seat(id), { wire: links.transport(id) });
    seat.game = watchedGame(seat, per(game, 0));
    open(seat, () => spectate({ game: seat.game, transport: transportOf(seat), peers: ids, ...watchOptions }));
    watchers.push(seat);
    return seat;
  };
  /** Lets time pass until `done()`, and throws if that takes more than `limit` milliseconds. */
  const runUntil = (done, limit = 60_000, step = 5) => {
    for (const start = network.now; !done(); network.run(step))
      if (network.now - start > limit) throw new Error(`Still not true after ${limit} ms: ${done}`);
  };
  return {
    network,
    ledger,
    seats,
    watchers,
    watch,
    run: (ms) => network.run(ms),
    runUntil,
    cut,
    heal: (a, b) => cut(a, b, null),
    renew: (a, b) => links.renew(`${a}`, `${b}`),
  };
}
