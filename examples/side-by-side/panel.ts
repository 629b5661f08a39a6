import { controlHelp, followLayouts, type Layouts, TECHNIQUES } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import type { Mode, Settings } from './netcode.js';

export function readSettings(): Settings {
  return {
    mode: element<HTMLInputElement>('[name=mode]:checked').value as Mode,
    hints: element<HTMLInputElement>('#hints').checked,
    smoothing: element<HTMLInputElement>('#smoothing').checked,
    ping: element<HTMLInputElement>('#ping').valueAsNumber,
    loss: element<HTMLInputElement>('#loss').valueAsNumber / 100,
  };
}

/** Brings the switches, the sliders and the legend of keys to life. */
export function setUpPanel(changed: (settings: Settings) => void): void {
  const form = element('form');
  const show = (): void => {
    const settings = readSettings();
    setText('#ping-value', `${settings.ping} ms`);
    setText('#loss-value', `${Math.round(settings.loss * 100)}%`);
    // Without rollback nothing is guessed, so there is nothing to hint or to correct.
    element<HTMLFieldSetElement>('#aids').disabled = settings.mode === 'delay';
    changed(settings);
  };
  form.oninput = show;
  // A clicked control would keep the arrow keys from the fighter. The focus may move after the pointer is up.
  form.onpointerup = (): void => {
    setTimeout((): void => form.querySelector<HTMLElement>(':focus')?.blur());
  };
  followLayouts(showLegend);
  show();
}

function showLegend({ alone }: Layouts): void {
  const moves = controlHelp(alone).map(({ action, keyboard }) => [action, keyboard]);
  const entries = [...moves, ...Object.entries(TECHNIQUES)].map(([action, keys]) => {
    const entry = document.createElement('span');
    entry.append(Object.assign(document.createElement('b'), { textContent: action }), ` ${keys}`);
    return entry;
  });
  element('#legend').replaceChildren(...entries);
}
