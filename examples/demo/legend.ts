import { CONTROLS } from '../fighter/index.js';
import { element } from '../shared/page.js';

/** Shows the keys of a lone player, or of two at one keyboard. */
export function showLegend(versus: boolean = false): void {
  const table = element<HTMLTableElement>('#legend');
  table.replaceChildren();
  const head = table.insertRow();
  for (const textContent of ['', ...(versus ? ['Player 1', 'Player 2'] : ['Keyboard']), 'Gamepad']) {
    head.append(Object.assign(document.createElement('th'), { textContent }));
  }
  for (const control of CONTROLS) {
    const row = table.insertRow();
    row.append(Object.assign(document.createElement('th'), { textContent: control.action }));
    const ways = [...(versus ? control.versus : [control.keys]), control.gamepad];
    const sameForAll = new Set(ways).size === 1;
    for (const textContent of sameForAll ? [control.keys] : ways) {
      Object.assign(row.insertCell(), { textContent, colSpan: sameForAll ? ways.length : 1 });
    }
  }
}
