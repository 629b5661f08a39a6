import type { Transport } from 'hitconfirm';
import { type ConditionedTransport, withConditions } from 'hitconfirm/testing';
import { element, setText } from '../shared/page.js';
import { address, pageWith } from './address.js';

const sliders: HTMLInputElement[] = ['lag', 'loss'].map((name) => element<HTMLInputElement>(`#${name}`));

let link: ConditionedTransport | undefined;

function conditions(): { delay: number; loss: number } {
  const [lag, loss] = sliders;
  return { delay: lag.valueAsNumber, loss: loss.valueAsNumber / 100 };
}

/** Puts a transport under the control of the sliders. */
export function withSliders(transport: Transport): ConditionedTransport {
  link = withConditions(transport, conditions());
  return link;
}

/** Offline, in a replay and for a spectator there is nothing for the sliders to act on. */
export function enableSliders(enabled: boolean): void {
  for (const slider of sliders) slider.disabled = !enabled;
  setText('#sliders-note', enabled ? 'Both act on what you send in an online fight.' : 'Off until you fight online.');
}

/** Makes a link open another tab with `values`, and with the sliders as they are when it is followed. */
export function linkToTab(selector: string, values: Record<string, string>): void {
  const anchor = element<HTMLAnchorElement>(selector);
  const update = (): void => {
    const moved = sliders.filter(({ value }) => value !== '0').map(({ id, value }) => [id, value]);
    anchor.href = pageWith({ ...values, ...Object.fromEntries(moved) }).href;
  };
  anchor.onfocus = anchor.onclick = update;
  update();
}

export function setUpSettings(): void {
  const query = new URLSearchParams(location.search);
  for (const slider of sliders) {
    const wanted = Number(query.get(slider.id)) || 0;
    // The address may ask for more than the slider offers.
    slider.max = String(Math.max(+slider.max, Math.min(wanted, slider.id === 'loss' ? 100 : 5000)));
    slider.value = String(wanted);
    setText(`#${slider.id}-value`, slider.value);
    slider.oninput = (): void => {
      setText(`#${slider.id}-value`, slider.value);
      if (link) link.conditions = conditions();
    };
  }
  enableSliders(true);
  element('#devtools').addEventListener('input', followOverlay);
  for (const field of document.querySelectorAll<HTMLInputElement>('#links input')) {
    field.onfocus = (): void => field.select();
  }
  setUpTransportSwitch();
}

/** The overlay has sliders of its own for the same link. */
function followOverlay(): void {
  if (!link) return;
  const [lag, loss] = sliders;
  lag.valueAsNumber = link.conditions.delay ?? 0;
  loss.valueAsNumber = 100 * (link.conditions.loss ?? 0);
  for (const { id, value } of sliders) setText(`#${id}-value`, value);
}

function setUpTransportSwitch(): void {
  const field = element<HTMLInputElement>('#peerjs');
  field.value = address.peerJsUrl;
  setText('#transport-name', address.peerJsUrl ? 'PeerJS' : 'simple-peer');
  element('#transport').onsubmit = (event): void => {
    event.preventDefault();
    const query = new URLSearchParams(location.search);
    for (const name of ['peerjs', 'quick', 'watch']) query.delete(name);
    if (field.value) query.set('peerjs', field.value);
    location.search = query.toString();
  };
}
