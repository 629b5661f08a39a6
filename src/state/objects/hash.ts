import { hashText, mix, mixNumber } from '../../bytes/hash.js';
import { hashTypedArray } from '../../rollback/plain/hash.js';
import { HOLE, type TypedArray } from '../../rollback/plain/tape.js';
import { isGeometry } from './classify.js';
import { type ObjectSnapshot, Skipped } from './snapshot.js';
import { nextPass, type Rest, Tracked } from './tracked.js';

/** What is skipped differs among peers, and may be missing on some. So it counts as undefined, and that as absent. */
function isAbsent(cell: unknown): boolean {
  return cell === undefined || cell === HOLE || cell instanceof Skipped;
}

const [ABSENT, NULL, TRUE, FALSE] = /* @__PURE__ */ ['', 'null', 'true', 'false'].map(hashText);

/** Covers the values, the classes, the order of keys, and which objects are shared. Replays depend on it. */
export class GraphHasher {
  /** By cell. One snapshot mostly has the same text in the same cell as the last. */
  readonly #texts: unknown[] = [];
  readonly #textHashes: number[] = [];
  #pass: number = 0;

  hash({ nodes, cells, buffers }: ObjectSnapshot): number {
    this.#pass = nextPass();
    let count = 0;
    for (let i = 0; i < nodes.length; i++) {
      if (nodes[i].rest && i > 1) continue;
      nodes[i].pass = this.#pass;
      nodes[i].number = count++;
    }
    while (this.#texts.length < cells.length) this.#textHashes[this.#texts.push(undefined) - 1] = 0;
    let hash = 0;
    let at = 0;
    let buffer = 0;
    for (const node of nodes) {
      const content = node.kind === 'bytes' ? buffers[buffer++] : undefined;
      if (node.pass === this.#pass) hash = this.#node(hash, node, cells, at, content);
      else {
        // It may differ from its rest only in what is skipped, and other peers then leave it out.
        const rest = node.rest as Rest;
        const own = this.#node(0, node, cells, at, content);
        if (own !== this.#node(0, node, rest.cells, 0, rest.buffer)) hash = mix(mix(hash, node.nameHash), own);
      }
      at += 1 + (cells[at] as number);
      at += 1 + 2 * (cells[at] as number);
    }
    return hash;
  }

  #node(before: number, node: Tracked, cells: readonly unknown[], start: number, content?: TypedArray): number {
    const { kind } = node;
    let hash = mix(before, content ? hashTypedArray(content) : node.typeHash);
    if (kind === 'object' && node.keys !== 'own' && isGeometry(node)) return hash;
    let at = start + 1;
    for (const end = at + (cells[start] as number); at < end; at += kind === 'map' ? 2 : 1) {
      if (kind !== 'array' && isAbsent(cells[at])) continue;
      hash = this.#cell(hash, cells[at], at);
      if (kind === 'map') hash = this.#cell(hash, cells[at + 1], at + 1);
    }
    hash = mix(hash, 5);
    for (const end = at + 1 + 2 * (cells[at++] as number); at < end; at += 2) {
      const value = cells[at + 1];
      if (typeof value === 'number') hash = mixNumber(mix(this.#cell(hash, cells[at], at), 1), value);
      else if (!isAbsent(value)) hash = this.#cell(this.#cell(hash, cells[at], at), value, at + 1);
    }
    return hash;
  }

  #cell(hash: number, cell: unknown, at: number): number {
    if (typeof cell === 'string') {
      if (this.#texts[at] !== cell) {
        this.#texts[at] = cell;
        this.#textHashes[at] = hashText(cell);
      }
      return mix(mix(hash, 2), this.#textHashes[at]);
    }
    if (typeof cell === 'number') return mixNumber(mix(hash, 1), cell);
    if (cell instanceof Tracked) {
      const elsewhere = cell.name === undefined ? -2 - cell.origin : cell.nameHash;
      return mix(mix(hash, 3), cell.pass === this.#pass ? cell.number : elsewhere);
    }
    if (typeof cell === 'boolean') return mix(mix(hash, 4), cell ? TRUE : FALSE);
    return mix(mix(hash, 4), cell === null ? NULL : isAbsent(cell) ? ABSENT : hashText(`${cell}`));
  }
}
