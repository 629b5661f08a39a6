import { element } from '../shared/page.js';
import { begin } from './activity.js';
import { address, setPlace } from './address.js';
import { playBot, playVersus } from './offline.js';
import { host, playQuickMatch } from './online.js';
import { watchReplay } from './replay-viewer.js';
import { showScreen } from './screens.js';

export function showMenu(): void {
  setPlace({});
  showScreen('menu');
  element('#leave').hidden = true;
  // PeerJS has no matchmaking.
  element<HTMLButtonElement>('#quick-match').disabled = Boolean(address.peerJsUrl);
  const activities = { '#quick-match': playQuickMatch, '#host': host, '#versus': playVersus, '#solo': playBot };
  for (const [id, activity] of Object.entries(activities)) element(id).onclick = (): void => begin(activity);

  const picker = element<HTMLInputElement>('#replay-file');
  element('#open-replay').onclick = (): void => picker.click();
  picker.onchange = (): void => {
    const file = picker.files?.[0];
    if (file) begin((signal) => watchReplay(file, signal));
    picker.value = '';
  };
}
