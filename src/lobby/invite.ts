import { isRoomCode } from '../../signaling/messages.js';
import { checkOption } from './cancellable.js';

/** A link to `page`, by default this one, that names the room. The code is in the fragment, so no server logs it. */
export function inviteLink(room: { readonly code: string }, page: string | URL = globalThis.location?.href): string {
  checkOption('room', room, 'a Room', isRoomCode(room?.code));
  const url = parse(page);
  checkOption('page', page, 'an address such as "https://example.com/play"', !!url);
  return new URL(`#${new URLSearchParams({ room: room.code })}`, url).href;
}

/** The room code in an invite link, by default this page's address. Undefined if it holds none. */
export function inviteCode(link: string | URL = globalThis.location?.href): string | undefined {
  const code = new URLSearchParams(parse(link)?.hash.slice(1)).get('room');
  return isRoomCode(code) ? code : undefined;
}

function parse(address: string | URL): URL | undefined {
  try {
    return new URL(address, globalThis.location?.href);
  } catch {
    return undefined;
  }
}
