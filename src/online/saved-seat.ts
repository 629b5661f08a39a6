import * as v from 'valibot';
import { REBUILT_KEY } from '../wire/signaling.js';

/** The tokens are those of the room and of a match that is on. */
const SEAT = v.object({ code: v.string(), token: v.optional(v.string()), rejoin: v.optional(v.string()) });

export type SavedSeat = v.InferOutput<typeof SEAT>;

/** Returns whether it could. It is called only as the page goes, or a duplicated tab would take the seat. */
export function saveSeat(mode: string, seat: SavedSeat): boolean {
  try {
    sessionStorage.setItem(keyOf(mode), JSON.stringify(seat));
    return true;
  } catch {
    return false;
  }
}

/** The seat that this tab had before it was reloaded. */
export function takeSavedSeat(mode: string): SavedSeat | undefined {
  try {
    const text = sessionStorage.getItem(keyOf(mode));
    const isRebuilt = sessionStorage.getItem(REBUILT_KEY);
    for (const key of [keyOf(mode), REBUILT_KEY]) sessionStorage.removeItem(key);
    return { ...v.parse(SEAT, JSON.parse(`${text}`)), ...(isRebuilt && { rejoin: undefined }) };
  } catch {
    return undefined;
  }
}

function keyOf(mode: string): string {
  return `hitconfirm seat ${mode} ${location.pathname}`;
}
