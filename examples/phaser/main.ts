import { HitconfirmError, joinRoom, type MatchOf, runLoop } from 'hitconfirm';
import { simplePeer } from 'hitconfirm/simple-peer';
import Phaser from 'phaser';
import { game, HEIGHT, WIDTH } from './game.js';
import { TagScene } from './scene.js';

function say(text: string): void {
  document.querySelector('p')?.replaceChildren(text);
}

async function playUntilAlone(match: MatchOf<typeof game>): Promise<void> {
  // Phaser stands still in a hidden tab, which the opponent would take for a lost connection.
  let stopStandIn: (() => void) | undefined;
  const followVisibility = (): void => {
    stopStandIn?.();
    stopStandIn = document.hidden ? runLoop(match, { input: () => ({}) }) : undefined;
  };
  document.addEventListener('visibilitychange', followVisibility);
  followVisibility();

  match.on('running', () => say(`You start on the ${match.players[0].local ? 'left' : 'right'}. Use the arrow keys.`));
  await new Promise((resolve) => match.on('peerLeft', resolve));
  document.removeEventListener('visibilitychange', followVisibility);
  match.close();
}

// The Back button can bring the page back as it was, without its seat.
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
try {
  const url = new URLSearchParams(location.search).get('server') ?? 'ws://localhost:8080';
  const room = await joinRoom({ transport: simplePeer({ url }), game, code: 'phaser', create: true });
  addEventListener('pagehide', () => room.leave());
  const scene = new TagScene('tag');
  new Phaser.Game({ type: Phaser.CANVAS, width: WIDTH, height: HEIGHT, scene });
  while (true) {
    scene.match = await room.play(game);
    await playUntilAlone(scene.match);
    say('Waiting for another player.');
  }
} catch (error) {
  const unreachable = error instanceof HitconfirmError && error.code.startsWith('signaling');
  say(unreachable ? 'Run "npx hitconfirm serve", and reload.' : (error as Error).message);
}
