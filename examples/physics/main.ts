import type { Match } from 'hitconfirm';
import { withConditions } from 'hitconfirm/testing';
import { watch } from 'hitconfirm/world';
import { element, setText } from '../shared/page.js';
import { smoothPoses } from '../shared/poses.js';
import { announce, playSoloOrOnline, query } from '../shared/solo-or-online.js';
import { autopilot, controls } from './controls.js';
import { drawOutlines, drawPitch } from './draw.js';
import { type Pad, type Pitch, Referee } from './game.js';
import { loadBallGame } from './pitch.js';

/** Milliseconds added to all that this tab sends, to feel rollbacks on one machine. */
const lag: number = Math.max(0, Math.min(1000, Number(query.get('lag')) || 0));
let shown: Match<Pad, Pitch> | undefined;
let poses: ReturnType<typeof smoothPoses>;

async function main(): Promise<void> {
  const { game, physics } = await loadBallGame();
  const context = element<HTMLCanvasElement>('canvas').getContext('2d');
  if (!context) throw new Error('This browser cannot draw on a canvas');
  const outlines = element<HTMLInputElement>('#outlines');
  playSoloOrOnline({
    game,
    match: { wrap: (transport) => withConditions(transport, { delay: lag }) },
    keys: controls(),
    autopilot,
    attach,
    render({ state }): void {
      drawPitch(context, state, poses(), nameOf);
      if (outlines.checked) drawOutlines(context, physics.of(state).debugLines().vertices);
    },
    soloResult: ({ result }): string => (result?.winners.length ? 'You win' : 'The bot wins'),
  });
}

function attach(match: Match<Pad, Pitch>): void {
  shown = match;
  poses = smoothPoses(match);
  const showScores = (goals: number[]): void => {
    for (const [team, count] of goals.entries()) setText(`#score-${team}`, count);
  };
  // Confirmed, so that the page never tells of a goal that a rollback takes back.
  watch(match, Referee, 'goals', showScores, { confirmed: true });
  watch(match, Referee, 'scored', (scored): void => setText('#call', scored ? 'Goal!' : ''), { confirmed: true });
}

function nameOf(team: number): string {
  const player = shown?.players[team];
  return !player ? 'Bot' : player.local ? 'You' : `P${team + 1}`;
}

main().catch((error: Error): void => announce(error.message));
