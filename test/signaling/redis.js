import { spawn } from 'node:child_process';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { freePort } from '../support/ports.js';
import { findProgram } from '../support/programs.js';

/** Resolves once the program prints a line that matches. */
export async function launch(file, args, ready) {
  const child = spawn(file, args, { cwd: tmpdir(), stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(() => child.kill('SIGKILL'));
  for await (const line of createInterface(child.stdout)) if (ready.test(line)) return { child, line };
  throw new Error(`${file} ended before it was ready`);
}

export async function startRedis(knownPort, more = []) {
  const port = knownPort ?? (await freePort());
  const args = ['--port', `${port}`, '--bind', '127.0.0.1', '--save', '', ...more];
  const { child } = await launch(findProgram('redis'), args, /Ready to accept/);
  return { child, port, url: `redis://127.0.0.1:${port}` };
}
