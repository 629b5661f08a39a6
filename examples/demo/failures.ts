import { HitconfirmError } from 'hitconfirm';
import { address, currentPlace } from './address.js';
import type { Notice } from './notice.js';

const REJOIN: Notice['actions'] = ['retry', 'new-room', 'to-menu'];

export const NETWORK_DOWN: Notice = {
  title: 'Your network is down',
  detail: 'This page goes on by itself when it is back.',
  actions: ['to-menu'],
};

const ADVICE: Record<string, Notice> = {
  'room-not-found': {
    title: 'There is no such room',
    detail: 'The link is wrong, or has expired because its players have left. Ask them for a new link.',
  },
  'invalid-code': {
    title: 'That is not a room code',
    detail: 'Copy the whole link again, or start a new room.',
    actions: ['new-room', 'to-menu'],
  },
  'connection-failed': { title: 'Could not connect to the other player' },
  kicked: { title: 'Your seat was freed', detail: 'This page was away for too long.' },
  'game-version': { title: 'The games differ', detail: 'Reload, to get the latest version.' },
  replaced: { title: 'Another tab took this seat', detail: 'Play on in that tab, and close this one.' },
  mismatch: { title: 'The games differ', detail: 'Both sides must reload, to get the same version.' },
  diverged: { title: 'The games differ', detail: "Reload, to get the players' version." },
  'spectators-refused': { title: 'This match cannot be watched', detail: 'Ask the players to use Invite a friend.' },
  timeout: { title: 'Nobody answered in time', detail: 'Check your connection, and try again.' },
  unsupported: { title: 'This browser cannot play online', detail: 'Turn WebRTC on, or fight the bot from the menu.' },
};

export function serverAway(): Notice {
  if (!address.peerJsUrl) {
    return { title: 'Cannot reach the server', detail: 'Start it with npm start.', actions: ['retry', 'to-menu'] };
  }
  const detail = 'Check its address under Transport, or empty that field and press Switch.';
  return { title: 'Cannot reach the PeerJS server', detail, actions: ['retry', 'to-menu'] };
}

/** What went wrong, and what to do about it. */
export function explain(error: unknown): Notice {
  const code = error instanceof HitconfirmError ? error.code : '';
  if (code === 'signaling-unreachable' || code === 'signaling-lost') return serverAway();
  if (address.peerJsUrl && code === 'unsupported' && (currentPlace().quick || currentPlace().watch)) {
    const detail =
      'Quick match and watching need a hitconfirm server. Invite a friend, or empty Transport and press Switch.';
    return { title: 'PeerJS cannot do that', detail, actions: ['to-menu'] };
  }
  const message = error instanceof Error ? error.message : String(error);
  const detail = `${message.replace(/\.$/, '')}. Join again, or go to the menu.`;
  return { detail, actions: REJOIN, ...(ADVICE[code] ?? { title: 'Cannot play' }) };
}

export function explainReplay(error: unknown): Notice {
  const code = error instanceof HitconfirmError ? error.code : '';
  const detail = ['mismatch', 'newer-format', 'diverged'].includes(code)
    ? 'It is from another version of the game. Open it in the version that saved it.'
    : 'It is damaged, or not a replay. Choose a .hcr file that was saved after a match.';
  return { title: 'Cannot open this replay', detail, actions: ['to-menu'] };
}
