import { HitconfirmError } from 'hitconfirm';
import { failureNotice } from '../shared/notices.js';
import type { Notice } from '../shared/page.js';
import { address, currentPlace } from './address.js';

const REJOIN: Notice['actions'] = ['retry', 'new-room', 'to-menu'];

export const SERVER_AWAY: Notice = {
  title: 'The server went away',
  detail: 'Trying to reach it again.',
  actions: ['retry', 'to-menu'],
};

export const STOOD_UP: Notice = {
  title: 'The opponent left',
  detail: 'Join again to find another.',
  actions: ['retry', 'to-menu'],
};

const ADVICE: Record<string, Notice> = {
  'room-not-found': {
    title: 'There is no such room',
    detail: 'The link is wrong, or has expired because its players have left. Ask them for a new link.',
  },
  'invalid-code': { title: 'That is not a room code', detail: 'Copy the whole link again, or start a new room.' },
  'room-full': {
    title: 'This room is full',
    detail: 'Ask for the spectate link, or start a new room. A closed tab keeps its seat for half a minute at most.',
  },
  kicked: { title: 'Your seat was freed', detail: 'This page was away for too long.' },
  'rejoin-refused': { title: 'The match went on without you', detail: 'Join again for a new one.' },
  replaced: { title: 'Another tab took this seat', detail: 'Play on in that tab, and close this one.' },
  mismatch: { title: 'The games differ', detail: 'Both sides must reload, to get the same version.' },
  diverged: { title: 'The games differ', detail: "Reload, to get the players' version." },
  'spectators-refused': { title: 'This match cannot be watched', detail: 'Ask the players to use Invite a friend.' },
  timeout: { title: 'Nobody answered in time', detail: 'Check your connection, and try again.' },
  unsupported: { title: 'This browser cannot play online', detail: 'Turn WebRTC on, or fight the bot from the menu.' },
};

/** What went wrong, and what to do about it. */
export function explain(error: unknown): Notice {
  const code = error instanceof HitconfirmError ? error.code : '';
  if (address.peerJsUrl && code.startsWith('signaling-')) {
    const detail = 'Check its address under Transport, or empty that field and press Switch.';
    return { title: 'Cannot reach the PeerJS server', detail, actions: ['retry', 'to-menu'] };
  }
  if (address.peerJsUrl && code === 'unsupported' && (currentPlace().quick || currentPlace().watch)) {
    const detail =
      'Quick match and watching need a hitconfirm server. Invite a friend, or empty Transport and press Switch.';
    return { title: 'PeerJS cannot do that', detail, actions: ['to-menu'] };
  }
  if (code === 'peer-left' && currentPlace().quick) return STOOD_UP;
  const notice = { ...failureNotice(error), ...ADVICE[code], actions: REJOIN };
  const isRaw = error instanceof Error && notice.detail === error.message;
  return isRaw ? { ...notice, detail: `${error.message.replace(/\.$/, '')}. Join again, or go to the menu.` } : notice;
}

export function explainReplay(error: unknown): Notice {
  const code = error instanceof HitconfirmError ? error.code : '';
  const detail = ['mismatch', 'newer-format', 'diverged'].includes(code)
    ? 'It is from another version of the game. Open it in the version that saved it.'
    : 'It is damaged, or not a replay. Choose a .hcr file that was saved after a match.';
  return { title: 'Cannot open this replay', detail, actions: ['to-menu'] };
}
