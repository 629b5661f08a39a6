// Follows one page through the public API, and throws as soon as it rewrites its past.
import { History } from './history.js';
import { codeOf, input } from './watched-game.js';

const TIMED_EVENTS = ['waiting', 'running', 'paused', 'playerLeft', 'playerAway', 'playerBack'];

/** What all the witnesses of one table know. */
export class Ledger {
  /** Every history of a player's page, those that were given up included. */
  histories = [];
  desynced = false;
  #confirmed = new Set();

  confirm(frame, hash) {
    this.#confirmed.add(`${frame} ${hash}`);
  }

  wasConfirmed(frame, hash) {
    return this.#confirmed.has(`${frame} ${hash}`);
  }

  /** The histories of other peers that pass through this state. */
  holdersOf({ tick, hash }, peer) {
    return this.histories.filter((history) => history.peer !== peer && history.hashBefore(tick) === hash);
  }
}

export class Witness {
  history;
  /** For a spectator, every frame that it has played, in any match. */
  watched = [];
  /** Whether this spectator has heard of a desync. The players' is in the ledger. */
  desynced = false;
  #returns = new Set();

  constructor(ledger, peer, { spectator = false } = {}) {
    Object.assign(this, { ledger, peer, spectator });
  }

  follow(match) {
    this.match = match;
    for (const name of TIMED_EVENTS) match.on(name, (event) => this.history && this.#heard(name, event));
    match.on('desync', () => Object.assign(this.spectator ? this : this.ledger, { desynced: true }));
    match.on('ended', () => {
      this.updated();
      if (this.history) this.history.ended = true;
    });
    match.onEffect('frame', { confirm: ({ frame, data }) => this.history && this.#confirmed({ frame, ...data }) });
  }

  began(setup, hash) {
    // Calling `init` again must not wipe a player's record.
    if (this.spectator || !this.history || this.history.ended)
      this.#hold(new History(this.peer, setup, { tick: 0, hash }));
  }

  sampled(local, values) {
    const { players, tick, confirmedTick: confirmed } = this.match;
    const { index: player, inputDelay: delay } = players.filter((player) => player.local)[local];
    this.history.sampled.push({ player, code: codeOf(input.create(values)), delay, confirmed, tick: tick + delay });
    return values;
  }

  simulated(entry) {
    // A player that rebuilds the state from the inputs is judged by where it arrives, like one that is sent the state.
    if (!this.spectator && this.match.phase.name === 'halted') return;
    const { tick, before, frame = Number.POSITIVE_INFINITY } = entry;
    const { ticks, frames, simulated } = this.history;
    const goesBack = tick < ticks.length || frame < frames.length || (this.spectator && tick < simulated.length);
    if (goesBack || before !== this.history.hashBefore(tick)) this.#jumped({ tick, hash: before }, goesBack);
    this.history.simulated.length = tick;
    this.history.simulated.push(entry);
    if (this.spectator && entry.codes) this.watched.push(entry);
  }

  /** Call it after every update. */
  updated() {
    const { match, history } = this;
    if (!history || (history.ended && !this.spectator)) return;
    for (let tick = history.ticks.length; tick < Math.min(match.confirmedTick, history.simulated.length); tick++) {
      if (tick < history.start.tick) continue;
      const row = match.players.map(({ index }) => match.syncedData(index, tick));
      if (row.some((data) => data?.fake)) throw new Error(`${this.peer} confirmed tick ${tick} on a guess`);
      if (row[0]) history.ticks[tick] = row.map((data) => codeOf(data.input));
    }
    // A page that takes a state need not hear of those who return with it.
    for (const left of history.departures)
      if (left.away && !match.players[left.player]?.away) left.backAt ??= match.confirmedTick;
  }

  #hold(history) {
    this.history = history;
    if (!this.spectator) this.ledger.histories.push(history);
  }

  #confirmed(confirmed) {
    const { frames } = this.history;
    if (frames[confirmed.frame] && !this.spectator)
      throw new Error(`${this.peer} confirmed frame ${confirmed.frame} twice`);
    frames[confirmed.frame] = confirmed;
    if (!this.spectator) this.ledger.confirm(confirmed.frame, confirmed.hash);
  }

  #heard(name, event) {
    const { events, departures } = this.history;
    const { player, tick } = event;
    events.push({ name, ...event });
    const absence = departures.find((left) => left.player === player && left.away && left.backAt === undefined);
    if (name === 'playerBack' && absence) absence.backAt = tick;
    if (name === 'playerLeft' || (name === 'playerAway' && !absence))
      departures.push({ player, peer: this.match.players[player]?.peer, tick, away: name === 'playerAway' });
  }

  /** The page goes on from a state that its own ticks did not lead to. */
  #jumped(start, goesBack) {
    const { history, ledger, peer } = this;
    const holders = ledger.holdersOf(start, peer);
    const fail = (why) => {
      const what = goesBack
        ? `simulated confirmed tick ${start.tick} again`
        : `changed its state at tick ${start.tick}`;
      throw new Error(`${peer} ${what}, ${why}`);
    };
    if (!holders.length) fail('from a state that no other player had');
    const host = holders.find((holder) => holder.absenceOf(peer, start.tick));
    const donor = host ?? holders[0];
    const fork = Math.min(history.forkFrom(donor), start.tick);
    if (!history.simulated.length) this.#hold(history.continuedFrom(donor, start, 0));
    else if (this.spectator) {
      const split = ledger.histories.some(({ departures }) => departures.length);
      if (goesBack && !split && !ledger.desynced && !this.desynced) fail('though the players never parted');
      this.#hold(history.continuedFrom(donor, start, fork));
    } else if (host) {
      if (host.simulated[start.tick - 1]?.codes) fail('where the others did not halt for it');
      if (this.#returns.has(`${start.tick} ${start.hash}`)) fail('twice for one return');
      this.#returns.add(`${start.tick} ${start.hash}`);
      this.#hold(history.continuedFrom(host, start, fork));
      // Input is sampled before its tick is simulated, so the first of the new history is filed under the old.
      while (start.tick < history.ticks.length && history.sampled.at(-1)?.confirmed === start.tick)
        this.history.sampled.unshift(history.sampled.pop());
      const lost = this.history.simulated.find((own) => own && (host.simulated[own.tick] ?? own).hash !== own.hash);
      if (lost && !ledger.desynced) fail(`and gave up tick ${lost.tick}, though it was cut off only at ${fork}`);
    } else if (ledger.desynced && !goesBack) this.#hold(history.continuedFrom(donor, start, 0));
    else fail('though nobody had given it up');
  }
}
