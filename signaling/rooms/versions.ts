import { checkOption } from '../../src/base/error.js';
import { Refusal } from '../../src/wire/refusal.js';
import { digest } from '../net/secrets.js';

const GAME_PART: number = 8;

/** Stands for a game and its version. It begins alike for all versions of a game. */
export function scopeOf(game: string, gameVersion: string): string {
  return digest(game).slice(0, GAME_PART) + digest(game, gameVersion).slice(GAME_PART);
}

/** What the keys of all rooms of one game and one code have in common, whatever their version. */
export function withoutVersion(roomKey: string): string {
  return roomKey.slice(0, GAME_PART) + roomKey.split(':')[1];
}

/** Each entry is a version, or `name@version` for one game alone. */
export function readRetired(versions: readonly string[] = []): (game: string, gameVersion: string) => boolean {
  const isList = Array.isArray(versions) && versions.every((version): boolean => typeof version === 'string');
  checkOption('retiredVersions', versions, "a list of versions, such as ['1.0']", isList);
  return (game, gameVersion): boolean =>
    // A page appends a number made from the game's `contentHash`.
    [gameVersion, gameVersion.replace(/ \d+$/, '')].some(
      (version): boolean => versions.includes(version) || versions.includes(`${game}@${version}`),
    );
}

export function retired(): Refusal {
  return new Refusal('game-version', 'This version of the game has been retired. Reload the page to update it');
}
