import { createLocalMatch, type InputSource, type Match, runLoop } from 'hitconfirm';
import type { Physics2D } from 'hitconfirm/physics2d';
import { withConditions } from 'hitconfirm/testing';
import { watch } from 'hitconfirm/world';
import { failureNotice, matchNotice } from '../shared/notices.js';
import { element, type Notice, setText, showNotice } from '../shared/page.js';
import { code, followMatch, playsItself, query, setUpLinks, stayInRoom } from '../shared/room-page.js';
import { autopilot, controls } from './controls.js';
import { drawOutlines, drawPitch } from './draw.js';
import { type Pad, type Pitch, Referee } from './game.js';
import { loadBallGame } from './pitch.js';

/** Milliseconds added to all that this tab sends, to feel rollbacks on one machine. */
const lag: number = Math.max(0, Math.min(1000, Number(query.get('lag')) || 0));
const keys: InputSource<Pad> = controls();

async function main(): Promise<void> {
  setUpLinks(lag ? { lag: `${lag}` } : {});
  const { game, physics } = await loadBallGame();
  if (code) {
    stayInRoom(code, {
      size: 2,
      waiting: { title: 'Waiting for an opponent', actions: ['invite', 'bot'] },
      start: (room) => room.play(game, { wrap: (transport) => withConditions(transport, { delay: lag }) }),
      play: (match) => play(match, physics),
    });
  } else await play(createLocalMatch({ game, localPlayers: [{}] }), physics);
}

function play(match: Match<Pad, Pitch>, physics: Physics2D): Promise<Notice> {
  const context = element<HTMLCanvasElement>('canvas').getContext('2d');
  if (!context) throw new Error('This browser cannot draw on a canvas');
  const outlines = element<HTMLInputElement>('#outlines');
  // Confirmed, so that the page never tells of a goal that a rollback takes back.
  const showScores = (goals: number[]): void => {
    for (const [team, count] of goals.entries()) setText(`#score-${team}`, count);
  };
  watch(match, Referee, 'goals', showScores, { confirmed: true });
  watch(match, Referee, 'scored', (scored): void => setText('#call', scored ? 'Goal!' : ''), { confirmed: true });
  const nameOf = (team: number): string => {
    const player = match.players[team];
    return !player ? 'Bot' : player.local ? 'You' : `P${team + 1}`;
  };
  runLoop(match, {
    input: playsItself ? autopilot(match) : keys,
    render: ({ state, alpha }): void => {
      drawPitch(context, state, alpha, nameOf);
      if (outlines.checked) drawOutlines(context, physics.of(state).debugLines().vertices);
    },
  });
  return followMatch(match, () => noticeOf(match));
}

function noticeOf(match: Match<Pad, Pitch>): Notice | undefined {
  if (code || match.status !== 'ended') return matchNotice(match, match.stats, match.pausedBy ?? 0);
  // The result lists players only, and the bot is none.
  return { title: match.result?.winners.length ? 'You win' : 'The bot wins', actions: ['rematch'] };
}

main().catch((error: unknown): void => showNotice(failureNotice(error)));
