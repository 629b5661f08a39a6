// A ranked match in virtual time: the real referee and real pages, on simulated sockets and a simulated direct link.
import { BEAT_MS, Referee } from '../../signaling/ranked/referee.js';
import { resimulate } from '../../signaling/ranked/resimulate.js';
import { encode } from '../../src/bytes/msgpack.js';
import { defineGame, defineInput } from '../../src/index.js';
import { RefereedMatch } from '../../src/ranked/ranked-match.js';
import { ImpairedLink } from '../../src/testing/conditions.js';
import { seededRandom } from '../../src/testing/random.js';
import { createNetwork, randomInput } from '../../src/testing.js';
import { readPageMessage, readRefereeMessage } from '../../src/wire/ranked.js';

export const USERS = ['ann', 'bo'];
export const LIMITS = {
  joinMs: 30_000,
  startMs: 120_000,
  graceMs: 3000,
  stallMs: 120_000,
  loadMs: 60_000,
  matchMs: 1e6,
};
export const input = defineInput({ hit: 'button', move: { type: 'int', min: 0, max: 2 } });

/** Whoever has hit more often by the last frame wins. */
export const gameOf = (frames, more = {}) =>
  defineGame({
    version: '1',
    players: 2,
    input,
    init: () => ({ hits: [0, 0], moves: 0 }),
    ...more,
    step(state, pads, frame) {
      for (const player of [0, 1]) if (pads[player].hit) state.hits[player]++;
      state.moves = (3 * state.moves + pads[0].move + 2 * pads[1].move) % 1009;
      more.step?.(state, pads, frame);
      if (frame.number === frames - 1) frame.end([+(state.hits[1] > state.hits[0])], 'ko');
    },
  });

/** As `runLoop` does: on a display, with polls between its frames, or with an `hz` of 0 whenever the match asks. */
export function drive(network, match, { hands, hz, phase, cost = () => 0, isLoaded = () => true }) {
  const later = (ms, action) =>
    network.at(network.now + Math.max(0.1, ms), () => isLoaded() && !match.closed && action());
  const poll = (before) => {
    const wait = match.poll(network.now);
    if (network.now + wait < before) later(wait, () => poll(before));
  };
  const update = () => {
    const wait = match.update(network.now, hands);
    const busy = cost();
    const gap = hz ? (Math.max(1, Math.ceil((busy * hz) / 1000)) * 1000) / hz : Math.max(wait, busy);
    if (hz && !busy) poll(network.now + gap);
    later(gap, update);
  };
  later(phase, update);
}

