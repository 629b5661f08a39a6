import type { Game } from '../../rollback/game.js';
import { templatesOf } from '../define-world.js';
import type { World } from '../world.js';
import type { Recipe } from './prefab.js';
import { FORMAT_VERSION } from './prefab-file.js';
import type { Template } from './templates.js';

/** All of a world's prefabs and its scene, from code and from files alike, as the text of one prefab file. */
export function exportPrefabs<Input>(game: Game<Input, World<Input>>): string {
  const { recipes, named, scene } = templatesOf(game);
  const prefabs = [...recipes].map(([name, recipe]) => [name, toJson(recipe, named.get(name) as Template)]);
  const placed = scene.map(({ recipe, template }) => toJson(recipe, template));
  return `${JSON.stringify({ version: FORMAT_VERSION, prefabs: Object.fromEntries(prefabs), scene: placed }, null, 2)}\n`;
}

/** A JSON Schema of prefab files that knows this world's components, so that editors complete and check them. */
export function prefabSchema<Input>(game: Game<Input, World<Input>>): object {
  const strict = (properties: object): object => ({ type: 'object', properties, additionalProperties: false });
  const components = [...templatesOf(game).registry.byName].map(([name, { fields }]) => [
    name,
    strict(Object.fromEntries([...fields].map(([field, { codec }]) => [field, codec.jsonSchema]))),
  ]);
  const entry = (baseKey: string): object =>
    strict({ [baseKey]: { type: 'string' }, components: { $ref: '#/definitions/components' } });
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    ...strict({
      $schema: { type: 'string' },
      version: { const: FORMAT_VERSION },
      prefabs: { type: 'object', additionalProperties: entry('extends') },
      scene: { type: 'array', items: entry('prefab') },
    }),
    required: ['version'],
    definitions: { components: strict(Object.fromEntries(components)) },
  };
}

/** Keeps a variant a variant: only what the recipe itself sets is written. */
function toJson({ base, baseKey, components }: Recipe, { parts, memory }: Template): object {
  const own = parts.filter(({ layout }) => components.has(layout.name));
  const entries = own.map(({ layout, offset }) => {
    const given = components.get(layout.name) as Record<string, unknown>;
    const set = [...layout.fields.values()].filter(({ name }) => Object.hasOwn(given, name));
    return [
      layout.name,
      Object.fromEntries(set.map((field) => [field.name, field.codec.toJson(memory, offset + field.offset)])),
    ];
  });
  return { [baseKey]: base, components: Object.fromEntries(entries) };
}
