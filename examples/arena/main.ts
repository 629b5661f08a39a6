import { createLocalMatch, type InputSource, runLoop } from 'hitconfirm';
import { GameState, type ViewBinding } from 'hitconfirm/world';
import { failureNotice, matchNotice } from '../shared/notices.js';
import { type Notice, showNotice } from '../shared/page.js';
import { code, followMatch, playsItself, query, setUpLinks, stayInRoom } from '../shared/room-page.js';
import { autopilot, controls } from './controls.js';
import type { ArenaMatch } from './game.js';
import { defineArena, type Pad, SEATS } from './game.js';
import { bindHud } from './hud.js';
import { bindStage } from './stage.js';
import { TEAMS } from './teams.js';

const players: number = Math.max(2, Math.min(SEATS, Math.trunc(Number(query.get('players'))) || 2));
const keys: InputSource<Pad> = controls();
let stage: ViewBinding | undefined;

async function main(): Promise<void> {
  setUpLinks({ players: String(players) });
  const response = await fetch('arena.json');
  if (!response.ok) throw new Error(`Could not load arena.json: the server said ${response.status}`);
  const game = defineArena(await response.text());
  const waiting: Notice = {
    title: `Waiting for ${players} players`,
    detail: 'Bots take the other seats.',
    actions: ['invite', 'bot'],
  };
  if (code) stayInRoom(code, { size: players, waiting, start: (room) => room.play(game), play });
  else await play(createLocalMatch({ game, localPlayers: [{}] }));
}

function play(match: ArenaMatch): Promise<Notice> {
  stage?.clear();
  stage = bindStage(match);
  bindHud(match);
  runLoop(match, {
    input: playsItself ? autopilot(match) : keys,
    render: ({ state, alpha }): void => stage?.sync(state, alpha),
  });
  return followMatch(match, () => noticeOf(match));
}

function noticeOf(match: ArenaMatch): Notice | undefined {
  const notice = matchNotice(match, match.stats, match.pausedBy ?? 0);
  if (match.status !== 'ended' || !['finished', 'time'].includes(match.result?.reason ?? '')) return notice;
  // The result lists players only, and a team of bots can win too.
  const team = TEAMS[match.state?.first(GameState)?.winner ?? -1];
  const title = team ? `${team.name} team wins` : 'Draw';
  return code ? { ...notice, title } : { title, actions: ['rematch'] };
}

main().catch((error: unknown): void => showNotice(failureNotice(error)));
