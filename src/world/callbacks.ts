import type { Behaviour } from './behaviour.js';
import type { Layout } from './layout.js';
import type { LiveEntity } from './live-entity.js';

const CALLBACKS = [
  '$remember',
  'onPreSyncedUpdate',
  'onSyncedUpdate',
  'onGamePaused',
  'onGameUnpaused',
  'onGameEnded',
  'onPlayerDisconnection',
  'onSyncedStartLocalPlayer',
  'onSyncedInput',
] as const;

type CallbackName = (typeof CALLBACKS)[number] | 'coroutines';

/** Unowned behaviours first, then those of each player; within each, in order of spawning. */
type Roll = Behaviour[][];

/** For each callback, the behaviours that define it, so that the others cost nothing. */
export class Callbacks {
  readonly rolls: Readonly<Record<CallbackName, Roll>>;
  private readonly rollsOf: Map<Layout, Roll[]> = new Map();

  constructor(players: number) {
    const phases = [...CALLBACKS, 'coroutines'];
    const empty = (): Roll => Array.from({ length: players + 1 }, () => []);
    this.rolls = Object.fromEntries(phases.map((phase) => [phase, empty()])) as Record<CallbackName, Roll>;
  }

  add({ behaviours, owner }: LiveEntity): void {
    for (const behaviour of behaviours)
      for (const roll of this.rollsFor(behaviour)) roll[(owner ?? -1) + 1]?.push(behaviour);
  }

  /** Not while a list is being walked. */
  remove(gone: readonly LiveEntity[]): void {
    const leaving = new Map<Behaviour[], Behaviour[]>();
    for (const { behaviours, owner } of gone) {
      for (const behaviour of behaviours) {
        for (const roll of this.rollsFor(behaviour)) {
          const list = roll[(owner ?? -1) + 1] ?? [];
          const known = leaving.get(list);
          if (known) known.push(behaviour);
          else leaving.set(list, [behaviour]);
        }
      }
    }
    for (const [list, behaviours] of leaving) removeFrom(list, behaviours);
  }

  clear(): void {
    for (const roll of Object.values(this.rolls)) for (const list of roll) list.length = 0;
  }

  /** Calls those that are enabled. */
  each(phase: CallbackName, call: (behaviour: Behaviour) => void): void {
    for (const list of this.rolls[phase]) for (const behaviour of list) if (behaviour.enabled) call(behaviour);
  }

  // The two hot phases have loops of their own, so that each call site sees only its own callback.
  preUpdate(): void {
    for (const list of this.rolls.onPreSyncedUpdate) {
      for (let i = 0; i < list.length; i++) if (list[i].$ints[0] === 0) list[i].onPreSyncedUpdate?.();
    }
  }

  update(): void {
    for (const list of this.rolls.onSyncedUpdate) {
      for (let i = 0; i < list.length; i++) if (list[i].$ints[0] === 0) list[i].onSyncedUpdate?.();
    }
  }

  private rollsFor(behaviour: Behaviour): Roll[] {
    const { $layout } = behaviour;
    let rolls = this.rollsOf.get($layout);
    if (!rolls) {
      rolls = CALLBACKS.filter((name) => behaviour[name]).map((name) => this.rolls[name]);
      if ($layout.scripts.length) rolls.push(this.rolls.coroutines);
      this.rollsOf.set($layout, rolls);
    }
    return rolls;
  }
}

/** A search compares pointers only, and for a few items beats a pass that looks at every one. */
export function removeFrom<Item>(list: Item[], items: readonly Item[]): void {
  if (items.length <= 16) {
    for (const item of items) {
      const at = list.indexOf(item);
      if (at >= 0) list.splice(at, 1);
    }
    return;
  }
  const leaving = new Set(items);
  let kept = 0;
  for (const item of list) if (!leaving.has(item)) list[kept++] = item;
  list.length = kept;
}
