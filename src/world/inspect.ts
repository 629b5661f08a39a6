import { hashWords } from '../bytes/hash.js';
import { RANDOM_WORDS } from '../math/random.js';
import { DEAD, Header, ownerIn, type Snapshot, templateIn } from './heap.js';
import { type Blueprint, entitiesStart } from './live-world.js';

/** A snapshot as plain data, with each behaviour under a name such as `Fighter#3`. */
export function inspectWorld<Input>({ templates, streams }: Blueprint<Input>, snapshot: Snapshot): object {
  const arena = snapshot.toArena();
  const { ints } = arena;
  const seen: Record<string, unknown> = {};
  for (let at = entitiesStart(streams); at < snapshot.words.length; ) {
    const { name, parts, memory } = templates.all[templateIn(ints[at + 1])];
    for (const { layout, offset } of ints[at + 1] & DEAD ? [] : parts) {
      const start = at + offset;
      const fields = [...layout.fields.values()].map((field) => [
        field.name,
        field.codec.toJson(arena, start + field.offset),
      ]);
      const scripts = layout.scripts.map((slot) => [
        `script ${slot.name}`,
        ints.slice(start + slot.offset, start + slot.offset + slot.steps.words).join(' '),
      ]);
      seen[`${layout.name}#${ints[at]}`] = {
        ...Object.fromEntries([...fields, ...scripts]),
        enabled: ints[start] === 0,
        entity: { prefab: name, owner: ownerIn(ints[at + 1]) },
      };
    }
    at += memory.ints.length;
  }
  const random = streams.map((name, i) => [
    name || 'main',
    hashWords(ints.subarray(Header.words + i * RANDOM_WORDS).subarray(0, RANDOM_WORDS)),
  ]);
  // Last, because a field tells more than a count that differs with it.
  seen.world = {
    frame: ints[Header.frame],
    spawned: ints[Header.lastId],
    gone: ints[Header.gone],
    random: Object.fromEntries(random),
  };
  return seen;
}
