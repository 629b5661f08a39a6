// A duel at a table, in virtual time, whose players stream their records to a referee.
import { expect } from 'vitest';
import { BEAT_MS, Referee } from '../../signaling/ranked/referee.js';
import { resimulate } from '../../signaling/ranked/resimulate.js';
import { openReplay, verifyReplay } from '../../src/index.js';
import { RecordWriter } from '../../src/record/record-writer.js';
import { encodeRecord } from '../../src/record/records.js';
import { table, watchedGame } from '../support/table.js';

export const USERS = ['ann', 'bo'];
export const TERMS = {
  seed: 77,
  settings: { rounds: 2, stage: 'dojo' },
  tickRate: 60,
  rollbackWindow: 8,
  checksumInterval: 30,
  rejoinTimeout: 6000,
  disconnectTimeout: 2000,
};
export const LIMITS = {
  joinMs: 3000,
  startMs: 10_000,
  graceMs: 1000,
  stallMs: 8000,
  matchMs: 60_000,
  streamBytes: 2 ** 20,
};

/** The inputs decide who wins. */
export const endingAt = (frames) => ({
  step(state, _inputs, frame) {
    if (frame.number === frames - 1) frame.end([state.hash & 1]);
  },
});

/** What a page says to the referee. `lie(record)` may return other records, or bytes, to send in place of one. */
class Reporter {
  /** While false, what the page says waits, as in a socket whose cable is out. */
  online = true;
  lie = (record) => [record];
  #waiting = [];
  #arrivesAt = 0;

  constructor(referee, network, player, latency) {
    Object.assign(this, { referee, network, player, latency });
  }

  say(message) {
    this.#waiting.push(message);
    if (!this.online) return;
    for (const next of this.#waiting.splice(0)) {
      this.#arrivesAt = Math.max(this.#arrivesAt + 0.001, this.network.now + this.latency);
      const { referee, player } = this;
      this.network.at(this.#arrivesAt, () => referee.hear(player, { from: referee.received(player), ...next }));
    }
  }

  stream(records) {
    const encoded = records.map((record) => (record instanceof Uint8Array ? record : encodeRecord(record)));
    this.say({ type: 'records', records: encoded });
  }

  follow({ match, game }) {
    const written = [];
    const writer = new RecordWriter(game, 240, (record) => written.push(...this.lie(record)));
    let sentAt = this.network.now - 100 * this.player;
    let wasOver = false;
    const flush = () => {
      writer.flush();
      sentAt = this.network.now;
      this.stream(written.splice(0));
    };
    match.on('ended', ({ reason }) => {
      flush();
      if (reason === 'connection-lost' || reason === 'mismatch') this.say({ type: 'dispute', why: reason });
    });
    match.observe({
      update: () => {
        if (match.played) writer.follow(match.played, match.result);
        const isOver = Boolean(match.played?.simulation.over);
        if (written.length || isOver !== wasOver || this.network.now - sentAt >= 250) flush();
        wasOver = isOver;
      },
      close: () => {
        flush();
        this.say({ type: 'quit' });
      },
    });
  }
}

/** `serverGame` is what the referee has in place of the players' `game`. The rest is as for `table`. */
export function refereedTable({ game = endingAt(600), serverGame = game, limits, options, ...rest } = {}) {
  const judged = watchedGame({}, serverGame);
  const referee = new Referee(
    { id: 'match', users: USERS, game: judged, terms: TERMS, limits: { ...LIMITS, ...limits } },
    0,
  );
  const reporters = [];
  const duel = table({
    conditions: { delay: 40, jitter: 10, loss: 0.05 },
    ...rest,
    game,
    options: (player) => ({ ...TERMS, ...options?.(player) }),
    onPage: (seat) => reporters[seat.id]?.follow(seat),
  });
  const { network, seats } = duel;
  for (const [player, seat] of seats.entries()) {
    reporters.push(new Reporter(referee, network, player, 30 + 45 * player));
    if (!seat.match) continue;
    referee.connected(player);
    reporters[player].follow(seat);
  }
  const jobs = [];
  const beat = () => {
    referee.beat(network.now);
    for (let job = referee.takeJob(); job; job = referee.takeJob()) {
      jobs.push(job);
      referee.resimulated(resimulate(judged, job));
    }
    network.at(network.now + BEAT_MS, beat);
  };
  beat();

  /** Runs to the report. Whatever the verdict, its replay must verify and lead to its state. */
  function verdict() {
    duel.runUntil(() => referee.report, 120_000, 50);
    const { outcome, winners, reason, replay, state } = referee.report;
    if (replay) {
      expect(verifyReplay(judged, replay)).toMatchObject({ ok: true, restores: 0, firstTick: 0 });
      expect(lastStateOf(judged, replay)).toEqual(state);
    }
    return { outcome, winners, reason };
  }
  const runToTick = (tick) => duel.runUntil(() => seats.every(({ match }) => match.confirmedTick >= tick));
  return { ...duel, referee, reporters, jobs, judged, verdict, runToTick };
}

export function lastStateOf(game, bytes) {
  const replay = openReplay(game, bytes);
  replay.seek(replay.length);
  return replay.state;
}
