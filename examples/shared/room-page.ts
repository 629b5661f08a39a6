// What the arena and the ball game do alike: play offline, or in the room that the address names.
import { joinRoom, type Match, type Room } from 'hitconfirm';
import { simplePeer } from 'hitconfirm/simple-peer';
import { failureNotice } from './notices.js';
import { element, type Notice, setText, showNotice } from './page.js';

export const query: URLSearchParams = new URLSearchParams(location.search);
export const code: string | null = query.get('room');
export const playsItself: boolean = query.get('bot') === '1';

const SERVER_AWAY: Notice = { title: 'The server went away', detail: 'Trying to reach it again.' };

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

interface RoomGame<Pad, State> {
  readonly size: number;
  readonly waiting: Notice;
  start(room: Room): Promise<Match<Pad, State>>;
  /** Runs and draws the match, and returns what `followMatch` does. */
  play(match: Match<Pad, State>): Promise<Notice>;
}

/** Keeps a seat in the room while the page is open, and plays whoever comes. */
export function stayInRoom<Pad, State>(code: string, game: RoomGame<Pad, State>): void {
  let visit = new AbortController();
  const enter = (): void => {
    visit.abort();
    visit = new AbortController();
    const { signal } = visit;
    playAllComers(code, game, signal).catch((error: unknown): void => {
      if (signal.aborted) return;
      visit.abort();
      showNotice(failureNotice(error));
    });
  };
  // Without a reload, which would end on the browser's error page if the server is still away.
  element('#retry').onclick = enter;
  addEventListener('pagehide', (): void => visit.abort());
  // The Back button can bring the page back as it was, without its seat.
  addEventListener('pageshow', ({ persisted }): void => {
    if (persisted) enter();
  });
  enter();
}

async function playAllComers<Pad, State>(code: string, game: RoomGame<Pad, State>, signal: AbortSignal): Promise<void> {
  showNotice({ title: 'Joining the room' });
  const room = await joinRoom({ transport: simplePeer({ url: '/' }), code, create: true, size: game.size, signal });
  signal.addEventListener('abort', (): void => void room.leave());
  let waiting = game.waiting;
  while (!signal.aborted) {
    const tell = (): void => showNotice(room.online ? waiting : SERVER_AWAY);
    tell();
    const match = await game.start(room).finally(room.on('onlineChanged', tell));
    const { title } = await game.play(match);
    match.close();
    waiting = { ...game.waiting, title, detail: 'The others have left. It starts again when somebody comes.' };
  }
}

/**
 * Keeps the notice and the counts true to the match, and offers rematches. It resolves to the last notice once all the
 * other peers have gone, and rejects if the match fails.
 */
export function followMatch<Pad, State>(match: Match<Pad, State>, notice: () => Notice | undefined): Promise<Notice> {
  let failure: unknown;
  const fail = (error: unknown): void => {
    failure ??= error;
  };
  const onPageError = ({ error }: ErrorEvent): void => {
    if (match.closed) fail(error);
  };
  match.on('error', fail);
  match.on('desync', ({ tick }): void => fail(`The players' games differ since tick ${tick}. Reload every tab.`));
  addEventListener('error', onPageError);
  match.on('ended', (): void => {
    if (playsItself) match.rematch();
  });
  element('#rematch').onclick = (): void => void match.rematch();

  let timer: ReturnType<typeof setInterval>;
  return new Promise<Notice>((resolve, reject): void => {
    const refresh = (): void => {
      const { stats, status, closed } = match;
      if (closed || (failure && status === 'ended')) {
        reject(failure ?? 'The seat in the room was lost.');
        return;
      }
      const shown = failure ? failureNotice(failure) : notice();
      showNotice(shown);
      setText('#rollbacks', stats.total.rollbacks);
      setText('#desyncs', stats.total.desyncs);
      const deserted = stats.peers.length > 0 && stats.peers.every((peer) => peer.status === 'gone');
      if (shown && status === 'ended' && deserted) resolve(shown);
    };
    match.on('running', refresh);
    timer = setInterval(refresh, 250);
  }).finally((): void => {
    clearInterval(timer);
    removeEventListener('error', onPageError);
  });
}
