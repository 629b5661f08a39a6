import { createLocalMatch, joinRoom, type Match, type Room, runLoop } from 'hitconfirm';
import type { Physics2D } from 'hitconfirm/physics2d';
import { simplePeer } from 'hitconfirm/simple-peer';
import { withConditions } from 'hitconfirm/testing';
import { watch } from 'hitconfirm/world';
import { failureNotice, matchNotice } from '../shared/notices.js';
import { element, type Notice, setText, showNotice } from '../shared/page.js';
import { autopilot, controls } from './controls.js';
import { drawOutlines, drawPitch } from './draw.js';
import { type Pad, type Pitch, Referee } from './game.js';
import { loadBallGame } from './pitch.js';

const query: URLSearchParams = new URLSearchParams(location.search);
const code: string | null = query.get('room');
const playsItself: boolean = query.get('bot') === '1';
/** Milliseconds added to all that this tab sends, to feel rollbacks on one machine. */
const lag: number = Math.max(0, Math.min(1000, Number(query.get('lag')) || 0));

async function main(): Promise<void> {
  const link = (id: string, values: Record<string, string>): void => {
    element<HTMLAnchorElement>(id).search = new URLSearchParams(lag ? { ...values, lag: `${lag}` } : values).toString();
  };
  for (const id of ['#online', '#new-room']) link(id, { room: Math.random().toString(36).slice(2, 8).toUpperCase() });
  element('#retry').onclick = (): void => location.reload();
  element('#online').hidden = Boolean(code);
  setText('#where', code ? `Room ${code}` : 'Offline');

  const { game, physics } = await loadBallGame();
  if (!code) return play(createLocalMatch({ game, localPlayers: [{}] }), physics);

  link('#invite', { room: code });
  link('#bot', { room: code, bot: '1' });
  showNotice({ title: 'Joining the room' });
  const room = await joinRoom({ transport: simplePeer({ url: '/' }), code, create: true, size: 2 });
  addEventListener('pagehide', (): Promise<void> => room.leave());
  showNotice({ title: 'Waiting for an opponent', actions: ['invite', 'bot'] });
  try {
    play(await room.play(game, { wrap: (transport) => withConditions(transport, { delay: lag }) }), physics, room);
  } catch (error) {
    room.leave();
    throw error;
  }
}

function play(match: Match<Pad, Pitch>, physics: Physics2D, room?: Room): void {
  const context = element<HTMLCanvasElement>('canvas').getContext('2d');
  if (!context) throw new Error('This browser cannot draw on a canvas');
  const outlines = element<HTMLInputElement>('#outlines');
  let failure: Notice | undefined;
  const refresh = (): void => {
    const { stats, status } = match;
    showNotice(failure ?? noticeOf(match, !room));
    setText('#rollbacks', stats.total.rollbacks);
    setText('#desyncs', stats.total.desyncs);
    // Frees the seat, so that a newcomer does not wait for a match that is over.
    if (status === 'ended' && (failure || stats.peers.every((peer) => peer.status === 'gone'))) room?.leave();
  };
  const fail = (error: unknown): void => {
    failure ??= failureNotice(error);
  };
  // Confirmed, so that the page never tells of a goal that a rollback takes back.
  const showScores = (goals: number[]): void => {
    for (const [team, count] of goals.entries()) setText(`#score-${team}`, count);
  };
  watch(match, Referee, 'goals', showScores, { confirmed: true });
  watch(match, Referee, 'scored', (scored): void => setText('#call', scored ? 'Goal!' : ''), { confirmed: true });
  match.on('error', fail);
  match.on('desync', ({ tick }): void => fail(`The players' games differ since tick ${tick}. Reload both tabs.`));
  addEventListener('error', ({ error }): void => {
    if (match.closed) fail(error);
  });
  match.on('running', refresh);
  match.on('ended', (): void => {
    if (playsItself) match.rematch();
  });
  element('#rematch').onclick = (): void => void match.rematch();
  setInterval(refresh, 250);
  const nameOf = (team: number): string => {
    const player = match.players[team];
    return !player ? 'Bot' : player.local ? 'You' : `P${team + 1}`;
  };
  runLoop(match, {
    input: playsItself ? autopilot(match) : controls(),
    render: ({ state, alpha }): void => {
      drawPitch(context, state, alpha, nameOf);
      if (outlines.checked) drawOutlines(context, physics.of(state).debugLines().vertices);
    },
  });
}

function noticeOf(match: Match<Pad, Pitch>, offline: boolean): Notice | undefined {
  if (!offline || match.status !== 'ended') return matchNotice(match, match.stats, match.pausedBy ?? 0);
  // The result lists players only, and the bot is none.
  return { title: match.result?.winners.length ? 'You win' : 'The bot wins', actions: ['rematch'] };
}

main().catch((error: unknown): void => showNotice(failureNotice(error)));
