import { HitconfirmError, isObject, isWhole, show } from '../../base/error.js';
import { unknownName } from '../suggest.js';
import { parseJson } from './json-text.js';
import { MAX_NAME_LENGTH, type Recipe } from './prefab.js';

export const FORMAT_VERSION: number = 1;
const MOST_ENTRIES: number = 10_000;

/** A prefab file that has been read. Its components are checked when a world is defined with it. */
export interface PrefabFile {
  /** What errors call the file. */
  readonly fileName: string;
}

interface Recipes {
  readonly prefabs: readonly (readonly [string, Recipe])[];
  readonly scene: readonly Recipe[];
}

const contents: WeakMap<object, Recipes> = /* @__PURE__ */ new WeakMap();

export function recipesIn(source: object): Recipes | undefined {
  if (!contents.has(source) && Object.hasOwn(source ?? {}, 'version')) return contents.get(readPrefabs(source));
  return contents.get(source);
}

/** Reads a prefab file from its text, its bytes, or the object that a bundler made of it. Errors name `fileName`. */
export function readPrefabs(
  source: string | Uint8Array | ArrayBuffer | object,
  fileName: string = 'prefab file',
): PrefabFile {
  const complain = (problem: string): never => {
    throw new HitconfirmError('invalid-prefab', `${fileName}: ${problem}`);
  };
  const objectAt = (path: string, value: unknown, keys?: readonly string[]): Record<string, unknown> => {
    if (!isObject(value)) complain(`${path} must be an object, not ${show(value)}`);
    const stray = keys && Object.keys(value as object).find((key) => !keys.includes(key));
    if (keys && stray !== undefined) complain(`${path}: ${unknownName('key', stray, keys)}`);
    return value as Record<string, unknown>;
  };
  const recipeAt = (path: string, value: unknown, baseKey: string): Recipe => {
    const { [baseKey]: base, components = {} } = objectAt(path, value, [baseKey, 'components']);
    if (base !== undefined && typeof base !== 'string')
      complain(`${path}.${baseKey} must be a prefab's name, not ${show(base)}`);
    const entries = Object.entries(objectAt(`${path}.components`, components));
    return {
      where: `${fileName}: ${path}`,
      base: base as string | undefined,
      baseKey,
      components: new Map(entries.map(([name, values]) => [name, objectAt(`${path}.components${step(name)}`, values)])),
      json: true,
    };
  };

  const bytes = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
  const json =
    typeof bytes === 'string' || ArrayBuffer.isView(bytes) ? parseJson(bytes as string | Uint8Array, complain) : bytes;
  const { version } = objectAt('the file', json);
  if (isWhole(version, FORMAT_VERSION + 1, Number.POSITIVE_INFINITY)) {
    complain(`it has format version ${version}, and this hitconfirm reads up to ${FORMAT_VERSION}. Update hitconfirm`);
  }
  if (version !== FORMAT_VERSION) complain(`it needs "version": ${FORMAT_VERSION}, not ${show(version)}`);
  const { prefabs = {}, scene = [] } = objectAt('the file', json, ['$schema', 'version', 'prefabs', 'scene']);
  if (!Array.isArray(scene)) return complain(`scene must be a list, not ${show(scene)}`);
  const named = Object.entries(objectAt('prefabs', prefabs));
  if (named.length + scene.length > MOST_ENTRIES) complain(`it holds more than ${MOST_ENTRIES} prefabs and placements`);
  const long = named.find(([name]) => !isWhole(name.length, 1, MAX_NAME_LENGTH));
  if (long) complain(`a prefab's name must have 1 to ${MAX_NAME_LENGTH} characters, unlike ${show(long[0])}`);

  const file = Object.freeze({ fileName });
  contents.set(file, {
    prefabs: named.map(([name, value]) => [name, recipeAt(`prefabs${step(name)}`, value, 'extends')]),
    scene: scene.map((value, i) => recipeAt(`scene[${i}]`, value, 'prefab')),
  });
  return file;
}

function step(key: string): string {
  return /^[\w-]{1,60}$/.test(key) ? `.${key}` : `[${show(key)}]`;
}
