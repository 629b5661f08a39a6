import { show } from '../base/error.js';
import { refuse } from './numbers.js';

export const LONGEST_LAYER: number = 16;

/** The layers' names, and the matrix of which meet which. */
export class Layers {
  readonly names: readonly string[];
  /** For each layer, a bit for each that it meets. */
  readonly masks: number[];

  constructor(names: readonly string[], ignore: readonly (readonly string[])[]) {
    const isName = (name: unknown): boolean => typeof name === 'string' && name.length <= LONGEST_LAYER;
    this.names = Array.isArray(names) && names.every(isName) ? [...new Set(['default', ...[...names].sort()])] : [];
    if (!this.names.length || this.names.length > 16)
      throw refuse(`layers must be a list of up to 15 names, each of up to ${LONGEST_LAYER} characters`);
    if (!Array.isArray(ignore) || ignore.some((pair) => !Array.isArray(pair) || pair.length !== 2))
      throw refuse("ignore must be a list of pairs of layers, such as [['player', 'player']]");
    this.masks = this.names.map(() => 0xffff);
    for (const pair of ignore) {
      const [a, b] = pair.map((name: string) => this.indexOf('A layer in ignore', name));
      this.masks[a] &= ~(1 << b);
      this.masks[b] &= ~(1 << a);
    }
  }

  indexOf(where: string, name: string): number {
    const index = this.names.indexOf(name);
    if (index >= 0) return index;
    throw refuse(`${where} is ${show(name)}, but the layers are: ${this.names.join(', ')}`);
  }

  meet(layer: number, other: number): boolean {
    return ((this.masks[layer] >> other) & 1) === 1;
  }

  /** In Rapier's form: what it is in the high half, and what it meets in the low one. */
  groupsOf(layer: number): number {
    return ((0x10000 << layer) | this.masks[layer]) >>> 0;
  }
}
