import { HitconfirmError, show } from '../../base/error.js';
import { hashText, hashWords, mix } from '../../bytes/hash.js';
import { Arena } from '../arena.js';
import { named } from '../build-layout.js';
import type { BehaviourClass, Component } from '../entity.js';
import { invalid } from '../invalid.js';
import type { Layout } from '../layout.js';
import { unknownName } from '../suggest.js';
import type { Spawnable } from '../world.js';
import { componentOf, definePrefab, type Prefab, type Recipe } from './prefab.js';
import { type PrefabFile, recipesIn } from './prefab-file.js';
import type { Registry } from './registry.js';

/** An entity begins with its id, and a word that holds its template and owner. */
export const ENTITY_HEADER: number = 2;
const LONGEST_CHAIN: number = 64;

/** A prefab, ready to be copied into the arena. */
export interface Template {
  readonly name: string;
  readonly parts: readonly { readonly layout: Layout; readonly offset: number }[];
  readonly memory: Arena;
}

/** One entity of the scene. */
export type Placement = Spawnable | { readonly prefab: Spawnable; readonly with?: readonly Component[] };

/** Checks and compiles all of a world's prefabs. Neither their order nor that of any keys changes the outcome. */
export class Templates {
  readonly registry: Registry;
  readonly recipes: Map<string, Recipe> = new Map();
  readonly named: Map<string, Template> = new Map();
  readonly scene: readonly { readonly recipe: Recipe; readonly template: Template }[];
  /** A template's index here is stored in its entities. */
  readonly all: readonly Template[];
  private readonly indexes: ReadonlyMap<Template, number>;
  private readonly single: ReadonlyMap<Layout, Template>;
  private readonly added: Set<Prefab> = new Set();

  constructor(registry: Registry, prefabs: readonly (Prefab | PrefabFile)[], scene: readonly Placement[]) {
    this.registry = registry;
    const placed: Recipe[] = [];
    for (const source of prefabs) {
      const file = recipesIn(source);
      for (const [name, recipe] of file?.prefabs ?? []) this.addRecipe(name, recipe);
      for (const recipe of file?.scene ?? []) placed.push(recipe);
      if (!file) this.addPrefab(definePrefab(source as Prefab));
    }
    for (const [i, placement] of scene.entries()) placed.push(this.placementRecipe(placement, `scene[${i}]`));
    const names = [...this.recipes.keys()].sort();
    for (const name of names) this.checkAncestry(name);
    const byName = names.map((name) => this.compileNamed(name));
    this.scene = placed.map((recipe) => ({ recipe, template: this.compile(recipe.base, recipe) }));
    this.single = new Map([...registry.byName.values()].map((layout) => [layout, blank(layout.name, [layout])]));
    this.all = [...byName, ...this.scene.map(({ template }) => template), ...this.single.values()];
    this.indexes = new Map(this.all.map((template, index) => [template, index]));
  }

  get hash(): number {
    const layouts = [...this.registry.byName.values()].map((layout) => layout.signature);
    return this.all.reduce(mixTemplate, mix(hashText(layouts.join()), this.scene.length));
  }

  /** Checks something that is spawned later, such as the mode, and hashes it with its values. */
  hashOf(what: Spawnable, where: string): number {
    const recipe = this.placementRecipe(what, where);
    return mixTemplate(0, this.compile(recipe.base, recipe));
  }

  indexOf(template: Template): number {
    return this.indexes.get(template) as number;
  }

  resolve(what: Spawnable): Template {
    const name = typeof what === 'string' ? what : isPrefab(what) ? what.name : undefined;
    if (name === undefined)
      return this.single.get(this.registry.layoutOf(componentOf(what as Component)?.behaviour)) as Template;
    const template = this.named.get(name);
    if (template) return template;
    throw invalid(`Cannot spawn: ${unknownName('prefab', name, this.named.keys())}`);
  }

  private addRecipe(name: string, recipe: Recipe): void {
    const twin = this.recipes.get(name);
    if (twin) throw wrong(`${recipe.where}: the prefab ${show(name)} is defined already, at ${twin.where}`);
    this.recipes.set(name, recipe);
  }

  private addPrefab(prefab: Prefab): string {
    // A loop, so that a chain of any length gets as far as the error about its depth.
    const fresh: Prefab[] = [];
    for (let next: Prefab['extends'] = prefab; typeof next === 'object' && !this.added.has(next); next = next.extends) {
      fresh.push(definePrefab(next));
      this.added.add(next);
    }
    for (const { name, extends: base, components } of fresh.reverse())
      this.addRecipe(name, this.codeRecipe(`prefab ${show(name)}`, base, 'extends', components));
    return prefab.name;
  }

