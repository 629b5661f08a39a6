// The players of many ranked matches, in a process of their own. Each message names the next thing for all to do.
import { on, once } from 'node:events';
import { register } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { pack, unpack } from 'msgpackr';
import { WebSocket } from 'ws';

register('../../scripts/source-hooks.js', import.meta.url);
const { fight, game } = await import('./ranked-judging.js');
const { gameKey } = await import('../../src/lobby/options.js');
const { encodeRecord } = await import('../../src/record/records.js');

const [port, matches, seconds] = process.argv.slice(2).map(Number);
const GAME = gameKey(game);
const INTERVAL_MS = 250;
let players = [];
let searches = 0;

async function open(query) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}${query}`);
  const inbox = on(socket, 'message');
  await once(socket, 'open');
  async function next(type) {
    for (;;) {
      const message = unpack((await inbox.next()).value[0]);
      if (message.type === type) return message;
      if (message.type === 'error') throw new Error(message.message);
    }
  }
  return { socket, next, send: (message) => socket.send(pack(message)) };
}

async function logIn(match) {
  const user = `user-${searches++}`;
  const signaling = await open('');
  signaling.send({ type: 'hello', version: 1, ...GAME, auth: user });
  signaling.send({ type: 'queue', seeker: user, mode: `${match}` });
  const { room, token } = await signaling.next('welcome');
  const ranked = await open('?hitconfirm-ranked=1');
  ranked.send({ type: 'login', ...GAME, code: room.code, token });
  return { signaling, ranked, terms: await ranked.next('terms') };
}

const STEPS = {
  async meet() {
    const pairs = await Promise.all(Array.from({ length: matches }, (_, i) => Promise.all([logIn(i), logIn(i)])));
    for (const pair of pairs) {
      const { options } = pair[0].terms;
      const records = fight(options, { ticks: seconds * options.tickRate }).map(encodeRecord);
      players.push(...pair.map((player) => ({ ...player, records })));
    }
    return 'met';
  },

  /** In real time, and each at its own moments. */
  async stream() {
    const total = (players.length * seconds * 1000) / INTERVAL_MS;
    const start = performance.now();
    for (let sent = 0; sent < total; await sleep(1)) {
      for (
        const due = Math.min(total, ((performance.now() - start) * players.length) / INTERVAL_MS);
        sent < due;
        sent++
      ) {
        const from = Math.floor(sent / players.length);
        const { ranked, records } = players[sent % players.length];
        ranked.send({ type: 'records', from, records: records.slice(from, from + 1) });
      }
    }
    return 'streamed';
  },

  /** One of each pair quits, so that every match is resimulated at once. Gives how many were told that it was abandoned. */
  async finish() {
    for (const [i, { ranked }] of players.entries())
      ranked.send(i % 2 ? { type: 'quit' } : { type: 'dispute', why: '' });
    const verdicts = await Promise.all(players.map(({ ranked }) => ranked.next('verdict')));
    for (const { signaling } of players) {
      signaling.send({ type: 'leave' });
      signaling.socket.close();
      await once(signaling.socket, 'close');
    }
    players = [];
    return verdicts.filter(({ verdict }) => verdict.outcome === 'abandoned').length / 2;
  },
};

process.on('message', async (step) => process.send(await STEPS[step]()));
process.on('disconnect', () => process.exit());
process.send('ready');
