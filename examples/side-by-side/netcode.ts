import type { RematchOptions } from 'hitconfirm';
import type { FightMatch } from '../fighter/index.js';

export type Mode = 'rollback' | 'delay';

export interface Settings {
  readonly mode: Mode;
  readonly hints: boolean;
  readonly smoothing: boolean;
  /** The round trip to add, in milliseconds. */
  readonly ping: number;
  /** From 0 to 1. */
  readonly loss: number;
}

export const TICK_MS: number = 1000 / 60;
/** How long a finished fight stays on screen. */
const RESULT_MS: number = 2500;
/** Enough for the longest ping that the slider offers. */
const ROLLBACK_WINDOW: number = 12;

/** With no rollback, input must be delayed for its whole trip, and a tick more since peers' frames do not line up. */
export function optionsFor({ mode, ping }: Settings): Omit<RematchOptions, 'localPlayers'> & { inputDelay: number } {
  if (mode === 'rollback') return { rollbackWindow: ROLLBACK_WINDOW, inputDelay: 2 };
  return { rollbackWindow: 0, inputDelay: Math.max(2, Math.ceil(ping / 2 / TICK_MS) + 1) };
}

/** Keeps both peers fighting with the netcode that is asked for. A rollback window changes only with a rematch. */
export class Netcode {
  /** What the current fight is played with. */
  mode: Mode;
  private readonly matches: readonly FightMatch[];
  private wanted: Settings;
  private ending: boolean = false;
  private endedAt: number | undefined;

  constructor(matches: readonly FightMatch[], settings: Settings) {
    this.matches = matches;
    this.wanted = settings;
    this.mode = settings.mode;
    for (const match of matches) {
      match.on('updated', (): void => this.follow());
      // A slider may have moved while the fight was being arranged.
      match.on('running', (): void => this.adjustDelay(match));
    }
  }

  change(settings: Settings): void {
    this.wanted = settings;
    for (const match of this.matches) if (match.status === 'running') this.adjustDelay(match);
  }

  private adjustDelay(match: FightMatch): void {
    match.setInputDelay(optionsFor({ ...this.wanted, mode: this.mode }).inputDelay);
  }

  private follow(): void {
    const { matches, wanted } = this;
    const switching = wanted.mode !== this.mode;
    if (switching && !this.ending && matches.every(({ status }) => status === 'running')) {
      this.ending = true;
      matches[0].end();
    }
    if (!matches.every(({ status }) => status === 'ended')) return;
    this.endedAt ??= performance.now();
    if (!switching && !this.ending && performance.now() - this.endedAt < RESULT_MS) return;
    // Both in one go, since they must ask for the same window.
    for (const match of matches) match.rematch(optionsFor(wanted));
    this.mode = wanted.mode;
    this.ending = false;
    this.endedAt = undefined;
  }
}
