import { checkKeys, checkOption, checkText, invalid, isWhole, show, wholeOption } from '../base/error.js';
import { decode, encode } from '../bytes/msgpack.js';
import { MAX_DELAY, MAX_NAME, MAX_PLAYERS, MAX_SETUP_BYTES, MAX_WINDOW } from '../protocol/limits.js';
import type { GameTypes } from '../rollback/game-types.js';

/** Ticks between sampling an input and using it. `'auto'` chooses from the connection, by default from 1 to 6. */
export type InputDelay = number | 'auto' | { readonly min: number; readonly max: number };

export interface LocalPlayer<Types extends GameTypes = GameTypes> {
  /** What `init` and `match.players` call this player, on every peer. Empty by default. */
  readonly name?: string;
  /** Picks such as character and colour: plain data of up to 1 kB, which `init` receives on every peer. */
  readonly data?: Types['data'];
  /** Overrides the match's `inputDelay`. */
  readonly inputDelay?: InputDelay;
}

/** What a rematch may change. Whatever is left out stays as it was. All but the first two must be equal on all peers. */
export interface RematchOptions<Types extends GameTypes = GameTypes> {
  /** The players on this machine. Default: one. */
  readonly localPlayers?: readonly LocalPlayer<Types>[];
  /** Default 2. */
  readonly inputDelay?: InputDelay;
  /** The most ticks to simulate on guesses before stalling. Default 8; 0 is lockstep. */
  readonly rollbackWindow?: number;
  /** Ticks a second, from 10 to 240, such as 59.94. Default 60. */
  readonly tickRate?: number;
  /** Ticks between state checksums. Default 30; 0 turns them off. */
  readonly checksumInterval?: number;
  /** Replaces the random seed that the peers would agree on. */
  readonly seed?: number;
  /** The game's own settings, such as the stage: plain data of up to 1 kB, which `init` receives. */
  readonly settings?: Types['settings'];
}

export interface MatchOptions<Types extends GameTypes = GameTypes> extends RematchOptions<Types> {
  /** False holds the start until `match.ready()`. Default true. */
  readonly ready?: boolean;
  /** Milliseconds of silence before `interrupted`. Default 500. */
  readonly interruptTimeout?: number;
  /** Milliseconds of silence before a peer is dropped. Default 5000; equal on all peers. */
  readonly disconnectTimeout?: number;
  /** Milliseconds to wait for the first word from a peer. Default 30000. */
  readonly connectTimeout?: number;
  /** Milliseconds for which a lost player's seat is kept. Default 0, for not at all; equal on all peers. */
  readonly rejoinTimeout?: number;
  /** The `token` of an earlier match of this peer: takes its seats back instead of starting a match. */
  readonly rejoin?: string | null;
  /** Allows `match.resync`, by which any peer can replace the state of all. Default false; equal on all peers. */
  readonly allowResync?: boolean;
  /** False neither sends nor believes hints, which tell of a key press before the tick that samples it. Default true. */
  readonly hints?: boolean;
  /** For a large state: ticks between snapshots, from 1 to 30. A rollback then resimulates further. Default 1. */
  readonly saveInterval?: number;
  /** Lets others watch through this peer. With a `delay` in milliseconds, they are kept that far behind. */
  readonly spectators?: boolean | { readonly delay: number };
}

export interface DelayRange {
  readonly min: number;
  readonly max: number;
}

export interface LocalPlayerTerms {
  readonly name: string;
  readonly data: unknown;
  readonly delay: DelayRange;
}

type Timeouts = `${'interrupt' | 'disconnect' | 'connect' | 'rejoin'}Timeout`;
type Defaulted =
  Timeouts | 'rollbackWindow' | 'tickRate' | 'checksumInterval' | 'allowResync' | 'hints' | 'saveInterval';

/** The options, checked and with defaults filled in. They never change: `amended` makes others. */
export interface Terms extends Required<Pick<MatchOptions, Defaulted>> {
  /** As given, but with copies of the game's data. */
  readonly options: MatchOptions;
  readonly localPlayers: readonly LocalPlayerTerms[];
  readonly seed: number | null;
  readonly settings: unknown;
  /** Undefined if nobody may watch. */
  readonly broadcastDelay: number | undefined;
}

export const REMATCH_OPTIONS: readonly (keyof RematchOptions)[] = [
  'localPlayers',
  'inputDelay',
  'rollbackWindow',
  'tickRate',
  'checksumInterval',
  'seed',
  'settings',
];
const OPTIONS: readonly (keyof MatchOptions)[] = [
  ...REMATCH_OPTIONS,
  'ready',
  'interruptTimeout',
  'disconnectTimeout',
  'connectTimeout',
  'rejoinTimeout',
  'rejoin',
  'allowResync',
  'hints',
  'saveInterval',
  'spectators',
];
const LONGEST_TIMEOUT: number = 3_600_000;

