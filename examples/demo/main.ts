import { type InputSource, joinRoom, type Match, type Room, runLoop, type Transport } from 'hitconfirm';
import { peerJs } from 'hitconfirm/peerjs';
import { simplePeer } from 'hitconfirm/simple-peer';
import { type ConditionedTransport, withConditions } from 'hitconfirm/testing';
import { failureNotice, matchNotice } from '../shared/notices.js';
import { element, type Notice, showNotice } from '../shared/page.js';
import { bot } from './bot.js';
import { controls } from './controls.js';
import { game, type Hit, lineUp, type Pad, type State } from './game.js';
import { Scene, type Spark } from './scene.js';
import { code, conditions, peerJsUrl, players, playsItself, setUpSettings } from './settings.js';
import { StatsPanel } from './stats-panel.js';

const REFRESH_MS: number = 100;

const scene: Scene = new Scene(element<HTMLCanvasElement>('canvas'));

async function main(): Promise<void> {
  let link: ConditionedTransport | undefined;
  setUpSettings((): void => {
    if (link) link.conditions = conditions();
  });
  element('#retry').onclick = (): void => location.reload();
  showLineUp(players);
  showNotice({ title: 'Joining the room' });

  const connector = peerJsUrl ? peerJs({ url: peerJsUrl }) : simplePeer({ url: '/' });
  const room = await joinRoom({ transport: connector, code, create: true, size: players });
  addEventListener('pagehide', (): Promise<void> => room.leave());
  showLineUp(room.size);
  const waiting: Notice = {
    title: room.size > 2 ? `Waiting for ${room.size} players` : 'Waiting for an opponent',
    detail: 'Open this address in another tab or window.',
    actions: ['invite', 'bot'],
  };
  const offline: Notice = { title: 'The server went away', detail: 'Trying to reach it again.', actions: ['retry'] };
  showNotice(waiting);
  const stopTelling = room.on('onlineChanged', (online): void => showNotice(online ? waiting : offline));
  const wrap = (transport: Transport): Transport => {
    link = withConditions(transport, conditions());
    return link;
  };
  try {
    play(await room.play(game, { wrap }), room);
  } catch (error) {
    room.leave();
    throw error;
  } finally {
    stopTelling();
  }
}

function showLineUp(count: number): void {
  const state = lineUp(count);
  scene.draw({ state, previous: state, alpha: 0 }, -1);
}

function play(match: Match<Pad, State>, room: Room): void {
  const refresh = watch(match, room);
  const source = playsItself ? bot(match) : controls();
  let refreshedAt = 0;
  const input: InputSource<Pad> = (localPlayer) => {
    // A hidden tab gets no frames and hardly any timers, but it is still asked for input.
    if (performance.now() - refreshedAt > REFRESH_MS) {
      refreshedAt = performance.now();
      queueMicrotask(refresh);
    }
    return source(localPlayer);
  };

  match.onEffect<Hit, Spark>('hit', {
    play: (effect): Spark => scene.addSpark(effect),
    cancel: (_, spark): void => scene.removeSpark(spark),
  });
  match.onEffect('ko', {
    confirm(): void {
      scene.knockedOut = true;
    },
  });
  match.on('ended', (): void => {
    scene.knockedOut = false;
    if (playsItself) match.rematch();
  });

  const togglePause = (): void => (match.status === 'paused' ? match.resume() : match.pause());
  element('#pause').onclick = togglePause;
  element('#resume').onclick = togglePause;
  element('#rematch').onclick = (): void => {
    match.rematch();
    refresh();
  };
  addEventListener('keydown', ({ code: key, repeat }): void => {
    if (key === 'Escape' && !repeat) element('#pause').click();
  });

  runLoop(match, {
    input,
    render: (view): void =>
      scene.draw(
        view,
        match.players.findIndex(({ local }) => local),
      ),
  });
}

/** Keeps the notice, the pause button and the stats true to the match. Returns the function that does so at once. */
function watch(match: Match<Pad, State>, room: Room): () => void {
  const panel = new StatsPanel(match);
  let failure: Notice | undefined;
  let pausedBy = 0;
  const refresh = (): void => {
    const { stats, status } = match;
    panel.show(stats);
    showNotice(failure ?? matchNotice(match, stats, pausedBy));
    element<HTMLButtonElement>('#pause').disabled = status !== 'running' && status !== 'paused';
    // Frees the seat, so that a newcomer does not wait for a match that is over.
    if (status === 'ended' && (failure || stats.peers.every((peer) => peer.status === 'gone'))) room.leave();
  };
  const fail = (error: unknown): void => {
    failure ??= failureNotice(error);
  };
  match.on('paused', ({ player }): void => {
    pausedBy = player;
  });
  match.on('error', fail);
  match.on('desync', ({ tick }): void => fail(`The players' games differ since tick ${tick}. Reload every tab.`));
  addEventListener('error', ({ error }): void => {
    if (match.closed) fail(error);
  });
  for (const name of ['waiting', 'running', 'paused', 'ended', 'peerLeft'] as const) match.on(name, refresh);
  // For the countdown, since a stalled match asks for no input.
  setInterval(refresh, 2.5 * REFRESH_MS);
  return refresh;
}

main().catch((error: unknown): void => {
  const notice = failureNotice(error);
  // The usual advice is about this page's own server.
  showNotice(peerJsUrl && error instanceof Error ? { ...notice, detail: error.message } : notice);
});
