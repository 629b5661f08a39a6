import { COLOURS, make, setText, spread, strip } from './dom.js';
import type { Sample } from './sampler.js';

interface Measure {
  readonly key: keyof Sample;
  readonly label: string;
  readonly unit: string;
  readonly digits: number;
  /** The graph is at least this tall, so that noise looks small. */
  readonly scale: number;
  readonly colour: string;
  /** Whether the figure is the last second's worst, rather than its mean. */
  readonly peak?: boolean;
  readonly signed?: boolean;
}

const MEASURES: readonly Measure[] = [
  { key: 'ping', label: 'Ping', unit: ' ms', digits: 0, scale: 100, colour: '#5cc8ff' },
  { key: 'depth', label: 'Rollback depth', unit: '', digits: 0, scale: 8, colour: COLOURS.accent, peak: true },
  { key: 'ahead', label: 'Ticks ahead', unit: '', digits: 1, scale: 2, colour: '#b99cff', signed: true },
  { key: 'stalled', label: 'Stalls', unit: '%', digits: 0, scale: 100, colour: COLOURS.bad },
  { key: 'step', label: 'Step time', unit: ' ms', digits: 1, scale: 4, colour: COLOURS.good, peak: true },
  { key: 'bandwidth', label: 'Bandwidth', unit: ' kB/s', digits: 1, scale: 4, colour: '#ffa45c' },
];

export const SAMPLES_PER_SECOND: number = 10;
const COLUMNS: number = 10 * SAMPLES_PER_SECOND;
const ROWS: number = 26;
const HEADROOM: number = 1.15;

/** The last ten seconds of each measure. */
export class Graphs {
  readonly element: HTMLElement = make('div', {
    display: 'grid',
    // Two columns, or one where two would cut the labels.
    gridTemplateColumns: 'repeat(auto-fit, minmax(max(12em, 40%), 1fr))',
    gap: '4px 10px',
    whiteSpace: 'nowrap',
  });
  private readonly samples: Sample[] = [];
  private readonly painters: (() => void)[] = MEASURES.map((measure) => this.addGraph(measure));

  add(sample: Sample): void {
    if (this.samples.push(sample) > COLUMNS) this.samples.shift();
  }

  draw(): void {
    for (const paint of this.painters) paint();
  }

  private addGraph({ key, label, unit, digits, scale, colour, peak, signed }: Measure): () => void {
    const figure = make('b', { color: COLOURS.text });
    const context = strip(COLUMNS, ROWS, ROWS);
    figure.dataset.measure = key;
    this.element.append(make('div', {}, spread(label, figure), context.canvas));
    return (): void => {
      const values = this.samples.map((sample) => sample[key]);
      const latest = values.slice(-SAMPLES_PER_SECOND);
      const shown = peak ? Math.max(0, ...latest) : latest.reduce((sum, value) => sum + value / latest.length, 0);
      // Through a number, so that nothing reads "-0.0".
      setText(figure, Number(shown.toFixed(digits)).toFixed(digits) + unit);
      const zero = signed ? ROWS / 2 : ROWS;
      const top = HEADROOM * Math.max(scale, ...values.map(Math.abs));
      context.clearRect(0, 0, COLUMNS, ROWS);
      context.fillStyle = colour;
      values.forEach((value, i) => {
        context.fillRect(COLUMNS - values.length + i, zero, 1, (-value / top) * zero);
      });
    };
  }
}
