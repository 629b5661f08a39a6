import { afterEach, beforeEach, vi } from 'vitest';

/** Gives each test a fake clock, and as much of a page as src/browser uses. */
export function useFakePage() {
  const frames = new Map();
  let nextFrame = 0;
  const page = {
    pads: [],
    get pendingFrames() {
      return frames.size;
    },
    /** Runs the animation frame callbacks, as a display would. */
    paint() {
      const due = [...frames.values()];
      frames.clear();
      for (const callback of due) callback();
    },
    setHidden(hidden) {
      document.hidden = hidden;
      document.dispatchEvent(new Event('visibilitychange'));
    },
    /** Returns whether the browser's own action was prevented. */
    key(type, code, { target = { localName: 'body' }, ...more } = {}) {
      const event = Object.assign(new Event(type, { cancelable: true }), { code, composedPath: () => [target] }, more);
      return !window.dispatchEvent(event);
    },
  };
  beforeEach(() => {
    vi.useFakeTimers();
    frames.clear();
    page.pads = [];
    vi.stubGlobal('window', new EventTarget());
    vi.stubGlobal('document', Object.assign(new EventTarget(), { hidden: false }));
    vi.stubGlobal('navigator', { getGamepads: () => page.pads });
    vi.stubGlobal('cancelAnimationFrame', (id) => frames.delete(id));
    vi.stubGlobal('requestAnimationFrame', (callback) => {
      frames.set(++nextFrame, callback);
      return nextFrame;
    });
  });
  afterEach(() => {
    vi.unstubAllGlobals();
    vi.useRealTimers();
  });
  return page;
}

export const HAT_AT_REST = 9 / 7;

/** A hat's axis, by eighths of a turn clockwise from up. */
export const hatAt = (eighth) => Math.fround((eighth * 2) / 7 - 1);

/** By default it lacks the standard layout. `buttons` lists those that are down, and `axes` has values by number. */
export function fakePad({ buttons = [], axes = {}, ...more } = {}) {
  return {
    index: 0,
    id: 'stick',
    mapping: '',
    connected: true,
    buttons: Array.from({ length: 17 }, (_, at) => ({ value: +buttons.includes(at), pressed: buttons.includes(at) })),
    axes: Object.assign(Array(10).fill(0), axes),
    ...more,
  };
}
