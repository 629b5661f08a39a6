import { keyboard } from 'hitconfirm';
import { playOnline } from 'hitconfirm/online';
import Phaser from 'phaser';
import { game, HEIGHT, type Pad, WIDTH } from './game.js';
import { TagScene } from './scene.js';

const input = keyboard<Pad>({ left: 'ArrowLeft', right: 'ArrowRight', up: 'ArrowUp', down: 'ArrowDown' });
const scene = new TagScene(input);
new Phaser.Game({ type: Phaser.CANVAS, width: WIDTH, height: HEIGHT, scene });

// It has no `render`, since Phaser draws. It keeps the match going in a hidden tab, where Phaser stands still.
playOnline({ game, input }).on('match', (match): void => {
  scene.match = match;
});
