import { GameState, type ViewBinding } from 'hitconfirm/world';
import { announce, playSoloOrOnline, query } from '../shared/solo-or-online.js';
import { autopilot, controls } from './controls.js';
import { defineArena, SEATS } from './game.js';
import { bindHud } from './hud.js';
import { bindStage } from './stage.js';
import { TEAMS } from './teams.js';

async function main(): Promise<void> {
  const response = await fetch('arena.json');
  if (!response.ok) throw new Error(`Could not load arena.json: the server said ${response.status}`);
  let stage: ViewBinding | undefined;
  playSoloOrOnline({
    game: defineArena(await response.text()),
    room: { size: Math.max(2, Math.min(SEATS, Math.trunc(Number(query.get('players'))) || 2)) },
    keys: controls(),
    autopilot,
    attach(match): void {
      stage?.clear();
      stage = bindStage(match);
      bindHud(match);
    },
    render: ({ state, alpha }): void => stage?.sync(state, alpha),
    soloResult({ state }): string {
      const team = TEAMS[state?.first(GameState)?.winner ?? -1];
      return team ? `${team.name} team wins` : 'Draw';
    },
  });
}

main().catch((error: Error): void => announce(error.message));
