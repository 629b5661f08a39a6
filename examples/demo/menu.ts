import { element } from '../shared/page.js';
import type { Activity } from './activity.js';
import { address } from './address.js';
import markup from './menu.html';
import { go } from './navigation.js';
import { editNameIn } from './player-name.js';
import { goToReplay } from './replay-files.js';
import { addScreen, showScreen } from './screens.js';

export interface Route {
  /** `?key=…` leads here. */
  readonly key: string;
  readonly activity: Activity;
  /** A button of the menu, which goes to `?key=1`. One that `needsServer` is disabled on PeerJS. */
  readonly button?: { readonly id: string; readonly label: string; readonly needsServer?: boolean };
}

export function setUpMenu(routes: readonly Route[]): void {
  addScreen(markup);
  for (const { key, button } of routes) {
    if (!button) continue;
    const { id, label, needsServer = false } = button;
    const disabled = needsServer && Boolean(address.peerJsUrl);
    const onclick = (): void => go({ [key]: '1' });
    const choice = Object.assign(document.createElement('button'), { id, textContent: label, disabled, onclick });
    element('#open-replay').before(choice);
  }
  element('#menu button:enabled').className = 'primary';
  editNameIn(element('#name'));

  const picker = element<HTMLInputElement>('#replay-file');
  element('#open-replay').onclick = (): void => picker.click();
  picker.onchange = async (): Promise<void> => {
    const file = picker.files?.[0];
    picker.value = '';
    if (file) goToReplay(new Uint8Array(await file.arrayBuffer().catch(() => new ArrayBuffer(0))));
  };
}

export function showMenu(): void {
  showScreen('menu');
  element('#leave').hidden = true;
}
