import { element, setText } from '../shared/page.js';

const query: URLSearchParams = new URLSearchParams(location.search);

/** With no code in the address, every tab meets in the same room. */
export const code: string = query.get('room') || 'DEMO';
/** A PeerJS server to meet on, in place of the one that serves this page. */
export const peerJsUrl: string = query.get('peerjs') ?? '';
export const playsItself: boolean = query.get('bot') === '1';
export const players: number = Math.max(2, Math.min(8, Math.trunc(Number(query.get('players'))) || 2));

const sliders: HTMLInputElement[] = ['lag', 'loss'].map((name) => element<HTMLInputElement>(`#${name}`));

/** What the sliders ask for, as `withConditions` takes it. */
export function conditions(): { delay: number; loss: number } {
  const [lag, loss] = sliders;
  return { delay: lag.valueAsNumber, loss: loss.valueAsNumber / 100 };
}

/** Fills the sliders from the address, and keeps the links to other tabs in step with them. */
export function setUpSettings(changed: () => void): void {
  const link = (id: string, values: Record<string, string>): void => {
    const next = new URLSearchParams({ room: code, ...values });
    if (peerJsUrl) next.set('peerjs', peerJsUrl);
    if (players > 2) next.set('players', String(players));
    for (const { id: name, value } of sliders) if (value !== '0') next.set(name, value);
    element<HTMLAnchorElement>(id).search = next.toString();
  };
  const show = (): void => {
    for (const { id, value } of sliders) setText(`#${id}-value`, value);
    link('#invite', {});
    link('#bot', { bot: '1' });
    link('#new-room', { room: Math.random().toString(36).slice(2, 8).toUpperCase() });
    changed();
  };
  for (const slider of sliders) {
    const wanted = Number(query.get(slider.id)) || 0;
    // The address may ask for more than the slider offers.
    slider.max = String(Math.max(+slider.max, Math.min(wanted, slider.id === 'loss' ? 100 : 5000)));
    slider.value = String(wanted);
    slider.oninput = show;
  }
  setText('#room', code);
  setUpTransportSwitch();
  show();
}

function setUpTransportSwitch(): void {
  const field = element<HTMLInputElement>('#peerjs');
  field.value = peerJsUrl;
  setText('#transport-name', peerJsUrl ? 'PeerJS' : 'simple-peer');
  element('#transport').onsubmit = (event): void => {
    event.preventDefault();
    if (field.value) query.set('peerjs', field.value);
    else query.delete('peerjs');
    location.search = query.toString();
  };
}
