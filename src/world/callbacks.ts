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

type Phase = (typeof CALLBACKS)[number] | 'coroutines';

/** Unowned behaviours first, then those of each player; within each, in order of spawning. */
type Roll = Behaviour[][];

/** For each callback, the behaviours that define it, so that the others cost nothing. */
export class Callbacks {
  readonly rolls: Readonly<Record<Phase, Roll>>;
  private readonly rollsOf: Map<Layout, Roll[]> = new Map();
  private readonly stale: Set<Behaviour[]> = new Set();

  constructor(players: number) {
    const phases = [...CALLBACKS, 'coroutines'];
    const empty = (): Roll => Array.from({ length: players + 1 }, () => []);
    this.rolls = Object.fromEntries(phases.map((phase) => [phase, empty()])) as Record<Phase, Roll>;
  }

  add({ behaviours, owner }: LiveEntity): void {
    for (const behaviour of behaviours)
      for (const roll of this.rollsFor(behaviour)) roll[(owner ?? -1) + 1]?.push(behaviour);
  }

  /** It stays listed until `sweep`, because a list may be being walked. */
  remove({ behaviours, owner }: LiveEntity): void {
    for (const behaviour of behaviours)
      for (const roll of this.rollsFor(behaviour)) this.stale.add(roll[(owner ?? -1) + 1] ?? []);
  }

  sweep(): void {
    for (const list of this.stale) {
      let kept = 0;
      for (const behaviour of list) if (behaviour.entity.alive) list[kept++] = behaviour;
      list.length = kept;
    }
    this.stale.clear();
  }

  clear(): void {
    for (const roll of Object.values(this.rolls)) for (const list of roll) list.length = 0;
  }

  /** Calls those that are enabled. */
  each(phase: Phase, call: (behaviour: Behaviour) => void): void {
    for (const list of this.rolls[phase]) for (const behaviour of list) if (behaviour.enabled) call(behaviour);
  }

  // The two hot phases have loops of their own, so that each call site sees only its own callback.
  preUpdate(ints: Int32Array): void {
    for (const list of this.rolls.onPreSyncedUpdate) {
      for (let i = 0; i < list.length; i++) if (ints[list[i].$at] === 0) list[i].onPreSyncedUpdate?.();
    }
  }

  update(ints: Int32Array): void {
    for (const list of this.rolls.onSyncedUpdate) {
      for (let i = 0; i < list.length; i++) if (ints[list[i].$at] === 0) list[i].onSyncedUpdate?.();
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
