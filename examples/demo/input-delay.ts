const TICK_MS: number = 1000 / 60;
/** Rollbacks this deep are hard to see. */
const HIDDEN_TICKS: number = 3;

/** The input delay for a ping. The page chooses it rather than `'auto'`, so as to show it before the player is ready. */
export function delayFor(ping: number): number {
  return Math.max(2, Math.min(6, Math.ceil(ping / 2 / TICK_MS) - HIDDEN_TICKS));
}

export function describeLink(ping: number): string {
  return ping ? `Ping ${Math.round(ping)} ms · input delay ${delayFor(ping)} frames` : 'Measuring the ping';
}
