import { element, type Notice, showNotice } from '../shared/page.js';

/** What covers the stage. */
export type Screen = 'menu' | 'select' | Notice | undefined;

export function showScreen(screen: Screen): void {
  for (const name of ['menu', 'select']) element(`#${name}`).hidden = screen !== name;
  showNotice(typeof screen === 'object' ? screen : undefined);
}
