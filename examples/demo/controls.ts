import type { DisposableSource, InputSource } from 'hitconfirm';
import { controls, type Pad } from '../fighter/index.js';
import { onScreenButtons } from '../shared/on-screen-buttons.js';
import { onEnd } from './activity.js';

/** The player's keys and gamepads with the page's touch pad, until `signal` aborts. */
export function playerControls(signal: AbortSignal): InputSource<Pad> {
  return disposedOn(signal, controls({ touch: onScreenButtons<Pad>(signal) }));
}

/** The same for two at one machine. The touch pad is the first player's. */
export function pairOfControls(signal: AbortSignal): InputSource<Pad>[] {
  return [
    controls({ owner: 'first', pad: 0, touch: onScreenButtons<Pad>(signal) }),
    controls({ owner: 'second', pad: 1 }),
  ].map((source) => disposedOn(signal, source));
}

function disposedOn(signal: AbortSignal, source: DisposableSource<Pad>): InputSource<Pad> {
  onEnd(signal, (): void => source.dispose());
  return source;
}
