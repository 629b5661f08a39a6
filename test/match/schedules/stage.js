import { stuckState } from '../../recovery/recovery-support.js';
import { randomHands } from '../../support/hands.js';
import { table } from '../../support/table.js';
import { Page } from './page.js';
import { TICK_RATE, TIMEOUT } from './plans.js';

const HOLD_EVERY = 3 * TICK_RATE;
export const CONNECT_TIMEOUT = 30_000;

/** Plays a plan at a table. The network has its loss from the first packet on. */
export class Stage {
  pages = [];
  /** The moments that have been reached. */
  reached = new Set();
  /** How many steps and repairs are still to come. */
  pending = 0;
  /** For each direction of a link, how many outages cover it. */
  #outages = new Map();

  constructor(plan, { tamper } = {}) {
    const { seed, peers, delay, loss, reorder, rollbackWindow, inputDelay, rejoinTimeout, frames } = plan;
    this.plan = plan;
    this.game = {
      ...(plan.stuckFrom !== undefined && stuckState()),
      rules: { maxPauseSeconds: 5 },
      step: (state, inputs, frame) => {
        if (frame.number === plan.stuckFrom) state.onHit = () => {};
        if (frame.number === frames - 1) frame.end([(state.hash >>> 0) % inputs.length], 'ko');
        else if (this.holdsAfter(frame.number)) frame.hold();
      },
    };
    const options = (i) => ({
      ...{ seed, rollbackWindow, inputDelay, rejoinTimeout, tickRate: TICK_RATE, settings: { round: 1 } },
      ...{ disconnectTimeout: TIMEOUT, connectTimeout: CONNECT_TIMEOUT, checksumInterval: 5 },
      ...{ spectators: true, allowResync: true, localPlayers: i === 0 && seed % 2 ? [{}, {}] : [{}] },
    });
    const conditions = { delay, jitter: delay / 4, loss, reorder, duplicate: reorder / 3 };
    const onPage = (seat) => this.pages.push(new Page(seat, this));
    const absent = [...Array(peers).keys()];
    const source = randomHands(seed, plan.hands);
    this.table = table({ seed, peers, conditions, options, source, game: this.game, tamper, onPage, absent });
    this.network = this.table.network;
    for (const seat of this.table.seats) seat.join();
    this.reach('made');
  }

  get alive() {
    return this.pages.filter(({ alive }) => alive);
  }

  holdsAfter(frame) {
    return this.plan.holds && frame % HOLD_EVERY === HOLD_EVERY - 1;
  }

  reach(moment) {
    if (this.reached.has(moment)) return;
    this.reached.add(moment);
    for (const step of this.plan.steps) if (step.on === moment) this.#later(step.after, () => this.#take(step));
  }

  leave(page, how) {
    const seat = this.#seatOf(page);
    page.alive = false;
    if (how === 'quit') seat.quit();
    else seat.vanish({ closesLinks: how === 'closeTab' });
  }

  #seatOf({ id }) {
    return [...this.table.seats, ...this.table.watchers].find((seat) => seat.id === id);
  }

  #later(ms, act) {
    this.pending++;
    this.network.at(this.network.now + ms, () => {
      this.pending--;
      act();
    });
  }

  /** Kills each direction of each link that `covers(from, to)`, and then perhaps replaces those links. */
  #outage(covers, ms, { renews = false } = {}) {
    const ids = [...this.table.seats, ...this.table.watchers].map(({ id }) => id);
    const directions = ids.flatMap((from) =>
      ids.filter((to) => to !== from && covers(from, to)).map((to) => [from, to]),
    );
    const count = (change) => {
      for (const [from, to] of directions) {
        const outages = (this.#outages.get(`${from} ${to}`) ?? 0) + change;
        this.#outages.set(`${from} ${to}`, outages);
        this.network.setLink(from, to, outages ? { loss: 1 } : undefined);
      }
    };
    count(1);
    this.#later(ms, () => {
      count(-1);
      const open = (id) => this.alive.some((page) => page.id === id);
      if (renews) for (const [a, b] of directions) if (a < b && open(a) && open(b)) this.table.renew(a, b);
    });
  }

  #reload(page, how, ms) {
    const { peers, keeper, rejoinTimeout } = this.plan;
    // Where all must come back, somebody must remember the match, and there must be one to remember.
    if (keeper !== undefined && (page.id === `${keeper % peers}` || !this.#allHaveStarted())) return;
    if (!rejoinTimeout) return;
    const { token } = page.match;
    this.leave(page, how);
    this.#later(ms, () => {
      this.#seatOf(page).comeBack(token);
      this.reach('asks');
    });
  }

  #allHaveStarted() {
    return this.table.seats.every(({ id }) => this.pages.some((page) => page.id === id && page.match.state));
  }

  #take({ action, who, other, ms }) {
    const { seats, watchers, watch } = this.table;
    const [seat, id, otherId] = [seats[who % seats.length], `${who % seats.length}`, `${other % seats.length}`];
    const page = this.alive.find((page) => page.id === id);
    const across = (inside) => (from, to) => inside(from) !== inside(to);
    const upToHere = (peer) => peer <= id;
    const onNetwork = {
      outage: () =>
        this.#outage(
          across((peer) => peer === id),
          ms,
          { renews: other % 2 === 1 },
        ),
      split: () => this.#outage(across(upToHere), ms),
      newLinks: () => this.#outage(across(upToHere), ms, { renews: true }),
      cutLink: () => this.#outage((...ends) => ends.includes(id) && ends.includes(otherId) && id !== otherId, ms),
      cutOneWay: () => this.#outage((from, to) => from === id && to === otherId, ms),
      mute: () => this.#outage((from) => from === id, ms),
      deafen: () => this.#outage((_, to) => to === id, ms),
      watch: () => watch(`s${watchers.length}`, { connectTimeout: CONNECT_TIMEOUT }),
      unwatch: () => {
        const first = this.alive.find(({ spectator }) => spectator);
        if (first) this.leave(first, ['quit', 'crash', 'closeTab'][other % 3]);
      },
    };
    const onPage = {
      reload: () => this.#reload(page, 'closeTab', ms),
      crashAndReload: () => this.#reload(page, 'crash', ms),
      freeze: () => {
        seat.freeze();
        this.#later(ms, () => page.alive && seat.thaw());
      },
      pause: () => {
        page.match.pause();
        this.#later(ms / 3, () => page.alive && page.match.resume());
      },
      resync: () => page.match.resync(otherId),
      changeDelay: () => page.match.setInputDelay(other),
      record: () => page.record(),
      forfeit: () => page.match.forfeit(),
      end: () => page.match.end(),
      quit: () => this.leave(page, 'quit'),
      crash: () => this.leave(page, 'crash'),
      closeTab: () => this.leave(page, 'closeTab'),
    };
    if (onNetwork[action]) onNetwork[action]();
    else if (page) onPage[action]();
  }
}
