import type { OnlineStatus } from './status.js';
import type { PanelTexts } from './texts.js';

export type Mode = 'room' | 'quick' | 'ranked' | 'watch';
export type Action = 'resume' | 'rematch' | 'cancel' | 'next' | 'newRoom' | 'retry' | 'reload';

type Text = keyof PanelTexts;

/** What the panel shows. */
export interface Notice {
  readonly title: Text;
  readonly detail?: Text | undefined;
  /** An error's own words, in place of a `detail`. */
  readonly message?: string | undefined;
  readonly values?: Record<string, number | undefined>;
  readonly actions?: readonly Action[];
  readonly invites?: boolean;
}

const FAILURES: Record<string, Text> = {
  'game-version': 'otherVersion',
  'signaling-version': 'otherVersion',
  'load-failed': 'otherVersion',
  'room-not-found': 'roomNotFound',
  'invalid-code': 'roomNotFound',
  'connection-failed': 'noRoute',
  replaced: 'replaced',
  kicked: 'removed',
  banned: 'removed',
};

/** Undefined while the screen is the game's. */
export function noticeOf(status: OnlineStatus, mode: Mode): Notice | undefined {
  const { cause } = status;
  const isPlayer = mode !== 'watch';
  switch (status.kind) {
    case 'connecting':
      return { title: cause ?? 'connecting', detail: cause && 'retrying' };
    case 'full':
      return { title: 'full', actions: ['newRoom'] };
    case 'searching':
      return {
        title: 'searching',
        detail: status.searchers ? 'searchers' : undefined,
        values: { searchers: status.searchers },
      };
    case 'waiting':
      return isPlayer ? { title: 'waiting', invites: true } : { title: 'waitingToWatch' };
    case 'starting':
      return { title: 'starting' };
    case 'paused':
      return { title: 'paused', values: { player: status.player + 1 }, actions: isPlayer ? ['resume'] : [] };
    case 'catching-up':
      return { title: 'catchingUp', values: { percent: status.percent } };
    case 'interrupted': {
      const seconds = status.secondsLeft;
      return { title: cause ?? 'interrupted', detail: seconds ? 'countdown' : undefined, values: { seconds } };
    }
    case 'ended':
      return endNotice(status, mode);
    case 'failed': {
      const title = FAILURES[status.error.code];
      const actions: Action[] = [title === 'otherVersion' ? 'reload' : 'retry', 'newRoom'];
      return { title: title ?? 'failed', message: title ? undefined : status.error.message, actions };
    }
    default:
      return undefined;
  }
}

function endNotice({ result, hasWon, rematch, cause }: OnlineStatus & { kind: 'ended' }, mode: Mode): Notice {
  const { winners, reason } = result;
  const decided = mode === 'watch' ? 'winner' : hasWon ? 'won' : 'lost';
  const title = winners.length ? decided : reason === 'connection-lost' ? (cause ?? 'connectionLost') : 'noWinner';
  const isDeserted = rematch === 'impossible' && (mode === 'room' || mode === 'quick');
  const news = ({ offered: 'rematchOffered', asked: 'rematchAsked' } as Record<string, Text>)[rematch];
  // A ranked page that has lost the server does not know what the server has ruled.
  const isVoid = reason === 'connection-lost' && !winners.length && mode !== 'ranked';
  const ending = isVoid ? 'noWinner' : reason === 'desync' ? 'desync' : undefined;
  const actions: Action[] = rematch === 'impossible' ? [] : [rematch === 'offered' ? 'cancel' : 'rematch'];
  if (mode === 'quick' || mode === 'ranked') actions.push('next');
  const detail = (title === cause ? undefined : cause) ?? news ?? ending ?? (isDeserted ? 'opponentLeft' : undefined);
  return { title, detail, values: { player: winners[0] + 1 }, actions, invites: isDeserted && mode === 'room' };
}
