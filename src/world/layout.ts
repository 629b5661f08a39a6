import type { Arena } from './arena.js';
import type { AnyBehaviour, BehaviourClass } from './entity.js';
import type { PlacedField } from './fields/records.js';
import type { Steps } from './script.js';

export interface ScriptSlot {
  readonly name: string;
  readonly steps: Steps<never>;
  readonly offset: number;
}

/** Where one behaviour class keeps its state: a word of flags, its fields, and a slot for each script. */
export interface Layout {
  readonly name: string;
  readonly type: BehaviourClass;
  readonly fields: ReadonlyMap<string, PlacedField>;
  readonly scripts: readonly ScriptSlot[];
  readonly words: number;
  readonly hasFloats: boolean;
  readonly defaults: Int32Array;
  /** What a constructor reads and writes, before its behaviour has an entity. */
  readonly draft: Arena;
  /** Goes into the content hash. */
  readonly signature: string;
  /** For each word of a transform's pose, where it is and where it is remembered. A subclass's own fields move both. */
  poseWords?: readonly number[];
  /** A new instance, which belongs to no entity yet. */
  construct(): AnyBehaviour;
}
