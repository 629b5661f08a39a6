import type { Attachment } from '../../world/extension.js';
import type { PlacedField } from '../../world/fields/records.js';
import type { LiveEntity } from '../../world/live-entity.js';
import type { Population } from '../../world/population.js';
import { push, removeBody, setBody, setMotion } from '../bodies.js';
import { moveCharacter } from '../character.js';
import type { Engine } from '../engine.js';
import { removeJoint, setJoint } from '../joints.js';
import type { BodyRecord } from '../ledger.js';
import { refuse, toFixed } from '../numbers.js';
import { PhysicsWorld } from '../physics-world.js';
import { type Saved, Scene } from '../scene.js';
import type { BodySpec, Dimension, JointSpec, Motion } from '../types.js';
import { type Binding, bind, type JointBinding, type SettingNames, settingsIn } from './binding.js';
import { Dispatcher } from './dispatch.js';
import type { Collider, Joint } from './shared.js';
import { type PhysicsView, viewOf } from './view.js';

/** Makes the scene follow the components before each step, and the components follow it after. */
export class Bridge implements Attachment<Saved> {
  readonly view: PhysicsView<Dimension>;
  private readonly scene: Scene;
  private readonly population: Population;
  private readonly names: SettingNames;
  private readonly dispatcher: Dispatcher;
  /** The rest are caches, which follow from the entities alone. */
  private readonly bound: WeakMap<LiveEntity, Binding | null> = new WeakMap();
  private bindings: Binding[] = [];
  private census: object | undefined;

  constructor(engine: Engine, names: SettingNames, population: Population) {
    this.scene = new Scene(engine, population.world.tickRate);
    this.population = population;
    this.names = names;
    const physics = new PhysicsWorld(this.scene, (id) => population.entity(id) !== undefined);
    this.view = viewOf(physics, population);
    this.dispatcher = new Dispatcher(population, physics);
  }

  save(): Saved {
    return this.scene.save();
  }

  load(saved: Saved): void {
    this.scene.load(saved);
    this.census = undefined;
  }

  step(): void {
    const { scene } = this;
    if (this.census !== this.population.census) this.followEntities();
    const { bindings } = this;
    for (const binding of bindings) this.sendBody(binding);
    for (const binding of bindings) {
      for (const joint of binding.joints) this.sendJoint(binding.entity, joint);
      if (binding.character) this.sendMove(binding);
    }
    const events = scene.step();
    for (const binding of bindings) this.receive(binding);
    this.dispatcher.dispatch(events, scene.ledger.pairs);
  }

  private followEntities(): void {
    const { scene, population, bound } = this;
    this.census = population.census;
    this.bindings = [];
    for (const entity of population.entities) {
      if (!bound.has(entity)) bound.set(entity, bind(scene.engine.space, this.names, entity));
      const binding = bound.get(entity);
      if (binding) this.bindings.push(binding);
    }
    for (const id of scene.ledger.tables.bodies.keys()) if (!population.entity(id)) removeBody(scene, id);
    this.dispatcher.follow(this.bindings);
  }

  private sendBody(binding: Binding): void {
    const { scene } = this;
    const { entity, body, settings, motion, pushes } = binding;
    const { floats } = this.population.arena;
    const start = entity.at >> 1;
    const record = scene.ledger.tables.bodies.get(entity.id);
    if (!record || !this.matches(entity, settings, record.source)) this.build(binding, record);
    else {
      let i = 0;
      while (i < motion.length && floats[start + motion[i]] === toFixed(scene.motions[record.at + i])) i++;
      if (i < motion.length) setMotion(scene, entity.id, this.writtenMotion(binding, record));
    }
    for (let i = 0; i < pushes.length; i++) {
      if (!body || floats[start + pushes[i]] === 0) continue;
      push(scene, entity.id, body);
      for (const at of pushes) floats[start + at] = 0;
    }
  }

  private build(binding: Binding, record: BodyRecord | undefined): void {
    const { entity, body, character } = binding;
    const colliders = binding.colliders
      .filter(({ enabled }) => enabled)
      .map((collider) => ({
        shape: (collider.constructor as typeof Collider).shape,
        ...settingsIn(this.names, collider),
      }));
    const spec = {
      ...(body?.enabled ? settingsIn(this.names, body) : { type: 'static' }),
      ...(character?.enabled && { type: 'character' }),
      ...this.writtenMotion(binding, record),
      colliders,
    };
    const origin = { name: `${entity.prefab}#${entity.id}`, source: this.copy(entity, binding.settings) };
    setBody(this.scene, entity.id, spec as BodySpec<Dimension>, origin);
  }

  /** Only the parts that the game wrote, so that the others keep Rapier's precision. */
  private writtenMotion(
    { entity, transform, body, motion }: Binding,
    record: BodyRecord | undefined,
  ): Partial<Motion<Dimension>> {
    const { motions, engine } = this.scene;
    const { floats } = this.population.arena;
    const written: Record<string, unknown> = {};
    let i = 0;
    for (const [part, size] of Object.entries(engine.space.sizes)) {
      const holder = part === 'position' || part === 'rotation' ? transform : body;
      for (const end = i + size; holder && i < end; i++) {
        if (!record || floats[(entity.at >> 1) + motion[i]] !== toFixed(motions[record.at + i]))
          written[part] ??= holder[part as never];
      }
    }
    return written;
  }

  private sendJoint(entity: LiveEntity, { id, joint, words }: JointBinding): void {
    const { scene } = this;
    const { bodies, joints } = scene.ledger.tables;
    // The field reads as null for a destroyed entity too, which must not pin this one to the world.
    const connected = joint.$ints[(joint.$layout.fields.get('connected') as PlacedField).offset] || null;
    const record = joints.get(id);
    if (!joint.enabled || (connected && !joint.connected)) removeJoint(scene, id);
    else if (!record || !this.matches(entity, words, record.source)) {
      const name = `${entity.prefab}#${entity.id}.${joint.$layout.name}`;
      if (connected && !bodies.has(connected)) throw refuse(`${name} is connected to an entity that has no body`);
      const spec = {
        ...settingsIn(this.names, joint),
        joint: (joint.constructor as typeof Joint).joint,
        body: entity.id,
        connected,
      };
      setJoint(scene, id, spec as JointSpec<Dimension>, { name, source: this.copy(entity, words) });
    }
  }

  private sendMove({ entity, character, delta }: Binding): void {
    if (character?.enabled)
      character.grounded = moveCharacter(this.scene, entity.id, character.delta, character).grounded;
    for (const at of delta) this.population.arena.floats[(entity.at >> 1) + at] = 0;
  }

  private receive({ entity, motion }: Binding): void {
    const { motions } = this.scene;
    const { floats } = this.population.arena;
    const { at } = this.scene.recordOf(entity.id);
    const start = entity.at >> 1;
    for (let i = 0; i < motion.length; i++) floats[start + motion[i]] = toFixed(motions[at + i]);
  }

  private matches({ at }: LiveEntity, words: readonly number[], source: readonly number[]): boolean {
    const { ints } = this.population.arena;
    for (let i = 0; i < words.length; i++) if (ints[at + words[i]] !== source[i]) return false;
    return true;
  }

  private copy({ at }: LiveEntity, words: readonly number[]): number[] {
    return words.map((word) => this.population.arena.ints[at + word]);
  }
}
