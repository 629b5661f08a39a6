import { HitconfirmError } from '../base/error.js';
import { Arena, even } from './arena.js';
import { Behaviour } from './behaviour.js';
import type { AnyBehaviour, BehaviourClass } from './entity.js';
import { quickAccessors } from './fields/accessors.js';
import { Misfit, type Place } from './fields/codec.js';
import { arrange, type PlacedField, vector2 } from './fields/records.js';
import { fixed, float } from './fields/scalars.js';
import { type Declaration, declarationOf, examine } from './fields/synced.js';
import { invalid } from './invalid.js';
import type { Layout, ScriptSlot } from './layout.js';
import { Steps } from './script.js';

/** Checks a behaviour class, and gives each of its fields and scripts a place. */
export function buildLayout(name: string, type: BehaviourClass): Layout {
  if (!(type?.prototype instanceof Behaviour))
    throw invalid(`The behaviour ${name} must be a class that extends Behaviour`);
  const declared = declaredFields(name, type);
  const sample = examine(() => new type(), declared) as unknown as Record<string, unknown>;
  const { members, end } = arrange(
    [...declared].map(([field, { codec }]) => [field, codec] as const),
    1,
  );
  let used = end;
  const scripts = staticScripts(type).map(([script, steps]) => {
    used += steps.words;
    return { name: script, steps, offset: used - steps.words };
  });
  const words = even(used);
  // A subclass whose tracked fields read and write the arena. The game's own class is left as it is.
  const View = class extends (type as unknown as typeof Behaviour)<never> {};
  const defaults = new Arena(words);
  for (const member of members) {
    const where = `${name}.${member.name}`;
    if (member.name in new Behaviour() || member.name.startsWith('$'))
      throw invalid(`${where}: Behaviour uses that name itself`);
    if (Object.hasOwn(sample, member.name)) {
      throw invalid(`${where} is tracked, but a plain class field hides it. Remove that, or mark it \`declare\``);
    }
    const initial = sample[member.name] ?? declared.get(member.name)?.initial;
    if (initial != null) named(where, () => member.codec.write(defaults, member.offset, initial));
    Object.defineProperty(View.prototype, member.name, accessorsOf(where, member));
  }
  const layout: Layout = {
    name,
    type,
    fields: new Map(members.map((member) => [member.name, member])),
    scripts,
    words,
    hasFloats: members.some(({ codec }) => codec === fixed || codec === float || codec === vector2),
    defaults: defaults.ints,
    draft: new Arena(words),
    signature: signatureOf(name, members, scripts),
    construct(): AnyBehaviour {
      layout.draft.load(layout.defaults);
      const view = new View();
      view.$views = undefined;
      return view;
    },
  };
  Object.defineProperty(View, 'name', { value: name });
  Object.defineProperty(View.prototype, '$layout', { value: layout });
  return layout;
}

function signatureOf(behaviour: string, fields: readonly PlacedField[], scripts: readonly ScriptSlot[]): string {
  const ofFields = fields.map(({ name, codec }) => `${name}:${codec.signature}`);
  const ofScripts = scripts.map(({ name, steps }) => `${name}:${steps.steps.map(({ op }) => op)}`);
  return `${behaviour}(${ofFields};${ofScripts})`;
}

/** Gives a `Misfit` the name of its field. */
export function named(where: string, action: () => void, code?: string): void {
  try {
    action();
  } catch (error) {
    throw withName(where, error, code);
  }
}

function withName(where: string, error: unknown, code: string = 'invalid-value'): unknown {
  return error instanceof Misfit ? new HitconfirmError(code, `${where}${error.path} ${error.message}`) : error;
}

/** From the base class down. */
export function ancestry(type: object): (typeof Behaviour)[] {
  return type === Behaviour ? [] : [...ancestry(Object.getPrototypeOf(type)), type as typeof Behaviour];
}

function declaredFields(name: string, type: BehaviourClass): Map<string, Declaration> {
  const entries = ancestry(type).flatMap((level) => Object.entries(level.fields ?? {}));
  return new Map(entries.map(([field, fieldType]) => [field, declarationOf(fieldType, `${name}.fields.${field}`)]));
}

/** A script that a subclass hides still gets a slot, since the base class may start it. */
function staticScripts(type: BehaviourClass): [string, Steps<never>][] {
  return ancestry(type).flatMap((level) => Object.entries(level).filter(([, value]) => value instanceof Steps));
}

function checkedWrite({ $arena, $at }: Behaviour, where: string, { codec, offset }: PlacedField, value: unknown): void {
  if (!$arena.writable) $arena.checkWritable(`${where} was written`);
  try {
    codec.write($arena, $at + offset, value);
  } catch (error) {
    throw withName(where, error);
  }
}

function accessorsOf(where: string, member: PlacedField): PropertyDescriptor & ThisType<Behaviour> {
  const { name, codec, offset } = member;
  const quick = quickAccessors(codec, offset, (self, value) => checkedWrite(self, where, member, value));
  if (quick) return quick;
  return {
    get(): unknown {
      if (!codec.view) return codec.read(this.$arena, this.$at + offset);
      this.$views ??= {};
      this.$views[name] ??= codec.view(placeOf(this, where, offset));
      return this.$views[name];
    },
    set(value: unknown): void {
      checkedWrite(this, where, member, value);
    },
  };
}

function placeOf(self: Behaviour, where: string, offset: number): Place {
  return {
    arena: self.$arena,
    get at(): number {
      return self.$at + offset;
    },
    change(write: () => void): void {
      if (!self.$arena.writable) self.$arena.checkWritable(`${where} was changed`);
      named(where, write);
    },
  };
}
