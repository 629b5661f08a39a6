import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { type SignalingServer, startServer } from '../signaling/server.js';
import { HitconfirmError } from '../src/base/error.js';
import type { Command, Settings } from './command-line.js';
import { logLevel, SERVE_FLAGS, serverOptions } from './serve-flags.js';

export const serve: Command = {
  summary: 'Run the signaling server',
  flags: SERVE_FLAGS,
  run: (settings: Settings): Promise<void> => start(settings),
};

export const demo: Command = {
  summary: 'Run the signaling server and the demo game',
  flags: SERVE_FLAGS,
  run: (settings: Settings): Promise<void> =>
    start({ relay: { source: 'demo', values: ['true'] }, ...settings }, demoFolder()),
};

async function start(settings: Settings, folder?: string): Promise<void> {
  const logger = pino({ level: logLevel(settings) ?? (folder ? 'warn' : 'info') }, process.stderr);
  const server = await startServer({ ...serverOptions(settings), logger }, folder);
  const signals = ['SIGINT', 'SIGTERM'];
  const stop = (signal: string): void => {
    // A second signal then ends the process at once.
    for (const name of signals) process.off(name, stop);
    logger.info({ signal }, 'Stopping');
    void server.close();
  };
  for (const name of signals) process.on(name, stop);
  logger.info({ url: server.url }, 'Listening');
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
  const { protocol } = new URL(url);
  const urls = [`${protocol}//127.0.0.1:${port}`];
  for (const info of Object.values(networkInterfaces()).flat()) {
    if (info?.family === 'IPv4' && !info.internal) urls.push(`${protocol}//${info.address}:${port}`);
  }
  return urls;
}
