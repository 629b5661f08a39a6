// What a peer may ask of another. docs/security.md states these; raising one changes the protocol.
export const MAX_PLAYERS: number = 8;
export const MAX_DELAY: number = 30;
export const MAX_WINDOW: number = 60;
export const MAX_NAME: number = 64;
export const MAX_SETUP_BYTES: number = 1024;
export const MAX_CHANNEL_BYTES: number = 8192;
/** Any one message, on either channel. */
export const MAX_MESSAGE_BYTES: number = 16_000;

/** A token bucket. Large messages cost more than small ones. */
export class Budget {
  private readonly perMs: number;
  private readonly burst: number;
  private tokens: number = 0;
  private refilledAt: number = Number.NEGATIVE_INFINITY;

  constructor(perSecond: number, burst: number) {
    this.perMs = perSecond / 1000;
    this.burst = burst;
    this.tokens = burst;
  }

  holds(now: number, tokens: number): boolean {
    if (now > this.refilledAt) this.tokens = Math.min(this.burst, this.tokens + (now - this.refilledAt) * this.perMs);
    this.refilledAt = now;
    return this.tokens >= tokens;
  }

  spend(now: number, bytes: number): boolean {
    const cost = 1 + (bytes >> 11);
    if (!this.holds(now, cost)) return false;
    this.tokens -= cost;
    return true;
  }
}
