import * as v from 'valibot';
import { invalid } from '../base/error.js';
import { readValue } from '../bytes/shapes.js';

/** `seat` is the server's token for the seat. */
const REJOIN = /* @__PURE__ */ v.object({ id: v.string(), code: v.string(), seat: v.string(), ticket: v.string() });

/** What a page needs after a reload. With it, it can play on or learn the verdict even if its seat is gone. */
export type Rejoin = Readonly<v.InferOutput<typeof REJOIN>>;

export function writeRejoin(rejoin: Rejoin): string {
  return JSON.stringify(rejoin);
}

/** `code` is that of the room that the page is in now. */
export function readRejoin(token: string, code: string): Rejoin {
  try {
    const rejoin = readValue(REJOIN, JSON.parse(token));
    if (rejoin?.code === code) return rejoin;
  } catch {
    // Refused below, like the token of another room.
  }
  throw invalid("rejoin must be the token of this room's ranked match");
}
