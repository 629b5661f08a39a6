import { type InputSources, runLoop } from 'hitconfirm';
import { showOverlay } from 'hitconfirm/devtools';
import type { ConditionedTransport } from 'hitconfirm/testing';
import { createView, type FightMatch, type FightView, type Pad } from '../fighter/index.js';
import { element } from '../shared/page.js';
import { onEnd } from './activity.js';
import { address } from './address.js';
import { enableSliders } from './settings.js';

const view: FightView = createView(element<HTMLCanvasElement>('#fight'), {
  sound: !address.playsItself,
});

export function setUpStage(): void {
  const button = element('#sound');
  button.hidden = address.playsItself;
  button.onclick = (): void => {
    view.muted = !view.muted;
    button.setAttribute('aria-pressed', String(!view.muted));
  };
  view.drawIdle();
}

export interface Staging {
  readonly input?: InputSources<Pad>;
  /** What `withSliders` returned. Without it, the sliders for lag and loss are switched off. */
  readonly transport?: ConditionedTransport;
}

/** Runs and draws a match of any kind, and closes it when `signal` aborts. */
export function stageMatch(match: FightMatch, { input, transport }: Staging, signal: AbortSignal): void {
  showMatch(match, { isPlayed: Boolean(input), transport }, signal);
  const stop = runLoop(match, { input, render: ({ alpha }): void => drawMatch(match, alpha) });
  onEnd(signal, (): void => {
    stop();
    match.close();
  });
}

export function drawMatch(match: FightMatch, alpha: number): void {
  view.draw(match, alpha);
}

/** Gives a match its effects, the touch pad, the sliders and the overlay, until `signal` aborts. */
export function showMatch(
  match: FightMatch,
  { isPlayed, transport }: Pick<Staging, 'transport'> & { readonly isPlayed: boolean },
  signal: AbortSignal,
): void {
  const detach = view.attach(match);
  document.body.classList.toggle('playing', isPlayed && !address.playsItself);
  enableSliders(Boolean(transport));

  const toggle = element<HTMLInputElement>('#overlay');
  const parent = element('#devtools');
  let removeOverlay: (() => void) | undefined;
  const followToggle = (): void => {
    removeOverlay?.();
    removeOverlay = toggle.checked ? showOverlay(match, { transport, parent }) : undefined;
    parent.hidden = !toggle.checked;
  };
  toggle.addEventListener('change', followToggle, { signal });
  followToggle();

  onEnd(signal, (): void => {
    removeOverlay?.();
    parent.hidden = true;
    document.body.classList.remove('playing');
    enableSliders(true);
    detach();
    view.drawIdle();
  });
}
