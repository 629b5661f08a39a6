import type { OnlineStatus } from 'hitconfirm/online';
import { currentPlace } from './address.js';
import { explain, NETWORK_DOWN, serverAway } from './failures.js';
import type { Notice } from './notice.js';

const INVITING: Notice = {
  title: 'Waiting for an opponent',
  detail: 'Send a friend the invite link below, or open it yourself.',
  actions: ['invite', 'bot'],
};
const SEARCHING: Notice = {
  title: 'Looking for an opponent',
  detail: 'You meet the next player who chooses Quick match.',
  actions: ['second-tab', 'practise', 'to-menu'],
};
const FULL: Notice = {
  title: 'This room is full',
  detail: 'Stay to take the next free seat, ask for the spectate link, or start a new room.',
  actions: ['new-room', 'to-menu'],
};
export const NO_FIGHT_YET: Notice = {
  title: 'Waiting for the players',
  detail: 'The fight shows here as soon as it is on.',
  actions: ['to-menu'],
};

/** What to say while there is no fight. */
export function roomNotice(status: OnlineStatus): Notice {
  switch (status.kind) {
    case 'connecting':
      if (!status.cause) return { title: 'Connecting' };
      return status.cause === 'network' ? NETWORK_DOWN : serverAway();
    case 'full':
      return FULL;
    case 'searching':
      return SEARCHING;
    case 'waiting':
      if (!currentPlace().watch) return INVITING;
      return status.freeSeats > 1 ? { ...NO_FIGHT_YET, title: 'The players have left' } : NO_FIGHT_YET;
    case 'failed':
      return explain(status.error);
    default:
      return { title: 'Connecting to the opponent' };
  }
}
