import { checkKeys, checkOption, HitconfirmError } from '../base/error.js';
import { claim } from './claims.js';
import { type GamepadControl, strengthsOf } from './gamepad-controls.js';
import { type KeyCode, looksLikeKeyCode } from './key-codes.js';
import { type PadState, POLL_MS, watchPads } from './pads.js';

/** `control` goes into the bindings of the source that `device` names. `pad` is the `Gamepad.index`. */
export type PressedControl =
  | { readonly device: 'keyboard'; readonly control: KeyCode }
  | { readonly device: 'gamepad'; readonly control: GamepadControl; readonly pad: number };

/** Far apart, so that a control which trembles while it is held makes no new press. */
const PRESSED: number = 0.6;
const RELEASED: number = 0.3;

/** Kept from call to call: a trigger that is still down from the last one would seem to rest there. */
const padsOfPage: WeakMap<Window, () => PadState[]> = /* @__PURE__ */ new WeakMap();

/**
 * Waits for the next key, gamepad button or axis that is pressed, for a controls screen. What is held already does not
 * count, and neither the game nor the page gets the press. When `signal` aborts, it rejects with the code `aborted`.
 */
export async function nextControl(options: { readonly signal?: AbortSignal } = {}): Promise<PressedControl> {
  checkKeys('option of nextControl', options, ['signal']);
  checkOption('options', options, 'such as { signal }', !(options instanceof AbortSignal));
  const { signal } = options;
  checkOption('signal', signal, 'an AbortSignal', !signal || !!signal.addEventListener);
  if (typeof window === 'undefined') throw new HitconfirmError('unsupported', 'nextControl needs a page');

  const waiting = new AbortController();
  return new Promise((resolve, reject) => {
    const finish = (pressed: PressedControl): void => {
      waiting.abort();
      resolve(pressed);
    };
    const cancel = (): void => {
      waiting.abort();
      reject(new HitconfirmError('aborted', 'The wait for a control was aborted', { cause: signal?.reason }));
    };
    if (signal?.aborted) return cancel();
    signal?.addEventListener('abort', cancel, { signal: waiting.signal });
    awaitKey(finish, waiting.signal);
    awaitPad(finish, waiting.signal);
  });
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function awaitKey(finish: (pressed: PressedControl) => void, signal: AbortSignal): void {
  const onKeyDown = (event: KeyboardEvent): void => {
    swallow(event);
    const { code, repeat } = event;
    if (repeat || !looksLikeKeyCode(code) || code === 'Unidentified') return;
    swallowUntilReleased(code);
    finish({ device: 'keyboard', control: code });
  };
  window.addEventListener('keydown', onKeyDown, { signal, capture: true });
}

/** The key's repeats would reach the game, and the release of Space would click the focused button. */
function swallowUntilReleased(code: string): void {
  const held = new AbortController();
  const onKey = (event: KeyboardEvent): void => {
    if (event.code !== code) return;
    if (event.repeat || event.type === 'keyup') swallow(event);
    // A new press also ends it, in case the release was never reported.
    if (!event.repeat) held.abort();
  };
  for (const type of ['keydown', 'keyup'] as const) {
    window.addEventListener(type, onKey, { signal: held.signal, capture: true });
  }
}

function awaitPad(finish: (pressed: PressedControl) => void, signal: AbortSignal): void {
  const readPads = padsOfPage.get(window) ?? watchPads();
  padsOfPage.set(window, readPads);
  /** The controls that have been seen released, and so can be pressed. */
  const released = new Set<string>();
  const seen = new Set<string>();
  const look = (isFirst: boolean): void => {
    for (const state of readPads()) {
      const { index, id } = state.pad;
      // A browser shows a pad only once it is used, so one that appears brings its press along.
      const hasAppeared = !isFirst && !seen.has(index + id);
      seen.add(index + id);
      for (const [control, strength] of strengthsOf(state)) {
        const name = `${index} ${id} ${control}`;
        if (strength < RELEASED || hasAppeared) released.add(name);
        if (strength < PRESSED || !released.has(name)) continue;
        claimUntilReleased(readPads, index, control);
        finish({ device: 'gamepad', control, pad: index });
        return;
      }
    }
  };
  claim((what) => typeof what === 'number', signal);
  look(true);
  const timer = setInterval(look, POLL_MS, false);
  signal.addEventListener('abort', () => clearInterval(timer));
}

function claimUntilReleased(readPads: () => PadState[], index: number, control: GamepadControl): void {
  const held = new AbortController();
  claim((what) => {
    const state = readPads().find(({ pad }) => pad.index === index);
    if (!state || (strengthsOf(state).get(control) ?? 0) < RELEASED) held.abort();
    return what === index && !held.signal.aborted;
  }, held.signal);
}
