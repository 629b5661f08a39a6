import { on, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { loadGame } from '../../signaling/ranked/load-game.js';
import { resimulate } from '../../signaling/ranked/resimulate.js';
import { WorkerPool } from '../../signaling/ranked/worker-pool.js';
import { encode } from '../../src/bytes/msgpack.js';
import { codecOf } from '../../src/input/schema.js';
import { InputLog } from '../../src/record/input-log.js';
import { rankedUrl, readRefereeMessage } from '../../src/wire/ranked.js';
import { asking, serve } from './clients.js';
import { game } from './ranked-game.js';

export const GAME = new URL('ranked-game.js', import.meta.url);
export const NO_INPUT = {
  type: 'inputs',
  from: 0,
  inputs: new Uint8Array(),
  has: [0, 0, 0],
  corrections: 0,
  sentAt: 0,
  isLoading: false,
};
const TICK_RATE = 60;
export const soon = (read) => expect.poll(read, { timeout: 15_000 });
export const authenticate = ({ token }) => !token || { user: token };
export const metric = async (server, name) =>
  Number((await server.metrics()).split(`\nhitconfirm_ranked_${name} `)[1]?.split('\n')[0] ?? 0);

// A worker takes seconds to start from the source. The pool has tests of its own, and those in test/e2e use it.
vi.spyOn(WorkerPool, 'open').mockImplementation(async (url) => {
  const judged = await loadGame(url);
  return { resimulate: async (job) => resimulate(judged, job), close: async () => {} };
});

/** `reports` lists what `onResult` was called with. */
export async function serveRanked({ onResult, limits, ...ranked } = {}, options = {}) {
  const reports = [];
  function note(report) {
    reports.push(report);
    return onResult?.(report, reports.length);
  }
  const all = { game: GAME, onResult: note, limits: { graceMs: 250, stopMs: 0, workers: 1, ...limits }, ...ranked };
  return Object.assign(await serve({ authenticate, ranked: all, ...options }), { reports });
}

/** Quick-matches two users, and resolves to their seats in the order of the players. */
export async function pair(server, { users = ['ann', 'bob'], hello } = {}) {
  const search = (auth, at) => asking(server, { type: 'queue', seeker: `s${at}` }, { hello: { auth, ...hello } });
  const clients = await Promise.all(users.map(search));
  const seats = await Promise.all(clients.map(async (client) => ({ ...client, ...(await client.next('welcome')) })));
  return seats.sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** `next` passes over other messages until one of the type comes, or the last one. */
export async function openRanked(server, ticket) {
  const socket = new WebSocket(rankedUrl(server.url, ticket));
  const inbox = on(socket, 'message');
  const closed = new Promise((resolve) => socket.on('close', resolve));
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  async function next(type) {
    for (;;) {
      const message = readRefereeMessage((await inbox.next()).value[0]);
      if ([type, 'verdict', 'error'].includes(message.type)) return message;
    }
  }
  return { socket, closed, next, send: (message) => socket.send(encode(message)) };
}

export async function logIn(server, seat, fields, ticket) {
  const client = await openRanked(server, ticket);
  client.send({ type: 'login', game: 'brawl', gameVersion: '1', code: seat.room.code, token: seat.token, ...fields });
  return { ...client, seat, fields };
}

export const answerTo = async (server, seat, fields) => (await logIn(server, seat, fields)).next('terms');

/** Two players who have picked, and go on logging idle input. `owner` referees. */
export async function begin(owner, other = owner, hello = {}) {
  const seats = await pair(owner, { hello });
  const before = owner === other ? 0 : await metric(owner, 'matches');
  const first = await logIn(owner, seats[0], hello);
  if (owner !== other) await soon(() => metric(owner, 'matches')).toBe(before + 1);
  const clients = [first, await logIn(other, seats[1], hello)];
  return Promise.all(clients.map(async (client) => play(client, await client.next('terms'))));
}

/** The same player on a new socket, as after a reload. */
export async function comeBack(server, { seat, terms, fields }) {
  for (;;) {
    const client = await logIn(server, seat, { ...fields, id: terms.id }, terms.ticket);
    const answer = await client.next('terms');
    if (answer.code !== 'server-unavailable') return play(client, answer);
    await sleep(100);
  }
}

/** `finish` throws the punch that ends the game. */
async function play(client, terms) {
  expect(terms.type).toBe('terms');
  if (!terms.picked[terms.player]) client.send({ type: 'pick', name: '' });
  if (!terms.start) return play(client, await client.next('terms'));
  const codec = codecOf(game.input);
  let [from, due] = [terms.ends[terms.player], 0];
  function log(pad = {}, least = 0) {
    const batch = new InputLog(codec);
    while (batch.end < Math.max(least, due - from)) batch.add(codec.pack(pad, 0));
    client.send({ ...NO_INPUT, from, inputs: batch.read(0) });
    from += batch.end;
  }
  client.socket.on('message', (bytes) => {
    const { type, time, epoch } = readRefereeMessage(bytes);
    if (type === 'log') due = Math.ceil(((time - epoch) * TICK_RATE) / 1000);
  });
  log({}, 1);
  expect((await client.next('log')).type).toBe('log');
  const timer = setInterval(log, 100);
  void client.closed.then(() => clearInterval(timer));
  function finish() {
    log({ punch: true }, 1);
    // It makes the server look at the log, which a client without a game has no other way to do.
    client.send({ type: 'quit' });
  }
  return { ...client, terms, finish, fallSilent: () => clearInterval(timer) };
}

export const verdictsOf = (...players) => Promise.all(players.map(async ({ next }) => (await next()).verdict));

/** As a page learns the verdict of a match whose process does not answer: by logging in again and again. */
export async function verdictAt(server, { seat, terms }) {
  for (;;) {
    const { verdict } = await Promise.race([answerTo(server, seat, { id: terms.id }), sleep(500, {})]);
    if (verdict) return verdict;
    await sleep(100);
  }
}
