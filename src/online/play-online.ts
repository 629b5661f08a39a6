import { checkOption, invalid } from '../base/error.js';
import { Listeners } from '../context/events.js';
import { inviteLink, inviteText } from '../lobby/invite.js';
import type { Room } from '../lobby/room.js';
import { simplePeer } from '../lobby/simple-peer-connector.js';
import type { Match } from '../match/match.js';
import type { GameTypes } from '../rollback/game-types.js';
import { roomKey, SAME_ORIGIN_PATH } from '../wire/signaling.js';
import type { Destination } from './entering.js';
import type { Online } from './online.js';
import { checkOnlineOptions, type OnlineOptions } from './options.js';
import { showPanel } from './panel.js';
import { saveSeat, takeSavedSeat } from './saved-seat.js';
import type { OnlineStatus } from './status.js';
import { Visit } from './visit.js';

const STATUS_MS: number = 100;
const MATCH_NEWS = ['waiting', 'running', 'paused', 'ended', 'interrupted', 'resumed', 'peerLeft'] as const;

/** Puts a game online: it finds a room, runs each match, survives reloads, and tells the player what is going on. */
export function playOnline<Input, State, Types extends GameTypes = GameTypes>(
  options: OnlineOptions<Input, State, Types>,
): Online<Input, State, Types> {
  checkOnlineOptions(options);
  const transport = options.transport ?? simplePeer({ url: options.server ?? SAME_ORIGIN_PATH });
  const isSearch = !!(options.quickMatch || options.ranked);
  const followsLink = !isSearch && options.code === undefined;
  const mode = options.ranked ? 'ranked' : isSearch ? 'quick' : options.watch ? 'watch' : 'room';
  const linkedCode = (): string | undefined => (followsLink ? inviteText(location.href) : undefined);
  if (options.watch && followsLink && linkedCode() === undefined)
    throw invalid('watch needs a code, or a page with an invite link');
  const listeners = new Listeners<(event: never) => void>();
  const left = new AbortController();
  const { signal } = left;
  let visit: Visit<Input, State> | undefined;
  let status: OnlineStatus = { kind: 'connecting' };
  let invite = '';
  let shown: unknown[] = [];

  const emit = (name: string, event: unknown): void => {
    for (const listener of listeners.of(name)) {
      try {
        listener(event as never);
      } catch (error) {
        reportError(error);
      }
    }
  };

  const refresh = (): void => {
    const fresh = signal.aborted ? ({ kind: 'left' } as const) : (visit?.readStatus() ?? status);
    const { room, match } = online;
    if (JSON.stringify(fresh) !== JSON.stringify(status)) status = fresh;
    if (room !== shown[1]) {
      invite = room && !isSearch ? inviteLink(room) : '';
      if (invite && followsLink && linkedCode() !== room?.code) history.replaceState(history.state, '', invite);
    }
    const now = [status, room, match];
    if (now.every((each, at) => each === shown[at])) return;
    shown = now;
    emit('changed', status);
  };

  const began = (match: Match<Input, State>): void => {
    // After the game's own listeners, which may answer the news before it is shown.
    for (const name of MATCH_NEWS) match.on(name, (): void => queueMicrotask(refresh));
    emit('match', match);
    refresh();
  };

  const go = (destination: Destination): void => {
    if (signal.aborted) return;
    const last = visit;
    visit = new Visit(options, transport, destination, { changed: refresh, began });
    void last?.leave();
    void visit.run();
    refresh();
  };

  const start = (): void => {
    if (signal.aborted || visit) return;
    const saved = takeSavedSeat(mode);
    const code = options.code ?? linkedCode();
    const isBack = saved && (code === undefined || roomKey(`${code}`) === roomKey(saved.code));
    go(isBack ? { ...saved, source: 'own' } : { code, source: followsLink ? 'link' : 'own' });
  };

  const online: Online<Input, State> = {
    get status(): OnlineStatus {
      return status;
    },
    get invite(): string {
      return invite;
    },
    get room(): Room | undefined {
      return visit?.room;
    },
    get match(): Match<Input, State> | undefined {
      return visit?.meeting?.match;
    },
    on(name: string, listener: (event: never) => void): () => void {
      checkOption('An event of playOnline', name, 'changed or match', name === 'changed' || name === 'match');
      checkOption('A listener', listener, 'a function', typeof listener === 'function');
      return listeners.add(name, listener);
    },
    restart: (): void => go(isSearch ? { source: 'own' } : (visit?.destination ?? { source: 'own' })),
    join(code?: string): void {
      if (isSearch || (options.watch && !code)) throw invalid('join is for a room with an invite');
      go({ code, source: 'typed' });
    },
    async leave(): Promise<void> {
      left.abort();
      clearInterval(timer);
      refresh();
      await visit?.leave();
    },
  };

  // A link that differs only in its fragment loads no new page.
  const followLink = (): void => {
    const code = linkedCode();
    if (code !== undefined && code !== visit?.destination.code) go({ code, source: 'link' });
  };
  addEventListener('hashchange', followLink, { signal });
  // Firefox has closed the sockets by `pagehide`, and phones raise no `beforeunload`.
  for (const name of ['beforeunload', 'pagehide']) addEventListener(name, () => visit?.mayUnload(), { signal });
  addEventListener('pagehide', () => visit?.unload((seat) => saveSeat(mode, seat)), { signal });
  // The Back button can bring the page back as it was, but without its connections.
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload(), { signal });
  const timer = setInterval(refresh, STATUS_MS);
  if (options.ui !== false) showPanel(online, mode, followsLink, options.ui === true ? {} : (options.ui ?? {}));
  // Later, so that the caller can listen first, and a page that leaves at once, as under React, keeps its saved seat.
  queueMicrotask(start);
  return online as Online<Input, State, Types>;
}
