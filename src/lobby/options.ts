import * as v from 'valibot';
import { checkKeys, checkOption, HitconfirmError, invalid, isText } from '../base/error.js';
import { hashText } from '../bytes/hash.js';
import { isRecord } from '../bytes/msgpack.js';
import {
  clientSchemas,
  MAX_BLOCKED,
  MAX_PAGE_SIZE,
  MAX_PROPERTIES,
  MAX_PROPERTY_BYTES,
  MAX_ROOM_SIZE,
  MAX_SPECTATORS,
  MAX_WIDER_REGIONS,
} from '../wire/signaling.js';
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

/** The options that go to the server as they are, each with the wire's schema and that schema in words. */
function optionRules(): Record<string, [v.GenericSchema, string]> {
  const { enter, list, queue } = clientSchemas();
  const flag: [v.GenericSchema, string] = [enter.entries.public, 'true or false'];
  const id: [v.GenericSchema, string] = [queue.entries.seeker, "a member's id"];
  const label: [v.GenericSchema, string] = [queue.entries.mode, 'a string of up to 64 characters'];
  return {
    create: flag,
    public: flag,
    locked: flag,
    ready: flag,
    owner: id,
    id,
    mode: label,
    region: label,
    widenTo: [queue.entries.widenTo, `a list of up to ${MAX_WIDER_REGIONS} regions`],
    block: [queue.entries.block, `a list of up to ${MAX_BLOCKED} users`],
    rating: [queue.entries.rating, 'a finite number'],
    size: [enter.entries.size, `a whole number from 2 to ${MAX_ROOM_SIZE}`],
    spectators: [enter.entries.spectators, `a whole number from 0 to ${MAX_SPECTATORS}`],
    role: [enter.entries.role, '"player" or "spectator"'],
    password: [enter.entries.password, 'a string of 1 to 128 characters'],
    after: [list.entries.after, 'the `next` of an earlier page'],
    limit: [list.entries.limit, `a whole number from 1 to ${MAX_PAGE_SIZE}`],
  };
}

const RULES: Record<string, [v.GenericSchema, string]> = /* @__PURE__ */ optionRules();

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
    if (value === undefined || (value === null && name === 'after')) continue;
    if (/^(roomP|p)roperties$/.test(name)) checkProperties(name, value, what.startsWith('update'));
    const [schema, rule] = RULES[name] ?? [];
    const holds = !schema || (value !== null && v.is(schema, value));
    // Without the value, which is a secret.
    if (!holds && name === 'password') throw invalid(`password must be ${rule}`);
    checkOption(name, value, rule, holds);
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

function checkProperties(name: string, properties: object, mayRemove: boolean): void {
  checkOption(name, properties, 'a plain object', isRecord(properties));
  const entries = Object.entries(properties);
  for (const [key, value] of entries) {
    const fits =
      ['string', 'boolean'].includes(typeof value) || Number.isFinite(value) || (mayRemove && value === null);
    checkOption(`A key of ${name}`, key, 'a name of 1 to 64 characters', isText(key, 1, 64));
    checkOption(`${name}.${key}`, value, 'a string, a finite number or a boolean', fits);
  }
  if (entries.length <= MAX_PROPERTIES && new Blob([JSON.stringify(properties)]).size <= MAX_PROPERTY_BYTES) return;
  const limit = `${MAX_PROPERTIES} keys and ${MAX_PROPERTY_BYTES} bytes as JSON`;
  throw new HitconfirmError('properties-too-large', `${name} may hold at most ${limit}`);
}
