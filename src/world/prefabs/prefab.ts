import { checkKeys, isText, show } from '../../base/error.js';
import type { BehaviourClass, Component } from '../entity.js';
import { invalid } from '../invalid.js';

export const MAX_NAME_LENGTH: number = 100;

/** A recipe for an entity. */
export interface Prefab {
  /** What `spawn` and prefab files call it. Up to 100 characters. */
  readonly name: string;
  /** Makes it a variant: it has that prefab's components and values, and then its own. */
  readonly extends?: Prefab | string;
  /** Its behaviours, as classes or with values: `[Transform2D, Fighter.with({ health: 90 })]`. */
  readonly components: readonly (BehaviourClass | Component)[];
}

/** Checks the form of a prefab, and returns it. */
export function definePrefab(prefab: Prefab): Prefab {
  const { name, components } = prefab ?? {};
  if (!isText(name, 1, MAX_NAME_LENGTH)) {
    throw invalid(`A prefab's name must be a string of 1 to ${MAX_NAME_LENGTH} characters, not ${show(name)}`);
  }
  checkKeys('part of a prefab', prefab, ['name', 'extends', 'components']);
  if (!Array.isArray(components)) throw invalid(`The prefab ${show(name)} needs a list of components`);
  return prefab;
}

export function componentOf(given: BehaviourClass | Component): Component {
  return typeof given === 'function' ? { behaviour: given, values: {} } : given;
}

/** A prefab or a placed one, from code or from a file, with everything named. */
export interface Recipe {
  /** For errors: the file and the path in it. */
  readonly where: string;
  readonly base: string | undefined;
  /** The key under which `base` was given. */
  readonly baseKey: string;
  readonly components: ReadonlyMap<string, object>;
  /** Whether the values are in their file form. */
  readonly json: boolean;
}
