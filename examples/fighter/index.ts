export { bot } from './bot.js';
export { CHARACTERS, type CharacterId } from './characters.js';
export { CONTROLS, controls, versusControls } from './controls.js';
export { type FightMatch, game } from './game.js';
export { input, type Pad } from './input.js';
export { drawPortrait } from './view/portrait.js';
export { createView, type FightView } from './view/view.js';
