import { existsSync } from 'node:fs';
import { Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { dirname, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { reasonOf } from '../signaling/net/telemetry.js';
import type { SignalingServerOptions } from '../signaling/server.js';
import { invalid, isObject, show } from '../src/base/error.js';

/** The server options that a module exports, by name or as one default object. The server checks them. */
export async function loadConfig(path: string): Promise<SignalingServerOptions> {
  const wrong = (problem: string, cause?: unknown): Error => invalid(`The config file ${path} ${problem}`, { cause });
  if (!existsSync(path)) throw wrong('does not exist');
  const { default: whole = {}, ...named } = await import(pathToFileURL(path).href).catch((cause: unknown): never => {
    throw wrong(`cannot be loaded: ${reasonOf(cause)}`, cause);
  });
  if (!isObject(whole)) throw wrong(`must export an object of server options by default, not ${show(whole)}`);
  // Later versions of Node give a CommonJS module's default export this name too.
  delete named['module.exports'];
  const options: SignalingServerOptions = { ...whole, ...named };
  if (Object.keys(options).length === 0) throw wrong('exports no server option, such as authenticate or ranked');
  const { ranked } = options;
  if (typeof ranked?.game !== 'string' || ranked.game === '' || ranked.game.startsWith('file:')) return options;
  return { ...options, ranked: { ...ranked, game: resolve(dirname(path), ranked.game) } };
}

/** The files of the user's modules that have been loaded, which are those that the config file imports. */
export function loadedModules(): string[] {
  // This holds CommonJS and JSON. Only the inspector lists ES modules, which it does as it is enabled.
  const files = Object.keys(createRequire(import.meta.url).cache);
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url } }): void => {
    if (url.startsWith('file:')) files.push(fileURLToPath(url));
  });
  session.post('Debugger.enable');
  session.disconnect();
  // A page with no bundler may import the same packages.
  const ours = fileURLToPath(new URL('..', import.meta.url));
  return files.filter(
    (file) => existsSync(file) && !file.startsWith(ours) && !file.split(sep).includes('node_modules'),
  );
}

/** A flag comes before the file. Limits and Redis's TLS options are taken one by one. */
export function withFlags(config: SignalingServerOptions, flags: SignalingServerOptions): SignalingServerOptions {
  const given = Object.entries(flags).filter(([, value]): boolean => value !== undefined);
  const redisTls = flags.redisTls ? { ...config.redisTls, ...flags.redisTls } : config.redisTls;
  return { ...config, ...Object.fromEntries(given), redisTls, limits: { ...config.limits, ...flags.limits } };
}
