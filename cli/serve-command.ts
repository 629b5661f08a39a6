import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { pino } from 'pino';
import { type SignalingServer, startServer } from '../signaling/server.js';
import { HitconfirmError } from '../src/base/error.js';
import { loadConfig, loadedModules, withFlags } from './config-file.js';
import { logDestination } from './log-destination.js';
import { addServeFlags, type ServeFlags, serverOptions } from './serve-flags.js';
import { stopRequest } from './stop-request.js';

const LOG_FLUSH_MS: number = 1000;

export function addServe(program: Command): void {
  addServeFlags(program.command('serve'))
    .description('Run the signaling server')
    .action((flags: ServeFlags) => start(flags, false));
  addServeFlags(program.command('demo'))
    .description('Run the signaling server and the demo game')
    .action((flags: ServeFlags) => start(flags, true));
}

async function start(flags: ServeFlags, isDemo: boolean): Promise<void> {
  const folder = flags.static ?? (isDemo ? demoFolder() : undefined);
  const logger = pino({ level: flags.logLevel ?? (isDemo ? 'warn' : 'info') }, logDestination());
  const given = { ...serverOptions(flags), logger: flags.logLevel ? logger : undefined };
  const config = flags.config === undefined ? {} : await loadConfig(flags.config);
  const privateFiles = [flags.tlsCert, flags.tlsKey, flags.config].filter((file) => file !== undefined);
  if (flags.config !== undefined) privateFiles.push(...loadedModules());
  const site =
    folder === undefined ? undefined : { folder, privateFiles, crossOriginIsolated: flags.crossOriginIsolated };
  const server = await startServer(withFlags({ logger, ...(isDemo && { relay: true }), ...config }, given), site);
  const stopping = stopRequest();
  if (folder && !existsSync(join(folder, 'index.html'))) {
    logger.warn({ folder }, 'The folder has no index.html, so its address alone shows no page');
  }
  logger.info({ url: server.url }, 'Listening');
  const served = folder ? 'signaling and your game: listening on' : 'signaling: listening on';
  console.log(`hitconfirm ${isDemo ? 'demo: open two tabs at' : served} ${reachableUrls(server).join('\n  or ')}`);
  logger.info(await stopping, 'Stopping');
  await server.close();
  // Lines that nobody reads would keep the process alive.
  setTimeout((): void => process.exit(), LOG_FLUSH_MS).unref();
}

function demoFolder(): string {
  const folder = fileURLToPath(new URL('../demo', import.meta.url));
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
