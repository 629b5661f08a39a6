import { HitconfirmError } from '../base/error.js';
import type { BehaviourClass, Component } from './entity.js';
import type { Population } from './population.js';

/** What `defineWorld` takes as `physics`. */
export interface WorldPhysics {
  /** Names the engine's version, and hashes the options. */
  readonly contentHash: string;
  /** @internal */
  readonly extension: Extension;
}

/** A system that ends each frame, and has state outside the arena. What it saves is plain memory, never changed later. */
export interface Extension<Saved = unknown> {
  readonly behaviours: Readonly<Record<string, BehaviourClass>>;
  /** Throws if the values that a prefab gives one of its components cannot work. */
  checkComponent(component: Component, where: string): void;
  attach(population: Population): Attachment<Saved>;
  checksum(saved: Saved): number;
  inspect(saved: Saved): object;
  serialize(saved: Saved): Uint8Array;
  /** The bytes are untrusted. */
  deserialize(bytes: Uint8Array): Saved;
}

/** An extension's part of one world. */
export interface Attachment<Saved = unknown> {
  step(): void;
  save(): Saved;
  load(saved: Saved): void;
}

export function joinBytes(first: Uint8Array, second: Uint8Array): Uint8Array {
  const bytes = new Uint8Array(4 + first.length + second.length);
  new DataView(bytes.buffer).setUint32(0, first.length, true);
  bytes.set(first, 4);
  bytes.set(second, 4 + first.length);
  return bytes;
}

export function splitBytes(bytes: Uint8Array): [Uint8Array, Uint8Array] {
  const end = 4 + (bytes.length < 4 ? 0 : new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true));
  if (end > bytes.length) throw new HitconfirmError('malformed', 'The saved world cannot be read: it is cut short');
  return [bytes.subarray(4, end), bytes.subarray(end)];
}
