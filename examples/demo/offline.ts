import { createLocalMatch } from 'hitconfirm';
import { bot, type FightPick, game } from '../fighter/index.js';
import { setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import { chooseCharacter, randomCharacter } from './character-select.js';
import { pairOfControls, playerControls } from './controls.js';
import { showLegend } from './legend.js';
import { MatchScreen } from './match-screen.js';
import { playerName } from './player-name.js';
import { showScreen } from './screens.js';
import { stageMatch } from './stage.js';

export async function playBot(signal: AbortSignal): Promise<void> {
  setText('#where', 'Against the bot');
  await practise(signal);
}

/** Fights the bot until `signal` aborts, which a search for an opponent does when it has found one. */
export async function practise(signal: AbortSignal): Promise<void> {
  const pick = async (): Promise<FightPick[]> => [
    { name: playerName() || 'You', data: { character: await chooseCharacter('Choose your fighter') } },
    { name: 'Bot', data: { character: randomCharacter() } },
  ];
  showScreen('select');
  const match = createLocalMatch({ game, localPlayers: await pick() });
  new MatchScreen(match, { pick }, signal);
  stageMatch(match, { input: [playerControls(signal), bot(match)] }, signal);
}

export async function playVersus(signal: AbortSignal): Promise<void> {
  const pick = async (): Promise<FightPick[]> => [
    { name: playerName(), data: { character: await chooseCharacter('Player 1, choose your fighter') } },
    { data: { character: await chooseCharacter('Player 2, choose your fighter') } },
  ];
  setText('#where', 'Local versus');
  showLegend(true);
  onEnd(signal, (): void => showLegend());
  showScreen('select');
  const match = createLocalMatch({ game, localPlayers: await pick() });
  new MatchScreen(match, { pick, versus: true }, signal);
  stageMatch(match, { input: pairOfControls(signal) }, signal);
}
