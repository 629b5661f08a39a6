export { bot } from './bot.js';
export { CHARACTERS, type CharacterId } from './characters.js';
export { ACTION_LABELS, controlHelp, controlLabel, TECHNIQUES } from './control-help.js';
export { ACTIONS, type Action, controls, DEFAULT_LAYOUTS, type Layout, type Layouts } from './controls.js';
export { type FightMatch, game } from './game.js';
export { input, type Pad } from './input.js';
export type { FightPick } from './types.js';
export { drawPortrait } from './view/portrait.js';
export { createView, type FightView } from './view/view.js';
