import { checkKeys, checkOption, HitconfirmError, wholeOption } from '../base/error.js';
import { hashText } from '../bytes/hash.js';
import { isRecord } from '../bytes/msgpack.js';
import { MAX_ROOM_SIZE, MAX_SPECTATORS } from '../wire/signaling.js';
import { WAIT_OPTIONS, type WaitOptions } from './cancellable.js';
import type { Connector, GameKey, ServerBackend } from './connector.js';

/** What `defineGame` returns will do. Peers meet only if all three fields are equal. */
export interface GameId {
  readonly name?: string;
  readonly version: string;
  readonly contentHash?: string;
}

export interface LobbyOptions extends WaitOptions {
  /** How to reach the others, such as `simplePeer({ url })`. */
  readonly transport: Connector;
  /** Keeps games and versions apart. Those who leave it out meet only each other. */
  readonly game?: GameId;
}

const MAX_PROPERTIES: number = 32;
const MAX_PROPERTY_BYTES: number = 2048;

/** Checks the options that every way into the lobby takes. */
export function checkLobbyOptions(what: string, options: LobbyOptions, more: readonly string[]): void {
  checkFields(what, options, ['transport', 'game', ...more, ...WAIT_OPTIONS]);
  const { transport } = options;
  checkOption('transport', transport, 'like simplePeer({ url })', !!transport?.backend);
}

/** Checks here what the server would refuse, since it hangs up on a bad field. A name means the same in every call. */
export function checkFields(what: string, fields: object, known: readonly string[]): void {
  checkOption(`The options of ${what}`, fields, 'an object', typeof fields === 'object' && !!fields);
  checkKeys(`option of ${what}`, fields, known);
  for (const [name, value] of Object.entries(fields)) {
    const is = (...names: string[]): boolean => value !== undefined && names.includes(name);
    if (is('create', 'public', 'locked', 'ready'))
      checkOption(name, value, 'true or false', typeof value === 'boolean');
    if (is('size')) wholeOption(name, value, 2, MAX_ROOM_SIZE);
    if (is('spectators')) wholeOption(name, value, 0, MAX_SPECTATORS);
    if (is('role')) checkOption(name, value, '"player" or "spectator"', value === 'player' || value === 'spectator');
    if (is('owner', 'id')) checkOption(name, value, "a member's id", isText(value, 1, 32) && /^[\w-]+$/.test(value));
    if (is('properties', 'roomProperties')) checkProperties(name, value, what.startsWith('update'));
    // Without the value, which is a secret.
    if (is('password') && !isText(value, 1, 128)) {
      throw new HitconfirmError('invalid-option', 'password must be a string of 1 to 128 characters');
    }
  }
}

export function gameKey(game: GameId | undefined, required?: boolean): GameKey {
  if (game === undefined && !required) return { game: '', gameVersion: '' };
  const { name = '', version, contentHash } = game ?? {};
  checkOption('game', game, 'a game, or its { name, version }', isText(name, 0, 128) && isText(version, 1, 100));
  // Hashed, since it may be of any length and the server takes 128 characters.
  return { game: name, gameVersion: `${version}${contentHash ? ` ${hashText(`${contentHash}`) >>> 0}` : ''}` };
}

export function serverOf({ backend }: Connector, what: string): ServerBackend {
  if (backend.kind === 'server') return backend;
  throw needsServer(what);
}

export function needsServer(what: string): HitconfirmError {
  return new HitconfirmError('unsupported', `${what} needs a hitconfirm signaling server. Use simplePeer({ url })`);
}

export function isText(value: unknown, min: number, max: number): value is string {
  return typeof value === 'string' && value.length >= min && value.length <= max;
}

function checkProperties(name: string, properties: object, mayRemove: boolean): void {
  checkOption(name, properties, 'a plain object', isRecord(properties));
  const entries = Object.entries(properties);
  for (const [key, value] of entries) {
    const plain = ['string', 'boolean'].includes(typeof value) || Number.isFinite(value);
    checkOption(`A key of ${name}`, key, 'a name of 1 to 64 characters', isText(key, 1, 64));
    checkOption(
      `${name}.${key}`,
      value,
      'a string, a finite number or a boolean',
      plain || (mayRemove && value === null),
    );
  }
  if (entries.length <= MAX_PROPERTIES && new Blob([JSON.stringify(properties)]).size <= MAX_PROPERTY_BYTES) return;
  const limit = `${MAX_PROPERTIES} keys and ${MAX_PROPERTY_BYTES} bytes as JSON`;
  throw new HitconfirmError('properties-too-large', `${name} may hold at most ${limit}`);
}
