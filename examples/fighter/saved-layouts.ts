// The player's own bindings. Storage is their only owner, so that every page and tab has the same.
import { gamepad, keyboard } from 'hitconfirm';
import type { Pad } from './input.js';
import { ACTIONS, DEFAULT_LAYOUTS, type Layout, type Layouts, type Owner } from './layouts.js';

const STORAGE_KEY: string = 'hitconfirm-demo-controls';

/** What the browser has refused to store. It lasts until a reload. */
let unstored: string | undefined;

/** Returns a copy, for the caller to change. */
export function savedLayouts(): Layouts {
  try {
    const saved: Layouts = JSON.parse(unstored ?? localStorage.getItem(STORAGE_KEY) ?? '');
    if ((Object.keys(DEFAULT_LAYOUTS) as Owner[]).every((owner) => isUsable(saved[owner]))) return saved;
  } catch {
    // Nothing is stored, storage is blocked, or what it holds is damaged.
  }
  return structuredClone(DEFAULT_LAYOUTS);
}

/** Returns false where the browser blocks storage. */
export function saveLayouts(layouts: Layouts): boolean {
  const text = JSON.stringify(layouts);
  try {
    localStorage.setItem(STORAGE_KEY, text);
    unstored = undefined;
  } catch {
    unstored = text;
  }
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent('storage', { key: STORAGE_KEY }));
  return unstored === undefined;
}

/** Calls the listener now, and after each change in any tab, until `signal` aborts. */
export function followLayouts(listener: (layouts: Layouts) => void, signal?: AbortSignal): void {
  const call = (): void => listener(savedLayouts());
  // The key is null when all of the storage is cleared.
  addEventListener('storage', ({ key }): unknown => (key ?? STORAGE_KEY) === STORAGE_KEY && call(), { signal });
  // A page that was kept for Back has heard of nothing.
  addEventListener('pageshow', ({ persisted }): unknown => persisted && call(), { signal });
  call();
}

/** The library throws on a control that it cannot read. */
function isUsable(layout: Layout): boolean {
  keyboard<Pad>(layout.keyboard).dispose();
  gamepad<Pad>(layout.gamepad).dispose();
  return [layout.keyboard, layout.gamepad].every(
    (bindings) =>
      Object.keys(bindings).length === ACTIONS.length &&
      ACTIONS.every((action) => Array.isArray(bindings[action]) && bindings[action].length > 0),
  );
}
