// What a peer may ask of another. docs/reference/limits.md states these; raising one changes the protocol.
export const MAX_PLAYERS: number = 8;
export const MAX_DELAY: number = 30;
export const MAX_WINDOW: number = 60;
export const MAX_NAME: number = 64;
export const MAX_SETUP_BYTES: number = 1024;
export const MAX_CHANNEL_BYTES: number = 8192;
/** The inputs that are kept to rebuild a state from: two hours at 60 ticks a second. */
export const MAX_HISTORY_TICKS: number = 432_000;
/** Of the text that says why a state cannot travel. */
export const MAX_OBSTACLE: number = 1000;
/** Any one message, on either channel. */
export const MAX_MESSAGE_BYTES: number = 16_000;

/** What a message takes from a limit on rate. */
export function messageCost(bytes: number): number {
  return 1 + (bytes >> 11);
}
