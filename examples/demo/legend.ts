import { controlHelp, followLayouts, type Layouts, TECHNIQUES } from '../fighter/index.js';
import { element } from '../shared/page.js';

let shown: AbortController | undefined;

/** Shows the controls of a lone player, or of two at one machine. */
export function showLegend(versus: boolean = false): void {
  shown?.abort();
  shown = new AbortController();
  followLayouts((layouts): void => draw(layouts, versus), shown.signal);
}

function draw(layouts: Layouts, versus: boolean): void {
  const players = (versus ? [layouts.first, layouts.second] : [layouts.alone]).map(controlHelp);
  const table = element<HTMLTableElement>('#legend');
  const columns = [...(versus ? ['Player 1', 'Player 2'] : ['Keyboard']), 'Gamepad'];
  const heading = (textContent: string): HTMLElement => Object.assign(document.createElement('th'), { textContent });
  const addRow = (action: string, ways: string[]): void => {
    const row = table.insertRow();
    row.append(heading(action));
    for (const way of ways)
      Object.assign(row.insertCell(), { textContent: way, colSpan: columns.length / ways.length });
  };
  table.replaceChildren();
  table.insertRow().append(...['', ...columns].map(heading));
  players[0].forEach(({ action }, at) => {
    const pads = players.map((help) => help[at].gamepad);
    const pad = new Set(pads).size > 1 ? pads.map((way, player) => `P${player + 1}: ${way}`).join(', ') : pads[0];
    addRow(action, [...players.map((help) => help[at].keyboard), pad]);
  });
  for (const [technique, how] of Object.entries(TECHNIQUES)) addRow(technique, [how]);
}
