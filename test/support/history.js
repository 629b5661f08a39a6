/** What one page holds of one match, from its start or from a state that the page took from another. */
export class History {
  /** By tick, the last simulation of it: `{ tick, before, hash }`, and `frame` and `codes` if it played a frame. */
  simulated = [];
  /** By frame, what was confirmed. This and `ticks` have holes where the page came late or was away. */
  frames = [];
  /** By tick, the confirmed input of each player. */
  ticks = [];
  /** What the input source gave: `{ player, code, delay, confirmed, tick }`, with the tick that it was meant for. */
  sampled = [];
  /** `{ player, peer, tick }` for each who left, and `away` and perhaps `backAt` for each who could return. */
  departures = [];
  /** The events that carry a confirmed tick, as `{ name, ...event }`. */
  events = [];
  ended = false;

  /** `start` is the tick where it begins, and the hash there. */
  constructor(peer, setup, start) {
    Object.assign(this, { peer, setup, start });
  }

  hashBefore(tick) {
    if (tick === this.start.tick) return this.start.hash;
    return this.simulated[tick - 1]?.hash;
  }

  absenceOf(peer, tick) {
    return this.departures.find(
      (left) => left.away && left.peer === peer && left.tick < tick && tick <= (left.backAt ?? tick),
    );
  }

  /** The first tick at which one of the two has given a player up and the other has not. They agree up to there. */
  forkFrom(other) {
    const unshared = (one, another) =>
      one.departures.filter(
        ({ player, tick }) => !another.departures.some((d) => d.player === player && d.tick === tick),
      );
    return Math.min(...[...unshared(this, other), ...unshared(other, this)].map(({ tick }) => tick));
  }

  /** The history that goes on from `donor`'s state at `start`, and keeps of this one what came before `fork`. */
  continuedFrom(donor, start, fork) {
    const next = new History(this.peer, this.setup, start);
    next.simulated = this.simulated.slice(0, Math.min(fork, this.ticks.length));
    const lastKept = next.simulated.findLast((entry) => entry?.codes)?.frame ?? -1;
    next.frames = this.frames.slice(0, lastKept + 1);
    next.ticks = this.ticks.slice(0, fork);
    next.departures = donor.departures.filter(({ tick }) => tick < start.tick).map((left) => ({ ...left }));
    return next;
  }
}
