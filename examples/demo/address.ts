import { inviteCode } from 'hitconfirm';

const query: URLSearchParams = new URLSearchParams(location.search);

interface Address {
  readonly code: string | undefined;
  readonly watches: boolean;
  readonly searches: boolean;
  readonly playsItself: boolean;
  /** A PeerJS server to meet on, in place of the one that serves this page. */
  readonly peerJsUrl: string;
}

const playsItself: boolean = query.get('bot') === '1';
const searches: boolean = query.get('quick') === '1';

/** What the page was asked to do when it was opened. Bots with no code all meet in one room. */
export const address: Address = {
  code: inviteCode() ?? (query.get('room') || (playsItself && !searches ? 'DEMO' : undefined)),
  watches: query.get('watch') === '1',
  searches,
  playsItself,
  peerJsUrl: query.get('peerjs') ?? '',
};

/** This page with `values` as its query, on the same transport. */
export function pageWith(values: Record<string, string>): URL {
  const next = new URLSearchParams(values);
  if (address.peerJsUrl) next.set('peerjs', address.peerJsUrl);
  return Object.assign(new URL(location.href), { search: next.toString(), hash: '' });
}

/** Puts where the player is into the address bar, so that a reload comes back to it. */
export function setPlace(place: { room?: string; quick?: '1'; watch?: '1' }): void {
  const next = new URLSearchParams(location.search);
  for (const name of ['room', 'quick', 'watch']) next.delete(name);
  if (!place.room && !place.quick) next.delete('bot');
  history.replaceState(null, '', pageWith({ ...place, ...Object.fromEntries(next) }));
}
