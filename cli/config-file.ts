import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { reasonOf } from '../signaling/net/telemetry.js';
import type { SignalingServerOptions } from '../signaling/server.js';
import { HitconfirmError, show } from '../src/base/error.js';

/** The server options that a module exports, by name or as one default object. The server checks them. */
export async function loadConfig(path: string): Promise<SignalingServerOptions> {
  const invalid = (problem: string, cause?: unknown): HitconfirmError =>
    new HitconfirmError('invalid-option', `The config file ${path} ${problem}`, { cause });
  if (!existsSync(path)) throw invalid('does not exist');
  const { default: whole = {}, ...named } = await import(pathToFileURL(path).href).catch((cause: unknown): never => {
    throw invalid(`cannot be loaded: ${reasonOf(cause)}`, cause);
  });
  if (typeof whole !== 'object' || whole === null || Array.isArray(whole)) {
    throw invalid(`must export an object of server options by default, not ${show(whole)}`);
  }
  // Later versions of Node give a CommonJS module's default export this name too.
  delete named['module.exports'];
  const options: SignalingServerOptions = { ...whole, ...named };
  if (Object.keys(options).length === 0) throw invalid('exports no server option, such as authenticate or ranked');
  const { ranked } = options;
  if (typeof ranked?.game !== 'string' || ranked.game === '' || ranked.game.startsWith('file:')) return options;
  return { ...options, ranked: { ...ranked, game: resolve(dirname(path), ranked.game) } };
}

/** A flag comes before the file. Limits are taken one by one. */
export function withFlags(config: SignalingServerOptions, flags: SignalingServerOptions): SignalingServerOptions {
  const given = Object.entries(flags).filter(([, value]): boolean => value !== undefined);
  return { ...config, ...Object.fromEntries(given), limits: { ...config.limits, ...flags.limits } };
}
