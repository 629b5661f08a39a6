import { recall, remember } from './tab-storage.js';

const KEY: string = 'lobby seat';

/** What a reloaded page needs to go on in a lobby as before. */
export interface LobbySeat {
  code?: string | undefined;
  token?: string | undefined;
  /** While the member is in the queue. */
  character?: string | undefined;
  /** While it fights: the turn's name, and the match's token. */
  fight?: { readonly turn: string; readonly token: string } | undefined;
}

/** The tab's seat in this lobby, or a blank one. It is saved only as the page goes, or a duplicate would take it. */
export function keepSeat(code: string | undefined, signal: AbortSignal): LobbySeat {
  const saved: LobbySeat = JSON.parse(recall(KEY) ?? '{}');
  const seat = code && saved.code === code ? saved : {};
  remember(KEY, undefined);
  addEventListener('pagehide', (): void => remember(KEY, JSON.stringify(seat)), { signal });
  return seat;
}
