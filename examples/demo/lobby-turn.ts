import { HitconfirmError, type MatchResult, type Room, spectate, type Transport } from 'hitconfirm';
import type { ConditionedTransport } from 'hitconfirm/testing';
import { bot, type FightPick, game } from '../fighter/index.js';
import { element } from '../shared/page.js';
import { onEnd } from './activity.js';
import { address } from './address.js';
import { playerControls } from './controls.js';
import { nameIn } from './lobby-panel.js';
import { goToBack } from './lobby-queue.js';
import { MatchScreen } from './match-screen.js';
import type { Notice } from './notice.js';
import { showScreen } from './screens.js';
import { withSliders } from './settings.js';
import { stageMatch } from './stage.js';

/** Long enough for the watchers, who are a little behind, to see the result too. */
const RESULT_MS: number = 3000;
/** The queue ends a turn, however long its players take. */
const WATCHER_PATIENCE_MS: number = 3_600_000;
const NEXT: string = 'The next fight begins in a moment.';
const ALONE: Notice = {
  title: 'Waiting for a challenger',
  detail: 'The winner stays, and the others watch. Send friends the invite link below.',
  actions: ['invite', 'bot'],
};

/** Plays or watches the fight of the two `peers`, of whom the first has waited or won longest. */
export async function takeTurn(
  room: Room,
  peers: readonly string[],
  character: string,
  signal: AbortSignal,
): Promise<void> {
  if (peers.length < 2) return showScreen(ALONE);
  if (!peers.includes(room.id)) {
    const match = spectate({ game, room, peers, connectTimeout: WATCHER_PATIENCE_MS });
    new MatchScreen(match, { afterwards: NEXT }, signal);
    return stageMatch(match, {}, signal);
  }
  showScreen({ title: 'Your turn', detail: 'Connecting to the opponent.' });
  const stays = await fight(room, peers, character, signal).catch((error: unknown): undefined => {
    const isUnreachable = error instanceof HitconfirmError && ['connection-failed', 'peer-left'].includes(error.code);
    if (!isUnreachable) throw error;
    if (!signal.aborted) showScreen({ title: 'The opponent cannot be reached', detail: NEXT });
  });
  // With no clear winner, it is the challenger who goes.
  if ((stays ?? peers[0]) === room.id) return;
  await new Promise((resolve): void => {
    const timer = setTimeout(resolve, RESULT_MS);
    onEnd(signal, (): void => clearTimeout(timer));
  });
  await goToBack(room, signal);
}

/** Resolves to the winner, if both sides agree on one. */
async function fight(
  room: Room,
  peers: readonly string[],
  character: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  let transport: ConditionedTransport | undefined;
  const wrap = (plain: Transport): Transport => {
    transport = withSliders(plain);
    return transport;
  };
  const localPlayers = [{ name: nameIn(room, room.id), data: { character } }];
  const match = await room.play(game, { peers, wrap, signal, localPlayers, inputDelay: 'auto' });
  // The keys are the game's now, and what was typed stays for later.
  element('#chat-text').blur();
  new MatchScreen(match, { pick: async (): Promise<FightPick[]> => localPlayers, afterwards: NEXT }, signal);
  stageMatch(match, { input: address.playsItself ? bot(match) : playerControls(signal), transport }, signal);
  const { winners, majority } = await new Promise<MatchResult>((resolve) => match.on('ended', resolve));
  return majority && winners.length === 1 ? match.players[winners[0]].peer : undefined;
}
