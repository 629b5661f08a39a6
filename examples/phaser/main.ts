import { joinRoom, type Match, runLoop } from 'hitconfirm';
import { simplePeer } from 'hitconfirm/simple-peer';
import Phaser from 'phaser';
import { game, HEIGHT, type Pad, type Tag, WIDTH } from './game.js';
import { TagScene } from './scene.js';

function say(text: string): void {
  document.querySelector('p')?.replaceChildren(text);
}

/** Phaser stands still in a hidden tab, which the opponent would take for a lost connection. */
function keepPlayingWhileHidden(match: Match<Pad, Tag>): void {
  let stop: (() => void) | undefined;
  const follow = (): void => {
    stop?.();
    stop = document.hidden ? runLoop(match, { input: () => ({}) }) : undefined;
  };
  document.addEventListener('visibilitychange', follow);
  follow();
}

try {
  const url = new URLSearchParams(location.search).get('server') ?? 'ws://localhost:8080';
  const room = await joinRoom({ transport: simplePeer({ url }), game, code: 'phaser', create: true });
  addEventListener('pagehide', () => room.leave());
  const match = await room.play(game);
  match.on('running', () => say(`You start on the ${match.players[0].local ? 'left' : 'right'}. Use the arrow keys.`));
  match.on('ended', () => say('The other player has gone. Reload to play again.'));
  keepPlayingWhileHidden(match);
  new Phaser.Game({ type: Phaser.CANVAS, width: WIDTH, height: HEIGHT, scene: new TagScene(match) });
} catch (error) {
  say(`${(error as Error).message} (Is "npx hitconfirm serve" running?)`);
}
