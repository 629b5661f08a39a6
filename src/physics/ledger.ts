import type { Vector } from './rapier.js';
import type { Pair, PairEvent } from './types.js';

export interface BodyRecord {
  readonly id: number;
  readonly handle: number;
  /** Where its motion is among those of all bodies. */
  readonly at: number;
  readonly type: string;
  readonly colliders: readonly number[];
  /** A hash of what it was made from. */
  readonly settings: number;
  /** The words of the components that it was made from, if any, which tell when they have changed. */
  readonly source: readonly number[];
}

export interface ColliderRecord {
  readonly handle: number;
  readonly body: number;
  readonly layer: number;
  readonly trigger: boolean;
  readonly oneWay: boolean;
}

export interface JointRecord extends Pick<BodyRecord, 'id' | 'handle' | 'settings' | 'source'> {
  readonly body: number;
  readonly connected: number | null;
}

/** Two colliders that touch: `first` is of body `a`, and `second` of `b`. */
export interface Touch extends Pair {
  readonly first: number;
  readonly second: number;
}

export interface Tables {
  readonly bodies: Map<number, BodyRecord>;
  /** By handle. */
  readonly colliders: Map<number, ColliderRecord>;
  readonly joints: Map<number, JointRecord>;
}

/** What decides the future and is not in Rapier's snapshot. Its parts are replaced, not changed, so snapshots share them. */
export interface Ledger {
  tables: Tables;
  gravity: Vector;
  /** In the order of `comparePairs`. */
  touches: readonly Touch[];
  /** What the last step reported as touching. */
  pairs: readonly Pair[];
  /** Colliders added since the last step, which Rapier's queries do not find yet. */
  unseen: readonly number[];
}

export function comparePairs(p: Pair, q: Pair): number {
  return p.a - q.a || p.b - q.b || +p.trigger - +q.trigger;
}

/** Adds or removes a touch, keeping the order. */
export function noteTouch(touches: Touch[], one: ColliderRecord, other: ColliderRecord, started: boolean): void {
  const [low, high] = one.body < other.body ? [one, other] : [other, one];
  const touch = {
    a: low.body,
    b: high.body,
    trigger: low.trigger || high.trigger,
    first: low.handle,
    second: high.handle,
  };
  let at = 0;
  for (let end = touches.length; at < end; ) {
    const middle = (at + end) >> 1;
    const known = touches[middle];
    const order = comparePairs(known, touch) || known.first - touch.first || known.second - touch.second;
    if (!order) {
      if (!started) touches.splice(middle, 1);
      return;
    }
    if (order < 0) at = middle + 1;
    else end = middle;
  }
  if (started) touches.splice(at, 0, touch);
}

/** The pairs of bodies that touch now, and how they differ from those before. */
export function pairUp(before: readonly Pair[], touches: readonly Touch[]): { pairs: Pair[]; events: PairEvent[] } {
  const pairs: Pair[] = [];
  const events: PairEvent[] = [];
  let next = 0;
  for (const touch of touches) {
    if (pairs.length && !comparePairs(pairs[pairs.length - 1], touch)) continue;
    while (next < before.length && comparePairs(before[next], touch) < 0) events.push(eventOf(before[next++], 'exit'));
    if (next < before.length && !comparePairs(before[next], touch)) pairs.push(before[next++]);
    else {
      pairs.push({ a: touch.a, b: touch.b, trigger: touch.trigger });
      events.push(eventOf(touch, 'enter'));
    }
  }
  while (next < before.length) events.push(eventOf(before[next++], 'exit'));
  return { pairs, events };
}

function eventOf({ a, b, trigger }: Pair, phase: PairEvent['phase']): PairEvent {
  return { phase, a, b, trigger };
}
