// The ways into a room. `playOnline` does the rest: reloads, rejoining and the next opponent.
import type { Connector } from 'hitconfirm';
import { peerJs } from 'hitconfirm/peerjs';
import { simplePeer } from 'hitconfirm/simple-peer';
import { address, type Place } from './address.js';
import { OnlineScreens } from './online-screens.js';

/** Seats for spectators need a hitconfirm server. */
const SEATS: { spectators?: number } = address.peerJsUrl ? {} : { spectators: 16 };

export function connector(): Connector {
  return address.peerJsUrl ? peerJs({ url: address.peerJsUrl }) : simplePeer({ url: '/' });
}

export function playInRoom(signal: AbortSignal, place: Place): void {
  new OnlineScreens({ transport: connector(), code: codeOf(place), room: SEATS }, signal);
}

export function playQuickMatch(signal: AbortSignal): void {
  new OnlineScreens({ transport: connector(), quickMatch: true }, signal);
}

export function watchRoom(signal: AbortSignal, place: Place): void {
  new OnlineScreens({ transport: connector(), code: codeOf(place), watch: true }, signal);
}

/** With no code, `playOnline` follows the page's invite link or makes one. Bots that have neither meet in one room. */
function codeOf({ host, invite, room }: Place): string | undefined {
  return host || invite ? undefined : room || 'DEMO';
}
