import { createLocalMatch, type Match, type Room, runLoop } from 'hitconfirm';
import { GameState } from 'hitconfirm/world';
import { failureNotice, matchNotice } from '../shared/notices.js';
import { type Notice, showNotice } from '../shared/page.js';
import { code, followMatch, inRoom, playsItself, query, setUpLinks } from '../shared/room-page.js';
import { autopilot, controls } from './controls.js';
import { type Arena, defineArena, type Pad, SEATS } from './game.js';
import { bindHud } from './hud.js';
import { bindStage } from './stage.js';
import { TEAMS } from './teams.js';

const players: number = Math.max(2, Math.min(SEATS, Math.trunc(Number(query.get('players'))) || 2));

async function main(): Promise<void> {
  setUpLinks({ players: String(players) });
  const response = await fetch('arena.json');
  if (!response.ok) throw new Error(`Could not load arena.json: the server said ${response.status}`);
  const game = defineArena(await response.text());
  if (!code) return play(createLocalMatch({ game, localPlayers: [{}] }));

  await inRoom(code, players, async (room): Promise<void> => {
    showNotice({
      title: `Waiting for ${room.size} players`,
      detail: 'Bots take the other seats.',
      actions: ['invite', 'bot'],
    });
    play(await room.play(game), room);
  });
}

function play(match: Match<Pad, Arena>, room?: Room): void {
  const stage = bindStage(match);
  bindHud(match);
  followMatch(match, { room, notice: () => noticeOf(match, !room), afterDesync: 'Reload every tab.' });
  runLoop(match, {
    input: playsItself ? autopilot(match) : controls(),
    render: ({ state, alpha }): void => stage.sync(state, alpha),
  });
}

function noticeOf(match: Match<Pad, Arena>, offline: boolean): Notice | undefined {
  const notice = matchNotice(match, match.stats, match.pausedBy ?? 0);
  if (match.status !== 'ended' || !['finished', 'time'].includes(match.result?.reason ?? '')) return notice;
  // The result lists players only, and a team of bots can win too.
  const team = TEAMS[match.state?.first(GameState)?.winner ?? -1];
  const title = team ? `${team.name} team wins` : 'Draw';
  return offline ? { title, actions: ['rematch'] } : { ...notice, title };
}

main().catch((error: unknown): void => showNotice(failureNotice(error)));
