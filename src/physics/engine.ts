import type { Layers } from './layers.js';
import type { EventQueue, RapierWorld, SerializationPipeline, Vector } from './rapier.js';
import type { Space } from './space.js';

/** What all worlds of one `loadPhysics` call share. */
export class Engine {
  readonly space: Space;
  readonly layers: Layers;
  readonly gravity: Vector;
  /** How many numbers a body's motion takes. */
  readonly stride: number;
  /** Empty between steps. */
  readonly events: EventQueue;
  private readonly pipeline: SerializationPipeline;

  constructor(space: Space, layers: Layers, gravity: Vector) {
    this.space = space;
    this.layers = layers;
    this.gravity = gravity;
    this.stride = Object.values(space.sizes).reduce((sum, size) => sum + size);
    this.events = new space.rapier.EventQueue(true);
    this.pipeline = new space.rapier.SerializationPipeline();
  }

  /** Rapier's own `restoreSnapshot` leaves 2 kB a call to finalizers, which do not run during a rollback. */
  restore(bytes: Uint8Array): RapierWorld {
    const raw = this.pipeline.raw.deserializeAll(bytes);
    if (!raw) throw new Error('Rapier cannot read it');
    const world = this.space.rapier.World.fromRaw(raw);
    raw.free();
    return world;
  }
}
