export { followMatch } from './online/follow-match.js';
export type { Online, OnlineEvents } from './online/online.js';
export type { OnlineOptions } from './online/options.js';
export { playOnline } from './online/play-online.js';
export type { Cause, OnlineStatus } from './online/status.js';
export type { PanelTexts } from './online/texts.js';
