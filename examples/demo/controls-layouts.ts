// Changes to the player's bindings, after which no control does two things and every action has one.
import type { PressedControl } from 'hitconfirm';
import { ACTIONS, type Action, DEFAULT_LAYOUTS, type Layouts, type Owner } from '../fighter/index.js';

/** The place of one key or gamepad control. */
export interface Slot {
  readonly owner: Owner;
  readonly device: PressedControl['device'];
  readonly action: Action;
  /** 0 for an action's first control, and 1 for its second. */
  readonly place: number;
}

export interface Outcome {
  /** The other action that had the control. */
  readonly rival?: Slot;
  /** Whether nothing has changed, because the rival would have been left with none. */
  readonly isRefused?: boolean;
}

export function controlsOf(layouts: Layouts, { owner, device, action }: Slot): string[] {
  return layouts[owner][device][action];
}

/** Where the control is in use already, the two slots swap. */
export function rebind(layouts: Layouts, slot: Slot, control: string): Outcome {
  const own = controlsOf(layouts, slot);
  const replaced: string | undefined = own[slot.place];
  const rival = slotOf(layouts, slot, control);
  if (rival) {
    const theirs = controlsOf(layouts, rival);
    if (!replaced && theirs === own) return {};
    if (!replaced && theirs.length === 1) return { rival, isRefused: true };
    theirs.splice(rival.place, 1, ...(replaced ? [replaced] : []));
  }
  own[slot.place] = control;
  return rival && controlsOf(layouts, rival) !== own ? { rival } : {};
}

export function unbind(layouts: Layouts, slot: Slot): void {
  const own = controlsOf(layouts, slot);
  if (own.length > 1) own.splice(slot.place, 1);
}

/** The two players are reset together, since one's default keys may be the other's by now. */
export function resetLayout(layouts: Layouts, owner: Owner): void {
  const owners: Owner[] = owner === 'alone' ? [owner] : ['first', 'second'];
  for (const each of owners) layouts[each] = structuredClone(DEFAULT_LAYOUTS[each]);
}

function slotOf(layouts: Layouts, { owner, device }: Slot, control: string): Slot | undefined {
  // Two players share the keyboard, but each has a gamepad.
  const sharers: Owner[] = device === 'keyboard' && owner !== 'alone' ? ['first', 'second'] : [owner];
  return sharers
    .flatMap((sharer) => ACTIONS.map((action) => ({ owner: sharer, device, action, place: 0 })))
    .map((slot) => ({ ...slot, place: controlsOf(layouts, slot).indexOf(control) }))
    .find(({ place }) => place >= 0);
}
