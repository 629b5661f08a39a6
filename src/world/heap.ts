import { HitconfirmError } from '../base/error.js';
import { hashWords } from '../bytes/hash.js';
import { Arena } from './arena.js';
import type { Templates } from './prefabs/templates.js';

/**
 * The arena begins with these words, then the random generators, then the entities in order of spawning. Only the
 * part in use is ever copied, so cost follows the live entities and not the capacity.
 */
export const Header = { used: 0, lastId: 1, frame: 2, gone: 3, waste: 4, away: 5, words: 6 } as const;

const OWNER_BITS: number = 4;
export const DEAD: number = 1 << OWNER_BITS;
const TEMPLATE_SHIFT: number = OWNER_BITS + 1;

/** The second word of an entity. */
export function tagOf(template: number, owner: number | null): number {
  return (template << TEMPLATE_SHIFT) | ((owner ?? -1) + 1);
}

export function templateIn(tag: number): number {
  return tag >>> TEMPLATE_SHIFT;
}

export function ownerIn(tag: number): number | null {
  const slot = tag & (DEAD - 1);
  return slot ? slot - 1 : null;
}

/** A copy of the part of the arena that is in use. */
export class Snapshot {
  words: Int32Array = new Int32Array(0);
  /** Names the set of entities, in the world that saved it only. Loading an equal one need not look at them. */
  census: object | undefined;
  /** What the world's extension saved. */
  extra: unknown;

  copyFrom(live: Int32Array): void {
    if (this.words.length !== live.length) {
      const { buffer } = this.words;
      const fits = buffer.byteLength >= live.byteLength && buffer.byteLength <= 4 * live.byteLength;
      this.words = new Int32Array(
        fits ? buffer : new ArrayBuffer(live.byteLength + ((live.length >> 2) << 2)),
        0,
        live.length,
      );
    }
    this.words.set(live);
  }

  get checksum(): number {
    return hashWords(this.words);
  }

  /** For reading fields out of it. */
  toArena(): Arena {
    const arena = new Arena(this.words.length);
    arena.ints.set(this.words);
    return arena;
  }
}

/** Checks the structure of untrusted bytes. A field of any content is safe to read. */
export function readSnapshot(bytes: Uint8Array, templates: Templates, start: number, capacity: number): Snapshot {
  const damaged = (why: string): HitconfirmError =>
    new HitconfirmError('malformed', `The saved world cannot be read: ${why}`);
  if (bytes.length % 8 || bytes.length < 4 * start || bytes.length > 4 * capacity) throw damaged('its size is wrong');
  const words = new Int32Array(new Uint8Array(bytes).buffer);
  if (words[Header.used] !== words.length) throw damaged('it is cut short');
  let at = start;
  for (let lastId = 0; at < words.length; ) {
    const template = templates.all[templateIn(words[at + 1])];
    const inOrder = words[at] > lastId && words[at] <= words[Header.lastId];
    if (!template || !inOrder || (ownerIn(words[at + 1]) ?? 0) >= 8) throw damaged('it is damaged, or of another game');
    lastId = words[at];
    at += template.memory.ints.length;
  }
  if (at !== words.length) throw damaged('its last entity is cut short');
  return Object.assign(new Snapshot(), { words });
}
