import { editControls } from './controls-screen.js';
import { visitLobby } from './lobby.js';
import type { Route } from './menu.js';
import { playBot, playVersus } from './offline.js';
import { playInRoom, playQuickMatch, watchRoom } from './online.js';
import { watchReplay } from './replay-viewer.js';
import { train } from './training.js';

/** The first route whose key is in the address is taken. The menu has its buttons in this order too. */
export const ROUTES: readonly Route[] = [
  { key: 'quick', activity: playQuickMatch, button: { id: 'quick-match', label: 'Quick match', needsServer: true } },
  { key: 'host', activity: playInRoom, button: { id: 'host', label: 'Invite a friend' } },
  { key: 'lobby', activity: visitLobby, button: { id: 'lobby', label: 'Open a lobby', needsServer: true } },
  { key: 'versus', activity: playVersus, button: { id: 'versus', label: 'Local versus' } },
  { key: 'solo', activity: playBot, button: { id: 'solo', label: 'Fight the bot' } },
  { key: 'training', activity: train, button: { id: 'training', label: 'Training' } },
  { key: 'controls', activity: editControls, button: { id: 'controls', label: 'Controls' } },
  { key: 'replay', activity: watchReplay },
  { key: 'watch', activity: watchRoom },
  { key: 'invite', activity: playInRoom },
  { key: 'room', activity: playInRoom },
  { key: 'bot', activity: playInRoom },
];
