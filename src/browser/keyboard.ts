import { type Bindings, type DeviceSource, readWires, type UncheckedInput, type Wire, wiresOf } from './bindings.js';
import { claim, isClaimed } from './claims.js';
import { watchFocus } from './focus.js';
import { isKnownKeyCode, keyCodesLike, looksLikeKeyCode } from './key-codes.js';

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

/** Reads the keyboard. Keys are named by their place, as in `KeyboardEvent.code`: `'KeyA'`, `'Space'`, `'ArrowUp'`. */
export function keyboard<Input = UncheckedInput>(bindings: NoInfer<Bindings<Input>>): DeviceSource<Input> {
  /** The keys that are down, and those of them that went to the game. */
  const down = new Set<string>();
  const held = new Set<string>();
  const listening = new AbortController();
  const changes = new EventTarget();
  let latches = latchesOf(bindings);
  let menuRequest: Event | undefined;

  const isBound = (code: unknown): boolean => latches.some(({ controls }) => controls.includes(code as string));
  /** Returns whether there was an edge. */
  const latchEdges = (): boolean => {
    const changed = latches.filter(
      ({ controls, edges }) => controls.some((code) => held.has(code)) !== (edges % 2 === 1),
    );
    for (const latch of changed) {
      forgetStale(latch);
      latch.edges++;
      latch.lastEdgeAt = performance.now();
    }
    return changed.length > 0;
  };
  const announceEdges = (): void => {
    if (latchEdges()) changes.dispatchEvent(new Event('change'));
  };
  const releaseAll = (): void => {
    down.clear();
    held.clear();
    announceEdges();
  };
  /** A context menu swallows keyups. Whether one opened is known only after every handler has had the event. */
  const releaseIfMenuOpened = (): void => {
    if (menuRequest && !menuRequest.defaultPrevented) {
      held.clear();
      latchEdges();
    }
    menuRequest = undefined;
  };
  const read = (count: (latch: Latch) => number): Partial<Input> => {
    releaseIfMenuOpened();
    return readWires(latches, 1, (latch) => count(latch) % 2);
  };

  if (typeof document !== 'undefined') {
    const { signal } = listening;
    const isForPage = watchFocus(signal);
    const onKeyDown = (event: KeyboardEvent): void => {
      releaseIfMenuOpened();
      down.add(event.code);
      if (!isBound(event.code) || isShortcut(event, down) || isForPage(event)) return;
      event.preventDefault();
      held.add(event.code);
      announceEdges();
    };
    const onKeyUp = ({ code, key }: KeyboardEvent): void => {
      // macOS sends no keyup for keys let go while Command is down.
      if (key === 'Meta' && (!isClaimed(code) || /Mac|iP/.test(navigator.platform))) held.clear();
      down.delete(code);
      held.delete(code);
      announceEdges();
    };
    const onMenu = (event: Event): void => {
      releaseIfMenuOpened();
      menuRequest = event;
    };
    claim(isBound, signal);
    window.addEventListener('keydown', onKeyDown, { signal });
    // Captured, so that a handler which stops the event cannot leave a key stuck.
    window.addEventListener('keyup', onKeyUp, { signal, capture: true });
    window.addEventListener('contextmenu', onMenu, { signal, capture: true });
    window.addEventListener('blur', releaseAll, { signal });
    document.addEventListener('visibilitychange', releaseAll, { signal });
  }

  return Object.assign((player = 0): Partial<Input> => read((latch) => report(latch, player)), {
    peek: (player = 0): Partial<Input> => read((latch) => nextCount(latch, player)),
    onChange(listener: () => void): () => void {
      const call = (): void => listener();
      changes.addEventListener('change', call);
      return (): void => changes.removeEventListener('change', call);
    },
    remap(next: Bindings<Input>): void {
      latches = latchesOf(next);
      announceEdges();
    },
    dispose(): void {
      listening.abort();
      held.clear();
      latches = [];
    },
  });
}

function latchesOf(bindings: unknown): Latch[] {
  const wires = wiresOf(bindings, {
    parse: (name) => (looksLikeKeyCode(name) ? name : undefined),
    isDoubtful: (name) => !isKnownKeyCode(name),
    namesLike: keyCodesLike,
    expected: "a KeyboardEvent.code such as 'KeyA' or 'Space'",
  });
  return wires.map((wire) => ({ ...wire, edges: 0, lastEdgeAt: 0, stale: 0, reported: [] }));
}

function forgetStale(latch: Latch): void {
  if (performance.now() - latch.lastEdgeAt > STALE_MS) latch.stale = latch.edges;
}

function report(latch: Latch, player: number): number {
  latch.reported[player] = nextCount(latch, player);
  return latch.reported[player];
}

/** How many edges the player will have been given after the next report. */
function nextCount(latch: Latch, player: number): number {
  forgetStale(latch);
  let count = Math.max(latch.reported[player] ?? 0, latch.stale);
  // Skips whole taps only, so that up and down still alternate.
  while (latch.edges - count > MAX_BACKLOG) count += 2;
  return Math.min(count + 1, latch.edges);
}

/** A modifier that any keyboard source of the page uses as a button makes no shortcut. */
function isShortcut({ ctrlKey, altKey, metaKey }: KeyboardEvent, down: ReadonlySet<string>): boolean {
  return Object.entries({ Control: ctrlKey, Alt: altKey, Meta: metaKey }).some(([modifier, isDown]) => {
    const sides = [`${modifier}Left`, `${modifier}Right`];
    const pressed = sides.filter((code) => down.has(code));
    // Which side is down is unknown if it was pressed before the page had the focus.
    return isDown && !(pressed.length ? pressed : sides).some(isClaimed);
  });
}