  private placementRecipe(placement: Placement, where: string): Recipe {
    const placed =
      typeof placement === 'object' && placement && 'prefab' in placement ? placement : { prefab: placement };
    const { prefab, with: values = [] } = placed as Extract<Placement, { prefab: unknown }>;
    if (typeof prefab === 'string' || isPrefab(prefab)) return this.codeRecipe(where, prefab, 'prefab', values);
    return this.codeRecipe(where, undefined, 'prefab', [prefab, ...values]);
  }

  private codeRecipe(
    where: string,
    base: Prefab | string | undefined,
    baseKey: string,
    given: readonly (BehaviourClass | Component)[],
  ): Recipe {
    const components = new Map<string, object>();
    for (const component of given.map(componentOf)) {
      const { name } = this.registry.layoutOf(component?.behaviour ?? component);
      components.set(name, { ...components.get(name), ...component.values });
    }
    return { where, base: typeof base === 'object' ? this.addPrefab(base) : base, baseKey, components, json: false };
  }

  private checkAncestry(name: string): void {
    const chain = new Set([name]);
    const own = this.recipes.get(name) as Recipe;
    for (let recipe: Recipe | undefined = own; recipe?.base !== undefined; recipe = this.recipes.get(recipe.base)) {
      const { where, base, baseKey } = recipe;
      if (chain.has(base)) {
        const cycle = [...chain, base].map(show).join(' → ');
        throw wrong(`${where}.${baseKey}: prefabs extend each other in a cycle: ${cycle}`);
      }
      if (chain.size > LONGEST_CHAIN)
        throw wrong(`${own.where}.${own.baseKey}: variants nest deeper than ${LONGEST_CHAIN} levels`);
      chain.add(base);
    }
  }

  private compileNamed(name: string): Template {
    const template = this.named.get(name) ?? this.compile(name, this.recipes.get(name) as Recipe);
    this.named.set(name, template);
    return template;
  }

  private compile(name: string | undefined, recipe: Recipe): Template {
    const { where, components } = recipe;
    const { byName } = this.registry;
    const inherited = this.baseOf(recipe);
    for (const key of components.keys()) {
      if (!byName.has(key)) throw wrong(`${where}.components: ${unknownName('component', key, byName.keys())}`);
    }
    const layouts = [...byName.values()].filter((layout) => components.has(layout.name) || partOf(inherited, layout));
    const template = blank(name ?? layouts[0]?.name ?? '', layouts);
    for (const { layout, offset } of template.parts) {
      const from = partOf(inherited, layout)?.offset;
      if (inherited && from)
        template.memory.ints.set(inherited.memory.ints.subarray(from, from + layout.words), offset);
      const path = `${where}.components.${layout.name}`;
      for (const [field, value] of Object.entries(components.get(layout.name) ?? {})) {
        const member = layout.fields.get(field);
        if (!member) throw wrong(`${path}: ${unknownName('field', field, layout.fields.keys())}`);
        const { codec } = member;
        const write = (): void =>
          codec.write(template.memory, offset + member.offset, recipe.json ? codec.fromJson(value) : value);
        if (value !== undefined) named(`${path}.${field}`, write, 'invalid-prefab');
      }
    }
    return template;
  }

  private baseOf({ where, base, baseKey }: Recipe): Template | undefined {
    if (base === undefined) return undefined;
    const path = `${where}.${baseKey}`;
    if (!this.recipes.has(base)) throw wrong(`${path}: ${unknownName('prefab', base, this.recipes.keys())}`);
    return this.compileNamed(base);
  }
}

export function isPrefab(what: unknown): what is Prefab {
  return typeof what === 'object' && what !== null && 'components' in what;
}

export function partOf(template: Template | undefined, layout: Layout): Template['parts'][number] | undefined {
  return template?.parts.find((part) => part.layout === layout);
}

function mixTemplate(hash: number, { name, parts, memory }: Template): number {
  return mix(mix(hash, hashText(`${name}:${parts.map(({ layout }) => layout.name)}`)), hashWords(memory.ints));
}

function blank(name: string, layouts: readonly Layout[]): Template {
  const memory = new Arena(layouts.reduce((words, layout) => words + layout.words, ENTITY_HEADER));
  let end = ENTITY_HEADER;
  const parts = layouts.map((layout) => {
    memory.ints.set(layout.defaults, end);
    end += layout.words;
    return { layout, offset: end - layout.words };
  });
  return { name, parts, memory };
}

function wrong(problem: string): HitconfirmError {
  return new HitconfirmError('invalid-prefab', problem);
}
