import { show } from '../base/error.js';
import type { Engine } from './engine.js';
import { type BodyRecord, type Ledger, noteTouch, pairUp, type Tables, type Touch } from './ledger.js';
import { refuse } from './numbers.js';
import type { RapierWorld, RigidBody } from './rapier.js';
import type { PairEvent } from './types.js';

export interface Saved {
  readonly bytes: Uint8Array;
  readonly ledger: Readonly<Ledger>;
  readonly motions: Float32Array;
}

/** The first body of every world is a static one, which joints to the world hold on to. */
export const GROUND: number = 0;

/** A Rapier world with its ledger: all that is stepped, saved and loaded. */
export class Scene {
  readonly engine: Engine;
  ledger: Ledger;
  /** A copy of each body's motion, so that comparing and hashing need no call into WebAssembly. */
  motions: Float32Array = new Float32Array(0);
  private current: RapierWorld | undefined;
  /** Whether a snapshot has the present tables. */
  private shared: boolean = false;
  /** The last touches to be paired up, and their pairs. Most steps change neither. */
  private paired: Pick<Ledger, 'touches' | 'pairs'> | undefined;

  constructor(engine: Engine, tickRate: number) {
    const { World, RigidBodyDesc } = engine.space.rapier;
    const tables = { bodies: new Map(), colliders: new Map(), joints: new Map() };
    this.engine = engine;
    this.ledger = { tables, gravity: engine.gravity, touches: [], pairs: [], unseen: [] };
    this.current = new World(engine.gravity);
    this.current.timestep = 1 / tickRate;
    this.current.createRigidBody(RigidBodyDesc.fixed());
  }

  get world(): RapierWorld {
    if (this.current) return this.current;
    throw refuse('This physics world has been freed');
  }

  /** The tables, for changing. */
  edit(): Tables {
    if (this.shared) {
      const { bodies, colliders, joints } = this.ledger.tables;
      this.ledger.tables = { bodies: new Map(bodies), colliders: new Map(colliders), joints: new Map(joints) };
      this.shared = false;
    }
    return this.ledger.tables;
  }

  recordOf(id: number): BodyRecord {
    const record = this.ledger.tables.bodies.get(id);
    if (record) return record;
    throw refuse(`There is no body ${show(id)}`);
  }

  bodyOf(id: number): RigidBody {
    return this.world.getRigidBody(this.recordOf(id).handle);
  }

  /** Brings a body's copy of its motion up to date. */
  refresh({ handle, at }: BodyRecord): void {
    const { space, stride } = this.engine;
    if (at + stride > this.motions.length) {
      const grown = new Float32Array(2 * (at + stride));
      grown.set(this.motions);
      this.motions = grown;
    }
    space.readMotion(this.world.getRigidBody(handle), this.motions, at);
  }

  step(): PairEvent[] {
    const { world, ledger, engine } = this;
    const { bodies, colliders } = ledger.tables;
    world.gravity = ledger.gravity;
    world.step(engine.events);
    if (ledger.unseen.length) ledger.unseen = [];
    let touches: Touch[] | undefined;
    engine.events.drainCollisionEvents((first, second, started) => {
      const one = colliders.get(first);
      const other = colliders.get(second);
      // A collider that is gone took its touches with it.
      if (!one || !other || one.body === other.body) return;
      touches ??= ledger.touches.slice();
      noteTouch(touches, one, other, started);
    });
    for (const record of bodies.values()) if (record.type !== 'static') this.refresh(record);
    ledger.touches = touches ?? ledger.touches;
    if (this.paired?.touches === ledger.touches && this.paired.pairs === ledger.pairs) return [];
    const { pairs, events } = pairUp(ledger.pairs, ledger.touches);
    ledger.pairs = pairs;
    this.paired = { touches: ledger.touches, pairs };
    return events;
  }

  save(): Saved {
    this.shared = true;
    return { bytes: this.world.takeSnapshot(), ledger: { ...this.ledger }, motions: this.motions.slice() };
  }

  load({ bytes, ledger, motions }: Saved): void {
    this.free();
    this.current = this.engine.restore(bytes);
    this.ledger = { ...ledger };
    this.motions = motions.slice();
    this.shared = true;
  }

  free(): void {
    this.current?.free();
    this.current = undefined;
  }
}