export function resolveOptions(options: MatchOptions): Terms {
  checkKeys('match option', options, OPTIONS);
  const { localPlayers = [{}], seed, spectators, rejoin, hints = true } = options;
  checkOption('hints', hints, 'true or false', typeof hints === 'boolean');
  checkOption('rejoin', rejoin, "an earlier match's token", rejoin == null || typeof rejoin === 'string');
  if (!Array.isArray(localPlayers) || !isWhole(localPlayers.length, 1, MAX_PLAYERS)) {
    throw invalid(`localPlayers must be a list of 1 to ${MAX_PLAYERS} players, such as [{ name: 'Ada' }]`);
  }
  const players = localPlayers.map((player) => localPlayerTerms(player, options.inputDelay ?? 2));
  const settings = asSent('settings', options.settings, MAX_SETUP_BYTES);
  const copies = localPlayers.map((player, i) => ({ ...player, data: players[i].data }));
  return {
    options: { ...options, settings, localPlayers: copies },
    localPlayers: players,
    rollbackWindow: wholeOption('rollbackWindow', options.rollbackWindow ?? 8, 0, MAX_WINDOW),
    tickRate: checkedTickRate(options.tickRate ?? 60),
    checksumInterval: wholeOption('checksumInterval', options.checksumInterval ?? 30, 0, 3600),
    seed: seed === undefined ? null : wholeOption('seed', seed, 0, 2 ** 32 - 1),
    settings,
    interruptTimeout: wholeOption('interruptTimeout', options.interruptTimeout ?? 500, 100, LONGEST_TIMEOUT),
    disconnectTimeout: wholeOption('disconnectTimeout', options.disconnectTimeout ?? 5000, 500, LONGEST_TIMEOUT),
    connectTimeout: wholeOption('connectTimeout', options.connectTimeout ?? 30_000, 100, LONGEST_TIMEOUT),
    rejoinTimeout: wholeOption('rejoinTimeout', options.rejoinTimeout ?? 0, 0, LONGEST_TIMEOUT),
    allowResync: options.allowResync === true,
    hints,
    saveInterval: wholeOption('saveInterval', options.saveInterval ?? 1, 1, 30),
    broadcastDelay: spectators
      ? wholeOption('spectators.delay', spectators === true ? 0 : spectators.delay, 0, 600_000)
      : undefined,
  };
}

export function amended({ options }: Terms, changes: MatchOptions): Terms {
  return resolveOptions({ ...options, ...changes });
}

export function delayRange(delay: InputDelay): DelayRange {
  if (delay === 'auto') return { min: 1, max: 6 };
  if (typeof delay !== 'object' || !delay) {
    const ticks = wholeOption("inputDelay, unless 'auto' or { min, max },", delay, 0, MAX_DELAY);
    return { min: ticks, max: ticks };
  }
  const min = wholeOption('inputDelay.min', delay.min, 0, MAX_DELAY);
  return { min, max: wholeOption('inputDelay.max', delay.max, min, MAX_DELAY) };
}

export function checkedSpeed(speed: number): number {
  if (typeof speed === 'number' && speed >= 0.01 && speed <= 100) return speed;
  throw invalid(`speed must be from 0.01 to 100, not ${show(speed)}`);
}

/** A copy of user data as the other peers will read it. */
export function asSent(what: string, value: unknown, maxBytes: number): unknown {
  checkPlain(what, value, 0);
  const bytes = encode(value);
  if (bytes.length > maxBytes) throw invalid(`${what} may take ${maxBytes} bytes, and takes ${bytes.length}`);
  return decode(bytes);
}

// Leaves room for the levels that a control message wraps round it.
const MAX_DATA_NESTING: number = 10;

function checkPlain(path: string, value: unknown, depth: number): void {
  if (value == null || value instanceof Uint8Array || ['string', 'number', 'boolean'].includes(typeof value)) return;
  if (![Object.prototype, Array.prototype, null].includes(Object.getPrototypeOf(value))) {
    throw invalid(`${path} must be plain data: strings, numbers, booleans, null, Uint8Arrays, arrays and objects`);
  }
  if (depth === MAX_DATA_NESTING) throw invalid(`${path} nests deeper than ${MAX_DATA_NESTING} levels`);
  for (const [key, item] of Object.entries(value)) checkPlain(`${path}.${key}`, item, depth + 1);
}

function localPlayerTerms(player: LocalPlayer, matchDelay: InputDelay): LocalPlayerTerms {
  if (typeof player !== 'object' || !player) throw invalid(`A local player must be an object, not ${show(player)}`);
  checkKeys('option of a local player', player, ['name', 'data', 'inputDelay']);
  const { name = '' } = player;
  checkText("A player's name", name, 0, MAX_NAME);
  const data = asSent("A player's data", player.data, MAX_SETUP_BYTES);
  return { name, data, delay: delayRange(player.inputDelay ?? matchDelay) };
}

function checkedTickRate(rate: number): number {
  checkOption('tickRate', rate, 'a number from 10 to 240', typeof rate === 'number' && rate >= 10 && rate <= 240);
  return rate;
}
