// What the arena and the ball game do alike: play offline, or in the room that the address names.
import { joinRoom, type Match, type Room } from 'hitconfirm';
import { simplePeer } from 'hitconfirm/simple-peer';
import { failureNotice } from './notices.js';
import { element, type Notice, setText, showNotice } from './page.js';

export const query: URLSearchParams = new URLSearchParams(location.search);
export const code: string | null = query.get('room');
export const playsItself: boolean = query.get('bot') === '1';

/** Every link to another room or tab carries `kept` in its query. */
export function setUpLinks(kept: Record<string, string>): void {
  const link = (id: string, values: Record<string, string>): void => {
    element<HTMLAnchorElement>(id).search = new URLSearchParams({ ...kept, ...values }).toString();
  };
  for (const id of ['#online', '#new-room']) link(id, { room: Math.random().toString(36).slice(2, 8).toUpperCase() });
  element('#retry').onclick = (): void => location.reload();
  element('#online').hidden = Boolean(code);
  setText('#where', code ? `Room ${code}` : 'Offline');
  if (!code) return;
  link('#invite', { room: code });
  link('#bot', { room: code, bot: '1' });
}

/** Leaves the room with the page, or if `play` fails. */
export async function inRoom(code: string, size: number, play: (room: Room) => Promise<void>): Promise<void> {
  showNotice({ title: 'Joining the room' });
  const room = await joinRoom({ transport: simplePeer({ url: '/' }), code, create: true, size });
  addEventListener('pagehide', (): Promise<void> => room.leave());
  try {
    await play(room);
  } catch (error) {
    room.leave();
    throw error;
  }
}

interface Telling {
  readonly room: Room | undefined;
  /** What to tell the player while nothing has failed. */
  notice(): Notice | undefined;
  readonly afterDesync: string;
}

/** Keeps the notice and the counts true to the match, and offers rematches. */
export function followMatch<Pad, State>(match: Match<Pad, State>, { room, notice, afterDesync }: Telling): void {
  let failure: Notice | undefined;
  const refresh = (): void => {
    const { stats, status } = match;
    showNotice(failure ?? notice());
    setText('#rollbacks', stats.total.rollbacks);
    setText('#desyncs', stats.total.desyncs);
    // Frees the seat, so that a newcomer does not wait for a match that is over.
    if (status === 'ended' && (failure || stats.peers.every((peer) => peer.status === 'gone'))) room?.leave();
  };
  const fail = (error: unknown): void => {
    failure ??= failureNotice(error);
  };
  match.on('error', fail);
  match.on('desync', ({ tick }): void => fail(`The players' games differ since tick ${tick}. ${afterDesync}`));
  addEventListener('error', ({ error }): void => {
    if (match.closed) fail(error);
  });
  match.on('running', refresh);
  match.on('ended', (): void => {
    if (playsItself) match.rematch();
  });
  element('#rematch').onclick = (): void => void match.rematch();
  setInterval(refresh, 250);
}
