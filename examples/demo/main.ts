import { element } from '../shared/page.js';
import { showLegend } from './legend.js';
import { setUpMenu, showMenu } from './menu.js';
import { setUpMenuNavigation } from './menu-navigation.js';
import { go, goInstead, restart, startNavigation } from './navigation.js';
import { ROUTES } from './routes.js';
import { setUpSettings } from './settings.js';
import { setUpStage } from './stage.js';

setUpMenu(ROUTES);
setUpSettings();
setUpStage();
setUpMenuNavigation();
showLegend();
for (const id of ['#leave', '#to-menu']) element(id).onclick = (): void => go({});
element('#new-room').onclick = (): void => goInstead({ host: '1' });
element('#retry').onclick = restart;
startNavigation((place) => ROUTES.find(({ key }) => place[key])?.activity ?? showMenu);
