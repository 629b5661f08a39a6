// Ranked matches over real WebRTC, between Ada, who is honest and ahead, and Eve, whose client a test may change.
import { joinRoom, quickMatch } from 'hitconfirm';
import { playRanked } from 'hitconfirm/ranked';
import { startSignalingServer } from 'hitconfirm/server';
import { simplePeer } from 'hitconfirm/simple-peer';
import { expect } from 'vitest';
import { WebSocket } from 'ws';
import { decode, encode } from '../../src/bytes/msgpack.js';
import { blockable } from '../transport/blockable.js';
import { eventually } from '../transport/recorder.js';
import { game } from './ranked-game.js';

export const TICK_RATE = 20;
export const REJOIN_MS = 4000;
/** Settings: a race of three seconds, and one that outlasts any test. */
export const SHORT = { goal: 3 * TICK_RATE };
export const ENDLESS = { goal: 1e6 };

const settingsOf = new Map();
let duels = 0;

/** `reports` collects what the hook is given. */
export async function rankedServer({ reports = [], ranked, ...options } = {}) {
  const server = await startSignalingServer({
    port: 0,
    authenticate: ({ token }) => ({ user: token }),
    ranked: {
      game: new URL('ranked-game.js', import.meta.url),
      onResult: (report) => void reports.push(report),
      settings: (users) => settingsOf.get(users[0]),
      tickRate: TICK_RATE,
      rejoinTimeout: REJOIN_MS,
      limits: { stallMs: 2000, graceMs: 1500, loadMs: 5000, stopMs: 0, workers: 1 },
      ...ranked,
    },
    ...options,
  });
  return { url: server.url, port: server.port, close: () => server.close(), reports };
}

/** One page of one user. */
export class Page {
  rtc = blockable(false);
  sockets = [];
  /** Whether a socket with this address loses all traffic. */
  blocks = () => false;
  /** Change the messages of the ranked socket, or drop them by giving nothing. */
  sends = (message) => message;
  /** What has gone out on the ranked socket. */
  sent = [];
  errors = [];
  game = game;
  options = {};
  input = () => ({});
  #timer;

  constructor(user, url, onTestFinished) {
    Object.assign(this, { user, url, onTestFinished });
    onTestFinished(() => {
      this.stop();
      return this.room?.leave();
    });
  }

  get transport() {
    const page = this;
    class Socket extends WebSocket {
      constructor(url) {
        super(url);
        page.sockets.push(this);
      }

      send(bytes) {
        if (page.blocks(this.url)) return;
        if (!this.url.includes('ranked')) return super.send(bytes);
        const message = page.sends(decode(bytes));
        if (!message) return;
        page.sent.push(message);
        super.send(encode(message));
      }

      emit(name, data, ...rest) {
        return name === 'message' && page.blocks(this.url) ? false : super.emit(name, data, ...rest);
      }
    }
    return simplePeer({ url: this.url, auth: this.user, wrtc: this.rtc, WebSocket: Socket });
  }

  get player() {
    return this.match.users.indexOf(this.user);
  }

  async search(mode) {
    this.room = await quickMatch({ transport: this.transport, game, mode });
  }

  async play() {
    this.match = await playRanked(this.room, this.game, this.options);
    this.#timer = setInterval(() => {
      try {
        this.match.update(performance.now(), () => this.input());
      } catch (error) {
        this.errors.push(error);
      }
    }, 20);
    return this.match;
  }

  /** Stops calling `update`. */
  stop() {
    clearInterval(this.#timer);
  }

  /** Nothing more gets out or in, and nobody is told. Returns what brings the network back. */
  unplug() {
    const reopen = this.rtc.block();
    this.blocks = () => true;
    return () => {
      reopen();
      this.rtc.unblock();
      this.blocks = () => false;
      // TCP would have delivered what was lost, or else have closed.
      for (const socket of this.sockets) socket.terminate();
    };
  }

  /** The page is gone without a word. Gives the next one, which has its seat back and has yet to `play`. */
  reload() {
    this.stop();
    this.unplug();
    for (const socket of this.sockets) socket.terminate();
    return this.openAgain();
  }

  async openAgain() {
    const next = new Page(this.user, this.url, this.onTestFinished);
    next.input = this.input;
    next.options = { ...this.options, rejoin: this.match.token };
    next.room = await joinRoom({ transport: next.transport, game, token: this.room.token });
    return next;
  }

  untilTick(tick) {
    return eventually(() => expect(this.match.confirmedTick).toBeGreaterThan(tick));
  }
}

/** Two pages that will meet each other and nobody else. `other` is the server that Eve talks to, if it is another. */
export function duel(server, { onTestFinished }, settings = ENDLESS, other = server) {
  const mode = `${++duels}`;
  const ada = new Page(`ada-${mode}`, server.url, onTestFinished);
  const eve = new Page(`eve-${mode}`, other.url, onTestFinished);
  ada.input = () => ({ run: true });
  for (const { user } of [ada, eve]) settingsOf.set(user, settings);
  const meet = () => Promise.all([ada.search(mode), eve.search(mode)]);
  const start = async () => {
    await meet();
    await Promise.all([ada.play(), eve.play()]);
  };
  return {
    ada,
    eve,
    mode,
    meet,
    start,
    /** Starts, and plays until Ada is ahead. */
    async begin() {
      await start();
      await Promise.all([ada.untilTick(TICK_RATE), eve.untilTick(TICK_RATE)]);
    },
    /** Expects the pages to learn this outcome, and the hook to be told of it once. Gives the report. */
    async expectOutcome(outcome, pages = [ada, eve]) {
      const verdicts = await Promise.all(pages.map(({ match }) => match.verdict));
      const winners = outcome === 'decided' || outcome === 'abandoned' ? [ada.user] : [];
      expect(verdicts[0], verdicts[0].reason).toMatchObject({ id: pages[0].match.id, outcome, winners });
      const reports = () => server.reports.filter(({ users }) => users.includes(ada.user));
      await eventually(() => expect(reports()).toHaveLength(1));
      const [{ replay, state, blamed, incidents, ...verdict }] = reports();
      expect(verdicts).toEqual(pages.map(() => verdict));
      if (outcome === 'abandoned') expect(blamed).toBe(eve.user);
      return reports()[0];
    },
  };
}
