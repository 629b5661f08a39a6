// The player's own bindings: kept in localStorage, and changed so that no control does two things.
import type { PressedControl } from 'hitconfirm';
import { ACTIONS, type Action, controls, DEFAULT_LAYOUTS, type Layout, type Layouts } from '../fighter/index.js';

/** Whose layout it is. */
export type Owner = keyof Layouts;

export interface Slot {
  readonly owner: Owner;
  readonly action: Action;
}

const STORAGE_KEY: string = 'hitconfirm-demo-controls';
const OWNERS: readonly Owner[] = ['alone', 'first', 'second'];

export const layouts: Layouts = load();

/** Returns the action that had the control before, if any. Left with none, it gets what `slot` had. */
export function rebind(slot: Slot, { device, control }: PressedControl): Slot | undefined {
  const bindingsOf = (owner: Owner): Record<Action, string[]> => layouts[owner][device];
  // Two players share the keyboard, but each has a gamepad.
  const sharers: Owner[] = device === 'keyboard' && slot.owner !== 'alone' ? ['first', 'second'] : [slot.owner];
  const rival = sharers
    .flatMap((owner) => ACTIONS.map((action) => ({ owner, action })))
    .filter(({ owner, action }) => owner !== slot.owner || action !== slot.action)
    .find(({ owner, action }) => bindingsOf(owner)[action].includes(control));
  if (rival) {
    const others = bindingsOf(rival.owner)[rival.action].filter((other) => other !== control);
    bindingsOf(rival.owner)[rival.action] = others.length ? others : bindingsOf(slot.owner)[slot.action];
  }
  bindingsOf(slot.owner)[slot.action] = [control];
  return rival;
}

/** The two players are reset together, since one's default keys may be the other's by now. */
export function resetLayout(owner: Owner): void {
  const owners: Owner[] = owner === 'alone' ? [owner] : ['first', 'second'];
  for (const each of owners) layouts[each] = structuredClone(DEFAULT_LAYOUTS[each]);
}

/** Returns false where the browser blocks storage. */
export function saveLayouts(): boolean {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(layouts));
    return true;
  } catch {
    return false;
  }
}

function load(): Layouts {
  try {
    const stored: Layouts = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? '');
    if (OWNERS.every((owner) => isComplete(stored[owner]))) {
      // The library throws on a control that it cannot read.
      for (const owner of OWNERS) controls({ layout: stored[owner] }).dispose();
      return stored;
    }
  } catch {
    // Nothing is stored, storage is blocked, or what it holds is damaged.
  }
  return structuredClone(DEFAULT_LAYOUTS);
}

function isComplete({ keyboard, gamepad }: Layout): boolean {
  return [keyboard, gamepad].every(
    (bindings) =>
      Object.keys(bindings).length === ACTIONS.length &&
      ACTIONS.every((action) => Array.isArray(bindings[action]) && bindings[action].length > 0),
  );
}
