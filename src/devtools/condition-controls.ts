import type { ConditionedTransport } from '../testing/with-conditions.js';
import { COLOURS, make, setText, spread } from './dom.js';

const SLIDERS = [
  { key: 'delay', label: 'Added lag', unit: ' ms', max: 250, factor: 1 },
  { key: 'loss', label: 'Added loss', unit: '%', max: 50, factor: 100 },
] as const;

/** Sliders for what this peer sends. */
export class ConditionControls {
  readonly element: HTMLElement = make('div', { display: 'grid', gridTemplateColumns: '1fr 1fr', gap: '10px' });
  private readonly painters: (() => void)[];

  constructor(transport: ConditionedTransport) {
    this.painters = SLIDERS.map(({ key, label, unit, max, factor }) => {
      const figure = make('b', { color: COLOURS.text });
      const slider = make('input', { width: '100%', margin: '0', accentColor: COLOURS.accent });
      // The game may assign to the conditions too, so they are read each time.
      const paint = (): void => {
        const value = Math.round((transport.conditions[key] ?? 0) * factor);
        slider.max = String(Math.max(max, value, Number(slider.max)));
        slider.value = String(value);
        setText(figure, value + unit);
      };
      const oninput = (): void => {
        transport.conditions = { ...transport.conditions, [key]: slider.valueAsNumber / factor };
        paint();
      };
      Object.assign(slider, { type: 'range', name: key, oninput });
      this.element.append(make('label', {}, spread(label, figure), slider));
      return paint;
    });
  }

  draw(enabled: boolean): void {
    for (const slider of this.element.querySelectorAll('input')) slider.disabled = !enabled;
    for (const paint of this.painters) paint();
  }
}
