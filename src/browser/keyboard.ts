import { type Bindings, type DeviceSource, readWires, type UncheckedInput, type Wire, wiresOf } from './bindings.js';

/** Reports presses and releases one a tick, in order, so that none is lost between two ticks. */
interface Latch extends Wire<string> {
  /** How many presses and releases there have been: odd while down. */
  edges: number;
  lastEdgeAt: number;
  /** The edges up to here are too old to report. */
  stale: number;
  /** How many of them each local player has been given. */
  readonly reported: number[];
}

/** A double tap. A longer queue would be felt as lag. */
const MAX_BACKLOG: number = 4;
/** Taps made while no tick ran, as in a lobby, must not fire when play starts. */
const STALE_MS: number = 500;
const INPUTS_WITHOUT_TYPING: RegExp = /^(button|checkbox|color|file|image|radio|range|reset|submit)$/;

/** Reads the keyboard. Keys are named by their place, as in `KeyboardEvent.code`: `'KeyA'`, `'Space'`, `'ArrowUp'`. */
export function keyboard<Input = UncheckedInput>(bindings: NoInfer<Bindings<Input>>): DeviceSource<Input> {
  const held = new Set<string>();
  const listening = new AbortController();
  const changes = new EventTarget();
  let latches = latchesOf(bindings);

  const isBound = (code: string): boolean => latches.some(({ controls }) => controls.includes(code));
  const latchEdges = (): void => {
    let changed = false;
    for (const latch of latches) {
      if (latch.controls.some((code) => held.has(code)) === (latch.edges % 2 === 1)) continue;
      forgetStale(latch);
      latch.edges++;
      latch.lastEdgeAt = performance.now();
      changed = true;
    }
    if (changed) changes.dispatchEvent(new Event('change'));
  };
  const releaseAll = (): void => {
    held.clear();
    latchEdges();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // A modifier that the game uses as a button makes no shortcut.
    const shortcut = (down: boolean, key: string): boolean => down && !isBound(`${key}Left`) && !isBound(`${key}Right`);
    if (shortcut(event.ctrlKey, 'Control') || shortcut(event.altKey, 'Alt') || shortcut(event.metaKey, 'Meta')) return;
    if (!isBound(event.code) || isTyping(event)) return;
    event.preventDefault();
    held.add(event.code);
    latchEdges();
  };
  const onKeyUp = ({ code, key }: KeyboardEvent): void => {
    // macOS sends no keyup for keys let go while Command is down.
    if (key === 'Meta') held.clear();
    held.delete(code);
    latchEdges();
  };

  if (typeof document !== 'undefined') {
    const { signal } = listening;
    window.addEventListener('keydown', onKeyDown, { signal });
    // Captured, so that a handler which stops the event cannot leave a key stuck.
    window.addEventListener('keyup', onKeyUp, { signal, capture: true });
    window.addEventListener('blur', releaseAll, { signal });
    document.addEventListener('visibilitychange', releaseAll, { signal });
  }

  return Object.assign((player = 0): Partial<Input> => readWires(latches, 1, (latch) => report(latch, player)), {
    peek: (player = 0): Partial<Input> => readWires(latches, 1, (latch) => nextCount(latch, player) % 2),
    onChange(listener: () => void): () => void {
      const call = (): void => listener();
      changes.addEventListener('change', call);
      return (): void => changes.removeEventListener('change', call);
    },
    remap(next: Bindings<Input>): void {
      latches = latchesOf(next);
      latchEdges();
    },
    dispose(): void {
      listening.abort();
      held.clear();
      latches = [];
    },
  });
}

function latchesOf(bindings: unknown): Latch[] {
  const parse = (name: string): string | undefined => (/^[A-Z]\w+$/.test(name) ? name : undefined);
  const wires = wiresOf(bindings, parse, "a KeyboardEvent.code such as 'KeyA' or 'Space'");
  return wires.map((wire) => ({ ...wire, edges: 0, lastEdgeAt: 0, stale: 0, reported: [] }));
}

function forgetStale(latch: Latch): void {
  if (performance.now() - latch.lastEdgeAt > STALE_MS) latch.stale = latch.edges;
}

function report(latch: Latch, player: number): number {
  latch.reported[player] = nextCount(latch, player);
  return latch.reported[player] % 2;
}

/** How many edges the player will have been given after the next report. */
function nextCount(latch: Latch, player: number): number {
  forgetStale(latch);
  let count = Math.max(latch.reported[player] ?? 0, latch.stale);
  // Skips whole taps only, so that up and down still alternate.
  while (latch.edges - count > MAX_BACKLOG) count += 2;
  return Math.min(count + 1, latch.edges);
}

function isTyping(event: KeyboardEvent): boolean {
  // The path reaches into shadow DOM, where `target` would be the host.
  const { isContentEditable, localName, type } = event.composedPath()[0] as HTMLInputElement;
  if (localName === 'input') return !INPUTS_WITHOUT_TYPING.test(type);
  return isContentEditable || localName === 'textarea' || localName === 'select';
}
