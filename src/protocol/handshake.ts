import { HitconfirmError, show } from '../base/error.js';
import { isRecord } from '../bytes/msgpack.js';
import { type EntryOf, PROTOCOL_VERSION } from './control.js';

type Hello = EntryOf<'hello'>;

const MOST_SHOWN: number = 5;

/** What tells one game from another, by the names that an error gives it. */
export function identityOfGame({ game, content, input }: Pick<Hello, 'game' | 'content' | 'input'>): object {
  return { 'game version': game, 'content hash': content, input };
}

export function helloDifferences(ours: Hello, theirs: Hello): string[] {
  const comparable = ({ peers, disconnectTimeout, ...game }: Hello): object => ({
    ...identityOfGame(game),
    peers: peers.join(', '),
    disconnectTimeout,
  });
  return differences(comparable(ours), comparable(theirs));
}

/** Names each place where two pieces of plain data differ. The order of keys does not count. */
export function differences(ours: unknown, theirs: unknown, path: string = ''): string[] {
  if (sameKind(ours, theirs)) {
    const [here, there] = [new Map(Object.entries(ours as object)), new Map(Object.entries(theirs as object))];
    return [...new Set([...here.keys(), ...there.keys()])].flatMap((key) => {
      const step = /^[\w ]{1,40}$/.test(key) ? key : show(key);
      return differences(here.get(key), there.get(key), path ? `${path}.${step}` : step);
    });
  }
  const shown = (value: unknown): string => (value == null ? 'not set' : show(value));
  return Object.is(ours ?? null, theirs ?? null) ? [] : [`${path} is ${shown(ours)} here and ${shown(theirs)} there`];
}

export function versionDifference(theirs: number): string {
  return `protocol version is ${PROTOCOL_VERSION} here and ${theirs} there, so update hitconfirm`;
}

export function mismatchWith(peer: string, found: readonly string[]): HitconfirmError {
  const more = found.length > MOST_SHOWN ? `; and ${found.length - MOST_SHOWN} more` : '';
  const what = found.slice(0, MOST_SHOWN).join('; ');
  return new HitconfirmError('mismatch', `Cannot play with peer ${show(peer)}: ${what}${more}`);
}

function sameKind(a: unknown, b: unknown): boolean {
  return [isRecord, Array.isArray, ArrayBuffer.isView].some((isKind) => isKind(a) && isKind(b));
}
