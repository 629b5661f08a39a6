import { HitconfirmError, type MatchResult, type Room, spectate, type Transport } from 'hitconfirm';
import { followMatch, type OnlineStatus } from 'hitconfirm/online';
import type { ConditionedTransport } from 'hitconfirm/testing';
import { bot, type FightPick, game } from '../fighter/index.js';
import { onEnd, partOf } from './activity.js';
import { address } from './address.js';
import { playerControls } from './controls.js';
import { giveKeysToFight, nameIn } from './lobby-panel.js';
import type { Turn } from './lobby-queue.js';
import type { LobbySeat } from './lobby-seat.js';
import { MatchScreen } from './match-screen.js';
import type { Notice } from './notice.js';
import { showScreen } from './screens.js';
import { withSliders } from './settings.js';
import { stageMatch } from './stage.js';

/** For a fighter to come to a fight, or back to it. It is short, since the whole queue waits. */
const FIGHTER_PATIENCE_MS: number = 10_000;
/** The queue ends a turn, however long its players take. */
const WATCHER_PATIENCE_MS: number = 3_600_000;
const NEXT: string = 'The next fight begins in a moment.';
const ALONE: Notice = {
  title: 'Waiting for a challenger',
  detail: 'The winner stays, and the others watch. Send friends the invite link below.',
  actions: ['invite', 'bot'],
};
const NO_FIGHT: Notice = { title: 'The fight could not begin', detail: 'Whoever is still in the lobby stays on.' };

/** Plays or watches a fight, or waits for a challenger. It resolves as `followQueue` asks. */
export async function takeTurn(
  room: Room,
  turn: Turn,
  seat: LobbySeat,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { peers } = turn;
  if (peers.length < 2) showScreen(ALONE);
  else if (!peers.includes(room.id)) watch(room, peers, signal);
  else {
    try {
      return await fight(room, turn, seat, signal);
    } catch (error) {
      const code = error instanceof HitconfirmError ? error.code : '';
      if (!['connection-failed', 'peer-left', 'timeout'].includes(code)) throw error;
      if (!signal.aborted) showScreen(NO_FIGHT);
    }
  }
  return undefined;
}

function watch(room: Room, peers: readonly string[], signal: AbortSignal): void {
  const match = spectate({ game, room, peers, connectTimeout: WATCHER_PATIENCE_MS });
  new MatchScreen(match, { status: followMatch(room, match, { signal }), afterwards: NEXT }, signal);
  stageMatch(match, {}, signal);
}

async function fight(room: Room, turn: Turn, seat: LobbySeat, turnSignal: AbortSignal): Promise<string | undefined> {
  const { peers } = turn;
  const opponent = nameIn(room, peers[1 - peers.indexOf(room.id)]);
  showScreen({ title: 'Your turn', detail: `Waiting for ${opponent}, who loses the turn by staying away.` });
  const life = partOf(turnSignal);
  const { signal } = life;
  let transport: ConditionedTransport | undefined;
  const wrap = (plain: Transport): Transport => {
    transport = withSliders(plain);
    return transport;
  };
  const localPlayers = [{ name: nameIn(room, room.id), data: { character: seat.character as string } }];
  const rejoin = seat.fight?.turn === turn.name ? seat.fight.token : undefined;
  const limits = {
    timeout: FIGHTER_PATIENCE_MS,
    connectTimeout: FIGHTER_PATIENCE_MS,
    rejoinTimeout: FIGHTER_PATIENCE_MS,
  };
  const match = await room.play(game, { peers, rejoin, wrap, signal, localPlayers, inputDelay: 'auto', ...limits });
  seat.fight = { turn: turn.name, token: match.token };
  onEnd(signal, (): void => {
    seat.fight = undefined;
  });
  giveKeysToFight(signal);
  const readStatus = followMatch(room, match, { signal, rejoin });
  const status = (): OnlineStatus => withOwnOutage(readStatus());
  new MatchScreen(match, { status, pick: async (): Promise<FightPick[]> => localPlayers, afterwards: NEXT }, signal);
  stageMatch(match, { input: address.playsItself ? bot(match) : playerControls(signal), transport }, signal);
  const { winners, majority } = await new Promise<MatchResult>((resolve) => match.on('ended', resolve));
  if (!rejoin || match.state !== undefined)
    return majority && winners.length === 1 ? match.players[winners[0]].peer : undefined;
  // Nobody had the fight to give back, as when both have reloaded.
  life.abort();
  return fight(room, turn, seat, turnSignal);
}

/** A page that has lost the server cannot promise the next fight. */
function withOwnOutage(status: OnlineStatus): OnlineStatus {
  const { kind, cause } = status;
  return kind === 'ended' && cause && cause !== 'opponent' ? { kind: 'connecting', cause } : status;
}
