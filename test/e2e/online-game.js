// The game of online-page.js, for a server that judges it.
import { defineGame, defineInput } from 'hitconfirm';
import { rules } from './online-rules.js';

export const game = defineGame(rules(defineInput));
