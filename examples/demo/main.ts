import { element } from '../shared/page.js';
import { begin } from './activity.js';
import { address } from './address.js';
import { showLegend } from './legend.js';
import { showMenu } from './menu.js';
import { setUpMenuNavigation } from './menu-navigation.js';
import { host, playInRoom, playQuickMatch, watchRoom } from './online.js';
import { setUpSettings } from './settings.js';
import { setUpStage } from './stage.js';

setUpSettings();
setUpStage();
setUpMenuNavigation();
showLegend();
for (const id of ['#leave', '#to-menu']) element(id).onclick = (): void => begin(showMenu);
element('#new-room').onclick = (): void => begin(host);
element('#retry').onclick = (): void => location.reload();
// An invite link pasted into this tab differs only in its fragment, so the browser does not load it.
addEventListener('hashchange', (): void => location.reload());
addEventListener('pageshow', ({ persisted }): void => {
  if (persisted) location.reload();
});

const { code, watches, searches } = address;
if (code) begin((signal) => (watches ? watchRoom(code, signal) : playInRoom(code, signal)));
else begin(searches ? playQuickMatch : showMenu);
