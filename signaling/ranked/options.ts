import { pathToFileURL } from 'node:url';
import { checkFunction, checkKeys, checkOption, isObject, wholeOption } from '../../src/base/error.js';
import { resolveOptions } from '../../src/context/options.js';
import type { RankedReport } from './report.js';

export interface RankedOptions {
  /**
   * A module that exports the game, as `game` or by default: its `file:` URL, or its path from the working directory. With
   * a list of them, each version of the game is judged by its own.
   */
  game: string | URL | readonly (string | URL)[];
  /** Gets each match's report. If it throws or takes too long, it is called again with the same `id`. */
  onResult(report: RankedReport): unknown;
  /** The `settings` of every match, or a function that chooses them for two users. */
  settings?: ((users: readonly string[]) => unknown) | object | string | number | boolean | null;
  /** Each player's allowance: for how many milliseconds in all it may keep the match waiting. 20,000 by default. */
  rejoinTimeout?: number;
  /** As for a match. 60 by default. */
  tickRate?: number;
  /** Replaces some of the default limits. */
  limits?: Partial<RankedLimits>;
}

export interface RankedLimits {
  /** Matches that one process referees at a time. 1,000 by default. */
  matches: number;
  /** The time for the second player to come, or about `graceMs` if it has left the room. 30,000 by default. */
  joinMs: number;
  /** The time for both to pick, as at a character select. 120,000 by default. */
  startMs: number;
  /** The time to come back after an outage of the server. Two who go within it have both gone. 3,000 by default. */
  graceMs: number;
  /** For how long, in all, one player may pause or be unready. Play then goes on by itself. 120,000 by default. */
  stallMs: number;
  /** The longest match, without its pauses. 30 minutes by default. */
  matchMs: number;
  /** For how long, in all, one player may load the game or catch up after a reload. 60,000 by default. */
  loadMs: number;
  /** For how long a server that is stopping lets its matches go on. 5 minutes by default. */
  stopMs: number;
  /** Matches that one process resimulates at a time. 2 by default. */
  workers: number;
  /** The time to resimulate one match. 60,000 by default. */
  judgeMs: number;
  /** The memory to resimulate one match. 512 by default. */
  judgeMegabytes: number;
  /** The time for one call of `onResult` or `settings`. 10,000 by default. */
  hookMs: number;
  /** For how long a report is tried again before it is logged and given up. An hour by default. */
  retryMs: number;
  /** With Redis, how long after a process has died another reports its matches. 10,000 by default. */
  leaseMs: number;
}

/** The options, checked and with defaults filled in. */
export interface RankedConfig extends Required<Pick<RankedOptions, 'onResult' | 'tickRate' | 'rejoinTimeout'>> {
  readonly games: readonly URL[];
  readonly limits: RankedLimits;
  /** Rejects if the user's function does, or gives what no match would take. */
  settingsFor(users: readonly string[]): Promise<unknown>;
}

const OPTIONS: (keyof RankedOptions)[] = ['game', 'onResult', 'settings', 'rejoinTimeout', 'tickRate', 'limits'];
const MOST: number = 2 ** 31 - 1;
const LIMITS: Record<keyof RankedLimits, [usual: number, least: number, most?: number]> = {
  matches: [1000, 1],
  joinMs: [30_000, 1],
  startMs: [120_000, 1],
  graceMs: [3000, 1],
  stallMs: [120_000, 1],
  matchMs: [30 * 60_000, 1],
  loadMs: [60_000, 0],
  stopMs: [5 * 60_000, 0],
  workers: [2, 1, 256],
  judgeMs: [60_000, 1],
  judgeMegabytes: [512, 1],
  hookMs: [10_000, 1],
  retryMs: [60 * 60_000, 1],
  leaseMs: [10_000, 1000],
};

export function readRankedOptions(options: RankedOptions): RankedConfig {
  checkOption('ranked', options, 'an object, such as { game, onResult }', isObject(options));
  checkKeys('option of ranked', options, OPTIONS);
  const { settings } = options;
  const games = [options.game].flat().map(gameUrl);
  checkOption('ranked.game', options.game, 'at least one module', games.length > 0);
  checkFunction('ranked.onResult', options.onResult);
  if (typeof settings !== 'function') resolveOptions({ settings });
  return {
    games,
    onResult: (report: RankedReport): unknown => options.onResult(report),
    tickRate: resolveOptions({ tickRate: options.tickRate }).tickRate,
    rejoinTimeout: wholeOption('ranked.rejoinTimeout', options.rejoinTimeout ?? 20_000, 500, 3_600_000),
    limits: readLimits(options.limits),
    async settingsFor(users: readonly string[]): Promise<unknown> {
      const chosen = typeof settings === 'function' ? await settings([...users]) : settings;
      return resolveOptions({ settings: chosen }).settings;
    },
  };
}

function gameUrl(game: string | URL): URL {
  const name = game instanceof URL ? game.href : game;
  const isFile = typeof name === 'string' && name !== '' && !/^(?!file:)\w+:\/\//.test(name);
  checkOption('ranked.game', name, 'the path or file: URL of a module that exports the game', isFile);
  return name.startsWith('file:') && URL.canParse(name) ? new URL(name) : pathToFileURL(name);
}

function readLimits(given: Partial<RankedLimits> = {}): RankedLimits {
  checkOption('ranked.limits', given, 'an object', isObject(given));
  checkKeys('limit of ranked', given, Object.keys(LIMITS));
  const limits = {} as RankedLimits;
  for (const name of Object.keys(LIMITS) as (keyof RankedLimits)[]) {
    const [usual, least, most = MOST] = LIMITS[name];
    limits[name] = wholeOption(`ranked.limits.${name}`, given[name] ?? usual, least, most);
  }
  return limits;
}
