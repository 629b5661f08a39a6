import { combineInputs, type DisposableSource, type InputSource } from 'hitconfirm';
import { controls, type Pad, versusControls } from '../fighter/index.js';
import { onScreenButtons } from '../shared/on-screen-buttons.js';
import { onEnd } from './activity.js';
import { showLegend } from './legend.js';

/** The game's keys and gamepads with the page's touch buttons, until `signal` aborts. */
export function playerControls(signal: AbortSignal): InputSource<Pad> {
  return disposedOn(signal, controls(onScreenButtons<Pad>()));
}

/** The same for two at one machine. The touch buttons are the first player's. */
export function pairOfControls(signal: AbortSignal): InputSource<Pad>[] {
  const [first, second] = versusControls();
  showLegend(true);
  onEnd(signal, (): void => showLegend());
  return [combineInputs<Pad>([first, onScreenButtons<Pad>()]), second].map((source) => disposedOn(signal, source));
}

function disposedOn(signal: AbortSignal, source: DisposableSource<Pad>): InputSource<Pad> {
  onEnd(signal, (): void => source.dispose());
  return source;
}
