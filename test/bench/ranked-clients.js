// The players of many ranked matches, in a process of their own. Each message names the next thing for all to do.
import { on, once } from 'node:events';
import { register } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { unpack } from 'msgpackr';
import { WebSocket } from 'ws';

register('../../scripts/source-hooks.js', import.meta.url);
const { fight, game, TICKS_A_BATCH } = await import('./ranked-judging.js');
const { encode } = await import('../../src/bytes/msgpack.js');
const { gameKey } = await import('../../src/lobby/options.js');

const [port, matches, seconds] = process.argv.slice(2).map(Number);
const GAME = gameKey(game);
const INTERVAL_MS = (1000 * TICKS_A_BATCH) / 60;
const batches = fight().batches.slice(0, (1000 * seconds) / INTERVAL_MS);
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
  return { socket, next, send: (message) => socket.send(encode(message)) };
}

async function logIn(match) {
  const user = `user-${searches++}`;
  const signaling = await open('');
  signaling.send({ type: 'hello', version: 1, ...GAME, auth: user });
  signaling.send({ type: 'queue', seeker: user, mode: `${match}` });
  const { room, token } = await signaling.next('welcome');
  const ranked = await open('?hitconfirm-ranked=1');
  ranked.send({ type: 'login', ...GAME, code: room.code, token });
  const { player } = await ranked.next('terms');
  return { signaling, ranked, player, verdict: ranked.next('verdict') };
}

const STEPS = {
  async meet() {
    const pairs = await Promise.all(Array.from({ length: matches }, (_, i) => Promise.all([logIn(i), logIn(i)])));
    players = pairs.flat();
    return 'met';
  },

  /** In real time, and each at its own moments. */
  async stream() {
    for (const { ranked } of players) ranked.send({ type: 'pick', name: '' });
    await sleep(500);
    const total = players.length * batches.length;
    const start = performance.now();
    for (let sent = 0; sent < total; await sleep(1)) {
      for (
        const due = Math.min(total, ((performance.now() - start) * players.length) / INTERVAL_MS);
        sent < due;
        sent++
      ) {
        const { ranked, player } = players[sent % players.length];
        ranked.send(batches[Math.floor(sent / players.length)][player]);
      }
    }
    return 'streamed';
  },

  /** One of each pair quits, so that every match is resimulated at once. Gives how many were told that it was abandoned. */
  async finish() {
    for (const { ranked, player } of players) {
      // The checksums were those of another seed, for which the server would try each match on a new worker.
      ranked.send({ ...batches.at(-1)[player], check: undefined });
    }
    await sleep(500);
    for (const { ranked, player } of players) if (player) ranked.send({ type: 'quit' });
    const verdicts = await Promise.all(players.map(({ verdict }) => verdict));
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
