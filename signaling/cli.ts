#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { HitconfirmError } from '../src/base/error.js';
import { HELP, readCommandLine } from './command-line.js';
import { type SignalingServer, startServer } from './server.js';

async function main(): Promise<void> {
  const command = readCommandLine(process.argv.slice(2), process.env);
  if (command.name === 'help') return console.log(HELP);
  const folder = command.name === 'demo' ? demoFolder() : undefined;
  const server = await startServer({ port: command.port, host: command.host, folder });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, server.close);
  const what = folder ? 'demo: open two tabs at' : 'signaling: listening on';
  console.log(`hitconfirm ${what} ${reachableUrls(server).join('\n  or ')}`);
}

function demoFolder(): string {
  const folder = join(dirname(fileURLToPath(import.meta.url)), 'demo');
  if (existsSync(join(folder, 'index.html'))) return folder;
  throw new HitconfirmError('demo-missing', `The demo is not in ${folder}. Build it with npm run build`);
}

/** A browser cannot open the address that means every interface, so that one is spelt out. */
function reachableUrls({ url, port }: SignalingServer): string[] {
  if (!['0.0.0.0', '[::]'].includes(new URL(url).hostname)) return [url];
  const urls = [`http://127.0.0.1:${port}`];
  for (const info of Object.values(networkInterfaces()).flat()) {
    if (info?.family === 'IPv4' && !info.internal) urls.push(`http://${info.address}:${port}`);
  }
  return urls;
}

main().catch((error: unknown): void => {
  if (!(error instanceof HitconfirmError)) throw error;
  const hint = error.code === 'port-taken' ? '. Choose another with --port N or PORT=N' : '';
  console.error(`hitconfirm: ${error.message}${hint}`);
  process.exitCode = 1;
});
