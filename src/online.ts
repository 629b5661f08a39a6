export type { OnlineOptions } from './online/options.js';
export { type Online, type OnlineEvents, playOnline } from './online/play-online.js';
export type { Cause, OnlineStatus } from './online/status.js';
export type { PanelTexts } from './online/texts.js';
