import { hashWords, mix, mixNumber } from '../bytes/hash.js';
import type { Engine } from './engine.js';
import type { Saved } from './scene.js';
import type { Space } from './space.js';

const PARTS: readonly (readonly string[])[] = [[], [], ['x', 'y'], ['x', 'y', 'z'], ['w', 'x', 'y', 'z']];

export function describeMotion(
  { sizes }: Space,
  motions: Float32Array,
  start: number,
  convert: (value: number) => number,
): object {
  let at = start;
  const next = (): number => convert(motions[at++]);
  return Object.fromEntries(
    Object.entries(sizes).map(([name, size]) => [
      name,
      size === 1 ? next() : Object.fromEntries(PARTS[size].map((part) => [part, next()])),
    ]),
  );
}

/** Rapier's bytes can differ for equal states, so this hashes what the bodies are and do. */
export function checksumOf({ stride }: Engine, { ledger, motions }: Saved): number {
  const { tables, gravity, pairs } = ledger;
  const words = new Int32Array(motions.buffer);
  let hash = mixNumber(mixNumber(mixNumber(1, gravity.x), gravity.y), gravity.z);
  for (const { id, at, settings } of tables.bodies.values()) {
    hash = mix(mix(hash, id), settings);
    for (let i = at; i < at + stride; i++) hash = mix(hash, words[i]);
  }
  for (const { id, body, connected, settings } of tables.joints.values())
    hash = mix(hash, hashWords(Int32Array.of(id, body, connected ?? -1, settings)));
  for (const { a, b, trigger } of pairs) hash = mix(mix(hash, a), trigger ? ~b : b);
  return hash;
}

export function inspectSaved({ space }: Engine, { ledger, motions }: Saved): object {
  const seen: Record<string, unknown> = {};
  for (const { id, at, type, settings } of ledger.tables.bodies.values())
    seen[`Body#${id}`] = { ...describeMotion(space, motions, at, Number), type, settings };
  for (const { id, body, connected, settings } of ledger.tables.joints.values())
    seen[`Joint#${id}`] = { body, connected, settings };
  const touching = ledger.pairs.map(({ a, b, trigger }) => `${a} ${trigger ? 'overlaps' : 'touches'} ${b}`);
  seen.physics = { gravity: { ...ledger.gravity }, touching };
  return seen;
}
