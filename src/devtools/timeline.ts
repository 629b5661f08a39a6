import type { Match } from '../match/match.js';
import { COLOURS, make, setText, spread, strip } from './dom.js';

const TICKS: number = 120;
const KINDS = { real: COLOURS.good, fake: COLOURS.accent, corrected: COLOURS.bad } as const;

interface Row {
  readonly element: HTMLElement;
  readonly name: HTMLElement;
  readonly context: CanvasRenderingContext2D;
}

/** For each player, what the latest ticks were simulated with. */
export class Timeline {
  readonly element: HTMLElement;
  private readonly table: HTMLElement = make('div', {
    display: 'grid',
    gridTemplateColumns: 'fit-content(55%) minmax(0, 1fr)',
    gap: '2px 6px',
    alignItems: 'center',
  });
  private readonly rows: Row[] = [];

  constructor() {
    const legend = Object.entries(KINDS).map(([kind, color]) => make('span', { color }, ` ■ ${kind}`));
    this.element = make('div', {}, spread('Inputs', make('span', {}, ...legend)), this.table);
  }

  draw<Input, State>(match: Match<Input, State>): void {
    const { players, tick } = match;
    while (this.rows.length > players.length) this.rows.pop()?.element.remove();
    for (const { index, name, local, gone, away, inputDelay } of players) {
      const row = this.rows[index] ?? this.addRow();
      const note = gone ? ' (gone)' : away ? ' (away)' : local ? ` (delay ${inputDelay})` : '';
      setText(row.name, `${index} ${name ?? ''}${note}`);
      row.context.clearRect(0, 0, TICKS, 1);
      for (let column = 0; column < TICKS; column++) {
        const used = match.syncedData(index, tick - TICKS + column);
        if (!used) continue;
        row.context.fillStyle = used.fake ? KINDS.fake : used.dirty ? KINDS.corrected : KINDS.real;
        row.context.fillRect(column, 0, 1, 1);
      }
    }
  }

  private addRow(): Row {
    const name = make('span', { overflowWrap: 'anywhere' });
    const context = strip(TICKS, 1, 10);
    const row = { element: make('div', { display: 'contents' }, name, context.canvas), name, context };
    this.table.append(row.element);
    this.rows.push(row);
    return row;
  }
}
