import type { MatchStats } from 'hitconfirm';
import { setText } from '../shared/page.js';
import type { Settings } from './netcode.js';

type Counts = Pick<MatchStats['total'], 'rollbacks' | 'resimulatedTicks'>;

const NONE: Counts = { rollbacks: 0, resimulatedTicks: 0 };

/** Shows the mean depth of one peer's rollbacks, with hints and without. */
export class DepthMeter {
  private sums: Record<'on' | 'off', Counts> = { on: NONE, off: NONE };
  private seen: Counts = NONE;
  private settings: Settings;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  change(settings: Settings): void {
    // Depths on different links do not compare.
    if (settings.ping !== this.settings.ping || settings.loss !== this.settings.loss)
      this.sums = { on: NONE, off: NONE };
    this.settings = settings;
    this.draw();
  }

  count(total: Counts): void {
    if (total.rollbacks === this.seen.rollbacks) return;
    const hints = this.settings.hints ? 'on' : 'off';
    const plus = (key: keyof Counts): number => this.sums[hints][key] + total[key] - this.seen[key];
    this.sums[hints] = { rollbacks: plus('rollbacks'), resimulatedTicks: plus('resimulatedTicks') };
    this.seen = total;
    this.draw();
  }

  private draw(): void {
    for (const [hints, { rollbacks, resimulatedTicks }] of Object.entries(this.sums)) {
      const mean = `${(resimulatedTicks / rollbacks).toFixed(1)} ticks (mean of ${rollbacks})`;
      setText(`#depth-${hints}`, rollbacks ? mean : 'not measured');
    }
  }
}
