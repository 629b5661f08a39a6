import { on, once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { encode } from '../../src/bytes/msgpack.js';
import { codecOf } from '../../src/input/schema.js';
import { RecordWriter } from '../../src/record/record-writer.js';
import { encodeRecord } from '../../src/record/records.js';
import { Simulation } from '../../src/rollback/simulation.js';
import { rankedUrl, readRankedServerMessage } from '../../src/wire/ranked.js';
import { asking, serve } from './clients.js';
import { game } from './ranked-game.js';

export const GAME = new URL('ranked-game.js', import.meta.url);
export const soon = (read) => expect.poll(read, { timeout: 15_000 });
export const authenticate = ({ token }) => !token || { user: token };
export const metric = async (server, name) =>
  Number((await server.metrics()).split(`\nhitconfirm_ranked_${name} `)[1]?.split('\n')[0] ?? 0);

/** `reports` lists what `onResult` was called with. */
export async function serveRanked({ onResult, limits, ...ranked } = {}, options = {}) {
  const reports = [];
  function note(report) {
    reports.push(report);
    return onResult?.(report, reports.length);
  }
  const all = { game: GAME, onResult: note, limits: { graceMs: 250, workers: 1, ...limits }, ...ranked };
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
export async function openRanked(server) {
  const socket = new WebSocket(rankedUrl(server.url));
  const inbox = on(socket, 'message');
  const closed = new Promise((resolve) => socket.on('close', resolve));
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  async function next(type) {
    for (;;) {
      const message = readRankedServerMessage((await inbox.next()).value[0]);
      if ([type, 'verdict', 'error'].includes(message.type)) return message;
    }
  }
  return { socket, closed, next, send: (message) => socket.send(encode(message)) };
}

export async function logIn(server, seat, fields) {
  const client = await openRanked(server);
  client.send({ type: 'login', game: 'brawl', gameVersion: '1', code: seat.room.code, token: seat.token, ...fields });
  return { ...client, seat };
}

export const answerTo = async (server, seat, fields) => (await logIn(server, seat, fields)).next('terms');

/** Two players who have streamed the first ticks of a match, and go on saying that they are there. `owner` referees. */
export async function begin(owner, other = owner) {
  const seats = await pair(owner);
  const first = await logIn(owner, seats[0]);
  first.send({ type: 'ping' });
  await first.next('ack');
  const clients = [first, await logIn(other, seats[1])];
  return Promise.all(clients.map(async (client) => play(client, await client.next('terms'))));
}

/** The same player on a new socket. */
export async function comeBack(server, { seat, terms }) {
  for (;;) {
    const client = await logIn(server, seat, { id: terms.id });
    const answer = await client.next('terms');
    if (answer.code !== 'server-unavailable') return play(client, answer);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

async function play(client, terms) {
  expect(terms.type).toBe('terms');
  const { opening, rest } = recordsFor(terms, client.seat);
  let from = opening.length;
  client.send({ type: 'records', from: 0, records: opening });
  expect(await client.next('ack')).toEqual({ type: 'ack', received: opening.length });
  const timer = setInterval(() => client.send({ type: 'records', from, records: [] }), 100);
  void client.closed.then(() => clearInterval(timer));
  function finish() {
    client.send({ type: 'records', from, records: rest });
    from += rest.length;
  }
  return { ...client, terms, finish, fallSilent: () => clearInterval(timer) };
}

export const verdictsOf = (...players) => Promise.all(players.map(async ({ next }) => (await next()).verdict));

function recordsFor({ options }, { members }) {
  const { seed, settings, tickRate, checksumInterval, rejoinTimeout } = options;
  const info = {
    id: 1,
    peers: members.map(({ id }) => id).sort(),
    setup: { seed, settings, tickRate, players: [{ name: '' }, { name: '' }] },
    peerOf: [0, 1],
    checksumInterval,
    rejoinTicks: Math.ceil((rejoinTimeout * tickRate) / 1000),
  };
  const simulation = new Simulation(game, info, options);
  const records = [];
  const writer = new RecordWriter(game, 5, (record) => records.push(encodeRecord(record)));
  while (!simulation.over) {
    for (const queue of simulation.queues) queue.add(codecOf(game.input).neutral);
    simulation.advance();
    writer.follow({ info, simulation }, simulation.ending && { ...simulation.ending.outcome, majority: true });
  }
  return { opening: records.slice(0, 2), rest: records.slice(2) };
}
