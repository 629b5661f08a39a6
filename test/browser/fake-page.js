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