/** `toServer` has the conditions of each player's socket, and `direct` those between the two. */
export function table({ game, seed = 1, toServer = [{ delay: 50 }, { delay: 50 }], direct = { delay: 30 }, ...rest }) {
  const { limits, rejoinTimeout = 20_000, tickRate = 60, judgeMs = 50, encodes = true } = rest;
  const network = createNetwork({ seed, conditions: direct });
  const random = seededRandom(seed, 'table');
  const sockets = [];
  /** For how long, in all, lost packets have held up each player's sockets. */
  const heldUp = [0, 1].map(() => ({ ms: 0, until: 0 }));
  const server = { stalledUntil: 0, jobs: 0, timeLeft: [rejoinTimeout, rejoinTimeout] };
  const send = (player, message) => {
    if (message.type === 'log' && message.ends[0]) server.timeLeft = message.timeLeft;
    sockets[player]?.tell(message);
  };
  const options = { id: 'match', users: USERS, tickets: ['', ''], game, seed, tickRate, rejoinTimeout, send };
  const referee = new Referee({ ...options, limits: { ...LIMITS, ...limits } }, 0);

  /** Runs on the server, once that is not stalled. */
  const serve = (work) => {
    if (network.now < server.stalledUntil) return network.at(server.stalledUntil, () => serve(work));
    const wasOver = referee.report;
    work();
    const job = referee.takeJob();
    if (job) network.at(network.now + judgeMs, () => serve(() => referee.resimulated(judge(job))));
    if (referee.report && !wasOver)
      for (const player of [0, 1]) send(player, { type: 'verdict', verdict: referee.report });
  };
  const judge = (job) => {
    server.jobs++;
    try {
      return resimulate(game, job);
    } catch (error) {
      return { failure: 'game-threw', detail: `${error}` };
    }
  };
  const beat = () => {
    serve(() => referee.beat(network.now));
    if (!referee.report) network.at(Math.max(network.now, server.stalledUntil) + BEAT_MS, beat);
  };
  beat();

  /** Logs in on a new socket. */
  function connect(player, page, hear) {
    const [up, down] = [0, 1].map(() => new ImpairedLink(network, random, () => toServer[player]));
    const carry = (link, read, message, take) => {
      const sent = encodes ? read(new Uint8Array(encode(message))) : message;
      const { delay, jitter = 0 } = toServer[player];
      const due = network.now + delay + jitter;
      link.send(0, true, () => {
        const held = heldUp[player];
        if (network.now > due)
          Object.assign(held, { ms: held.ms + network.now - Math.max(due, held.until), until: network.now });
        take(sent);
      });
    };
    const socket = {
      isOpen: true,
      openedAt: network.now,
      tell: (message) => carry(down, readRefereeMessage, message, (heard) => socket.isOpen && hear(heard)),
      send(message) {
        if (!socket.isOpen) return;
        carry(up, readPageMessage, message, (heard) =>
          serve(() => {
            if (sockets[player] !== socket || (heard && referee.hear(player, heard, network.now))) return;
            socket.tell({ type: 'error', code: 'server-unavailable', message: '' });
            sockets[player] = undefined;
          }),
        );
      },
    };
    up.send(0, true, () =>
      serve(() => {
        if (referee.report) return socket.tell({ type: 'verdict', verdict: referee.report });
        if (sockets[player]?.openedAt > socket.openedAt || referee.isReplaced(player, page)) return;
        sockets[player] = socket;
        referee.connected(player, page === undefined);
      }),
    );
    return socket;
  }

  /** An honest page. `stepMs` is what each tick costs it, and `hands` gives its input. */
  function open(player, { hands = randomInput(game.input, 2 * seed + player), stepMs = 0, hz = 60, ...more } = {}) {
    const { wrap = (transport) => transport, game: own = game, ...matchOptions } = more;
    const page = { events: [] };
    let terms;
    let steps = 0;
    let socket;
    const hear = (message) => {
      if (message.type === 'error') return page.reconnect();
      if (message.type === 'verdict') {
        page.verdict = message.verdict;
        return page.match?.conclude(message.verdict);
      }
      if (message.type === 'terms') [terms, socket.isAdmitted] = [message, true];
      if (page.match) return page.match.hear(message, network.now) || page.reconnect();
      const transport = wrap(network.transport(`${player}`));
      const send = (said) => socket.isAdmitted && socket.send(said);
      const venue = { token: 'token', transport, opponent: `${1 - player}`, send };
      page.match = new RefereedMatch({ ...own, afterTick: () => steps++ }, matchOptions, terms, venue);
      for (const name of ['interrupted', 'resumed', 'desync', 'paused', 'running', 'waiting', 'refused', 'ended'])
        page.match.on(name, (event) => page.events.push({ name, ...event }));
      const cost = () => {
        const ms = steps * stepMs;
        steps = 0;
        return ms;
      };
      drive(network, page.match, { hands, hz, cost, phase: 17 * random(), isLoaded: () => socket.isOpen });
      page.onMatch?.(page.match);
    };
    page.reconnect = () => {
      if (socket) socket.isOpen = false;
      socket = connect(player, terms?.page, hear);
    };
    /** Without `flushes`, as in a crash. */
    page.unload = (flushes = true) => {
      if (flushes) page.match?.flush();
      socket.isOpen = false;
    };
    page.reconnect();
    return page;
  }

  /** Returns the report, if there is one within the time. */
  function finish(ms = 60_000) {
    for (const end = network.now + ms; !referee.report && network.now < end; ) network.run(250);
    network.run(1500);
    return referee.report;
  }

  return { network, referee, server, toServer, heldUp, connect, open, finish, run: (ms) => network.run(ms) };
}
