import { checkOption } from '../base/error.js';
import { isRoomCode } from '../wire/signaling.js';
import { parseAddress } from './address.js';

/**
 * A link to `page`, by default this one, that names the room. The code is in the fragment, so no server logs it. A
 * route there, such as `#/versus`, is kept.
 */
export function inviteLink(room: { readonly code: string }, page: string | URL = globalThis.location?.href): string {
  checkOption('room', room, 'a Room', isRoomCode(room?.code));
  const url = parseAddress(page);
  checkOption('page', page, 'an address such as "https://example.com/play"', !!url);
  const { route, query } = readFragment(url);
  // Without a route the fragment is an anchor, or may hold a secret such as a sign-in token.
  const kept = route ? query.split('&').filter((pair) => pair && !/^room(=|$)/.test(pair)) : [];
  const pairs = [...kept, new URLSearchParams({ room: room.code })].join('&');
  return new URL(route ? `#${route}?${pairs}` : `#${pairs}`, url).href;
}

/** The room code in an invite link, by default this page's address. Undefined if it holds none. */
export function inviteCode(link: string | URL = globalThis.location?.href): string | undefined {
  const code = inviteText(link);
  return isRoomCode(code) ? code : undefined;
}

/** What a link has in the place of a code, which may have been cut off. */
export function inviteText(link: string | URL): string | undefined {
  return new URLSearchParams(readFragment(parseAddress(link)).query).get('room') ?? undefined;
}

/** A route begins with `!` or is a path, and has its own query after `?`. Any other fragment is all query. */
function readFragment(url: URL | undefined): { route: string; query: string } {
  const fragment = url?.hash.slice(1) ?? '';
  if (!/^(!|[^=]*[/?])/.test(fragment)) return { route: '', query: fragment };
  const [route] = fragment.split(/\?|&(?=room=)/);
  return { route, query: fragment.slice(route.length + 1) };
}
