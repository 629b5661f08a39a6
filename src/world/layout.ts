import { HitconfirmError } from '../base/error.js';
import { Arena, even } from './arena.js';
import { Behaviour, type BehaviourClass } from './behaviour.js';
import { quickAccessors } from './fields/accessors.js';
import { Misfit, type Place } from './fields/codec.js';
import { arrange, type Member } from './fields/records.js';
import { fixed, float } from './fields/scalars.js';
import { type Declaration, declarationOf, examine } from './fields/synced.js';
import { invalid } from './invalid.js';
import { Steps } from './script.js';

export interface ScriptSlot {
  readonly name: string;
  readonly steps: Steps<never>;
  readonly offset: number;
}

/** Where one behaviour class keeps its state: a word of flags, its fields, and a slot for each script. */
export class Layout {
  readonly name: string;
  readonly type: BehaviourClass;
  readonly fields: ReadonlyMap<string, Member>;
  readonly scripts: readonly ScriptSlot[];
  readonly words: number;
  readonly hasFloats: boolean;
  readonly defaults: Int32Array;
  /** What a constructor reads and writes, before its behaviour has an entity. */
  readonly draft: Arena;
  /** A subclass whose tracked fields read and write the arena. The game's own class is left as it is. */
  private readonly View: new () => Behaviour;

  constructor(name: string, type: BehaviourClass) {
    if (!(type?.prototype instanceof Behaviour))
      throw invalid(`The behaviour ${name} must be a class that extends Behaviour`);
    const declared = declaredFields(name, type);
    const sample = examine(() => new type(), declared) as unknown as Record<string, unknown>;
    const { members, end } = arrange(
      [...declared].map(([field, { codec }]) => [field, codec] as const),
      1,
    );
    let words = end;
    this.name = name;
    this.type = type;
    this.fields = new Map(members.map((member) => [member.name, member]));
    this.scripts = [...staticScripts(type)].map(([script, steps]) => {
      words += steps.words;
      return { name: script, steps, offset: words - steps.words };
    });
    this.words = even(words);
    this.hasFloats = members.some(({ codec }) => codec === fixed || codec === float);
    this.View = class extends (type as unknown as typeof Behaviour)<never> {} as unknown as new () => Behaviour;
    Object.defineProperty(this.View, 'name', { value: name });
    Object.defineProperty(this.View.prototype, '$layout', { value: this });
    const defaults = new Arena(this.words);
    for (const member of members) {
      const where = `${name}.${member.name}`;
      if (member.name in new Behaviour() || member.name.startsWith('$'))
        throw invalid(`${where}: Behaviour uses that name itself`);
      if (Object.hasOwn(sample, member.name)) {
        throw invalid(`${where} is tracked, but a plain class field hides it. Remove that, or mark it \`declare\``);
      }
      const initial = sample[member.name] ?? declared.get(member.name)?.initial;
      if (initial != null) named(where, () => member.codec.write(defaults, member.offset, initial));
      Object.defineProperty(this.View.prototype, member.name, accessorsOf(where, member));
    }
    this.defaults = defaults.ints;
    this.draft = new Arena(this.words);
  }

  construct(): Behaviour {
    this.draft.ints.set(this.defaults);
    const view = new this.View();
    view.$views = undefined;
    return view;
  }

  get signature(): string {
    const fields = [...this.fields.values()].map(({ name, codec }) => `${name}:${codec.signature}`);
    const scripts = this.scripts.map(({ name, steps }) => `${name}:${steps.steps.map(({ op }) => op)}`);
    return `${this.name}(${fields};${scripts})`;
  }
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

function checkedWrite({ $arena, $at }: Behaviour, where: string, { codec, offset }: Member, value: unknown): void {
  if (!$arena.writable) $arena.checkWritable(`${where} was written`);
  try {
    codec.write($arena, $at + offset, value);
  } catch (error) {
    throw withName(where, error);
  }
}

function accessorsOf(where: string, member: Member): PropertyDescriptor & ThisType<Behaviour> {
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
