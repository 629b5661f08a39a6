import { inviteCode } from 'hitconfirm';

/** Where the player is: the values in the address's query, and as `invite` the code of an invite link. */
export type Place = Readonly<Record<string, string | undefined>>;

interface Address {
  readonly playsItself: boolean;
  /** A PeerJS server to meet on, in place of the one that serves this page. */
  readonly peerJsUrl: string;
}

/** The parts of the query that go along from place to place. */
const SETTINGS: string[] = ['peerjs', 'lag', 'loss'];

/** For an invite link that has lost its code. */
const NO_CODE: string = '-';

/** A switch such as `watch=0` is off, as if it were left out. */
export function currentPlace(): Place {
  const invite = inviteCode() ?? (/[#&]room=/.test(location.hash) ? NO_CODE : undefined);
  const given = [...new URLSearchParams(location.search)].filter(([name, value]) => name === 'room' || value !== '0');
  return { ...Object.fromEntries(given), invite };
}

export const address: Address = {
  get playsItself(): boolean {
    return currentPlace().bot === '1';
  },
  peerJsUrl: currentPlace().peerjs ?? '',
};

/** This page with `values` as its query, on the same transport. */
export function pageWith(values: Place): URL {
  const given = Object.entries({ ...values, peerjs: address.peerJsUrl }).filter(([, value]) => value);
  return Object.assign(new URL(location.href), { search: new URLSearchParams(given as string[][]), hash: '' });
}

/** The address of a place, with the settings that this page was opened with. */
export function addressOf(place: Place): URL {
  const here = currentPlace();
  return pageWith({ ...place, ...Object.fromEntries(SETTINGS.map((name) => [name, here[name]])) });
}
