/** Holds one pending callback: setting another replaces it. */
export interface Timer {
  set(callback: () => void, ms: number): void;
  clear(): void;
  /** Clears the timer and ends its Worker. */
  dispose(): void;
}

const WORKER_SOURCE: string =
  'let t;onmessage=({data:[id,ms]})=>{clearTimeout(t);t=setTimeout(()=>postMessage(id),ms)}';

/**
 * A timer that keeps time in a hidden tab, where the page's own fire once a second at best. A Worker's are not
 * throttled, so one races the plain timer. That leaves the plain one to serve wherever a Worker is missing, forbidden
 * by a Content Security Policy, or still starting.
 */
export function createTimer(): Timer {
  /** Null once it has turned out that there can be none. */
  let worker: Worker | null | undefined;
  let plain: ReturnType<typeof setTimeout> | undefined;
  let pending: (() => void) | undefined;
  let id = 0;

  const clear = (): void => {
    clearTimeout(plain);
    pending = undefined;
  };
  const fire = (): void => {
    const callback = pending;
    clear();
    callback?.();
  };
  const startWorker = (): Worker | null => {
    if (typeof document === 'undefined') return null;
    const url = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' }));
    try {
      const started = new Worker(url);
      started.onmessage = ({ data }: MessageEvent<number>): void => {
        if (data === id) fire();
      };
      return started;
    } catch {
      return null;
    } finally {
      URL.revokeObjectURL(url);
    }
  };

  return {
    set(callback: () => void, ms: number): void {
      clear();
      pending = callback;
      // Timers drop the fraction, and would fire just before the work is due.
      const wait = Math.max(0, Math.ceil(ms));
      plain = setTimeout(fire, wait);
      if (worker === undefined) worker = startWorker();
      worker?.postMessage([++id, wait]);
    },
    clear,
    dispose(): void {
      clear();
      worker?.terminate();
      worker = undefined;
    },
  };
}
