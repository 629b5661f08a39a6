import { on, once } from 'node:events';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { startServer } from '../../signaling/server.js';
import { encode } from '../../src/bytes/msgpack.js';
import { readServerMessage } from '../../src/wire/signaling.js';

export const data = Uint8Array.of(7);

export async function serve(options, folder) {
  const logged = [];
  const log = (level) => (fields, message) => logged.push({ level, message, ...fields });
  const logger = { info: log('info'), warn: log('warn'), error: log('error') };
  const server = await startServer({ port: 0, logger, ...options }, folder && { folder });
  onTestFinished(server.close);
  return Object.assign(server, { logged });
}

/** Connects and says hello. `next` passes over other messages until one of the type comes, or an error. */
export async function connect(server, { hello, ...options } = {}) {
  const socket = new WebSocket(server.url, options);
  const inbox = on(socket, 'message');
  const closed = new Promise((resolve) => socket.on('close', resolve));
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  const send = (message) => socket.send(encode(message));
  async function next(...types) {
    for (;;) {
      const message = readServerMessage((await inbox.next()).value[0]);
      if ([...types, 'error'].includes(message.type)) return message;
    }
  }
  function ask(message) {
    send({ ref: 1, ...message });
    return next('welcome', 'queued', 'rooms', 'done', 'refused', 'pong');
  }
  send({ type: 'hello', version: 1, game: 'brawl', gameVersion: '1', ...hello });
  return { socket, closed, send, next, ask };
}

/** A client together with the fields of the answer to its first request. */
export async function asking(server, message, options) {
  const client = await connect(server, options);
  return { ...client, ...(await client.ask(message)) };
}

export const enter = (server, fields, options) =>
  asking(server, { type: 'enter', mode: 'either', code: 'dojo', ...fields }, options);
export const resume = (server, { room, token }, fields) =>
  asking(server, { type: 'resume', code: room.code, token, ...fields });
export const queue = (server, seeker, fields) => asking(server, { type: 'queue', seeker, ...fields });
