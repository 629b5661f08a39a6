import { spawn } from 'node:child_process';
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PeerServer } from 'peer';
import { onTestFinished } from 'vitest';
import { freePort } from '../support/ports.js';
import { findProgram } from '../support/programs.js';
import { eventually } from './recorder.js';

const HOST = '127.0.0.1';

/** The stock PeerJS server, until the test ends. `dropClients` cuts its sockets; `muteClients` kills them silently. */
export async function startPeerServer() {
  const server = await new Promise((resolve) => PeerServer({ host: HOST, port: 0 }, resolve));
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  const dropClients = () => {
    for (const socket of sockets) socket.destroy();
  };
  const muteClients = () => {
    for (const socket of sockets) socket.pause().cork();
  };
  const close = () => {
    server.close();
    dropClients();
  };
  onTestFinished(close);
  return { url: `http://${HOST}:${server.address().port}`, dropClients, muteClients, close };
}

/** coturn, until the test ends, with `iceServers` that may use it for an hour. */
export async function startTurn() {
  const [port, secret, folder] = [await freePort(), randomUUID(), mkdtempSync(join(tmpdir(), 'hitconfirm-turn-'))];
  const flags = `-n --listening-ip=${HOST} --relay-ip=${HOST} --listening-port=${port} --realm=test --relay-threads=1
    --use-auth-secret --static-auth-secret=${secret} --no-tls --no-dtls --no-cli --allow-loopback-peers
    --log-file=stdout --pidfile=pid --db=db`;
  const child = spawn(findProgram('turnserver'), flags.split(/\s+/), { cwd: folder, stdio: 'ignore' });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true });
  });
  await eventually(async () => {
    const socket = connect(port, HOST);
    await once(socket, 'connect');
    socket.destroy();
  });
  const username = `${Math.floor(Date.now() / 1000) + 3600}:test`;
  const credential = createHmac('sha1', secret).update(username).digest('base64');
  return { child, secret, iceServers: [{ urls: `turn:${HOST}:${port}`, username, credential }] };
}
