import { inviteLink, type Room, type Transport } from 'hitconfirm';
import type { ConditionedTransport } from 'hitconfirm/testing';
import { bot, type FightMatch, type FightPick, game } from '../fighter/index.js';
import { element, type Notice, setText } from '../shared/page.js';
import { onEnd, partOf } from './activity.js';
import { address, pageWith } from './address.js';
import { askForName, chooseCharacter, randomCharacter } from './character-select.js';
import { playerControls } from './controls.js';
import { SERVER_AWAY } from './failures.js';
import { delayFor } from './input-delay.js';
import { isDeserted } from './match-notice.js';
import { MatchScreen } from './match-screen.js';
import { playerName } from './player-name.js';
import { showScreen } from './screens.js';
import { freeAbandonedSeat, keepSeat, opponentIn, type SavedSeat } from './seat.js';
import { linkToTab, withSliders } from './settings.js';
import { stageMatch } from './stage.js';

/** Less than the 30 s for which the server holds a seat. */
const REJOIN_MS: number = 20_000;
/** If both pages were reloaded, nobody has the fight any more, and nobody answers. */
const ANSWER_MS: number = 8000;

interface Options {
  /** What to say while the other seat is empty. */
  readonly alone: Notice;
  readonly saved?: SavedSeat;
}

/** Fights whoever has the room's other seat, and after them whoever takes it next, until `signal` aborts. */
export async function fightIn(room: Room, { alone, saved }: Options, signal: AbortSignal): Promise<void> {
  let rejoin = room.resumed ? saved?.matchToken : undefined;
  /** A pick for a fight that has not begun, which holds while the opponent reloads. */
  let picks: FightPick[] | undefined;
  const seat = keepSeat(room, signal, rejoin);
  showLinks(room, signal);
  askForName(signal);
  while (!signal.aborted) {
    const meeting = partOf(signal);
    const { match, screen } = await meet(room, alone, meeting.signal, rejoin);
    const ready = (chosen: FightPick[]): void => {
      picks = chosen;
      match.ready(chosen);
    };
    match.on('running', (): void => {
      picks = undefined;
    });
    seat.follow(match, rejoin);
    if (address.playsItself) match.on('ended', (): void => void match.rematch({ localPlayers: botPick() }));
    if (rejoin) reloadIfFightIsGone(room, match);
    else {
      const known = address.playsItself ? botPick() : picks;
      if (known) ready(known);
      else void screen.select(ready);
    }
    await untilNextOpponent(room, match, meeting.signal);
    meeting.abort();
    rejoin = undefined;
  }
}

async function meet(
  room: Room,
  alone: Notice,
  signal: AbortSignal,
  rejoin?: string,
): Promise<{ match: FightMatch; screen: MatchScreen }> {
  let transport: ConditionedTransport | undefined;
  const wrap = (plain: Transport): Transport => {
    transport = withSliders(plain);
    return transport;
  };
  const waiting = partOf(signal);
  const tell = (): void => {
    if (!room.online) showScreen(SERVER_AWAY);
    else showScreen(opponentIn(room)?.online ? { title: 'Connecting to the opponent' } : alone);
  };
  tell();
  onEnd(waiting.signal, room.on('changed', tell));
  freeAbandonedSeat(room, waiting.signal);
  const start = rejoin ? { rejoin, connectTimeout: ANSWER_MS } : { ready: false };
  const match = await room.play(game, { wrap, signal, rejoinTimeout: room.token ? REJOIN_MS : 0, ...start });
  waiting.abort();

  const screen = new MatchScreen(match, { room, pick: (): Promise<FightPick[]> => pickFor(match) }, signal);
  stageMatch(match, { input: address.playsItself ? bot(match) : playerControls(signal), transport }, signal);
  return { match, screen };
}

/** The result stays on the screen until the opponent has gone and a player is linked anew. */
function untilNextOpponent(room: Room, match: FightMatch, signal: AbortSignal): Promise<void> {
  return new Promise((resolve): void => {
    let newcomer: string | undefined;
    let isAlone = false;
    const ignore = (): void => {};
    const peerAdded = (peer: string): void => {
      if (room.peers.includes(peer)) newcomer = peer;
    };
    const peerGone = (peer: string): void => {
      if (peer === newcomer) newcomer = undefined;
    };
    onEnd(signal, room.transport.listen({ peerAdded, peerGone, linkDown: peerGone, message: ignore }));
    onEnd(signal, resolve);
    // One whom this match has taken back is no newcomer.
    for (const name of ['resumed', 'running', 'paused'] as const) {
      match.on(name, (): void => {
        newcomer = undefined;
      });
    }
    match.on('updated', (): void => {
      if (match.status !== 'ended') return;
      if (!isAlone && isDeserted(match.stats)) {
        isAlone = true;
        freeAbandonedSeat(room, signal);
      }
      if (isAlone && newcomer) resolve();
    });
  });
}

/** A reload keeps the seat and makes a new link, which is what tells the opponent to begin anew as well. */
function reloadIfFightIsGone(room: Room, match: FightMatch): void {
  const stop = match.on('ended', (): void => {
    if (room.online) location.reload();
  });
  match.on('running', stop);
  match.on('paused', stop);
}

function botPick(): FightPick[] {
  return [{ name: 'Bot', data: { character: randomCharacter() } }];
}

async function pickFor(match: FightMatch): Promise<FightPick[]> {
  const character = await chooseCharacter('Choose your fighter');
  return [{ name: playerName(), data: { character }, inputDelay: delayFor(match.stats.peers[0]?.rtt ?? 0) }];
}

function showLinks(room: Room, signal: AbortSignal): void {
  setText('#where', `Room ${room.code}`);
  linkToTab('#invite', { room: room.code });
  linkToTab('#bot', { room: room.code, bot: '1' });
  element<HTMLInputElement>('#invite-link').value = inviteLink(room, pageWith({}));
  element<HTMLInputElement>('#spectate-link').value = inviteLink(room, pageWith({ watch: '1' }));
  element('#spectate-field').hidden = room.spectators === 0;
  element('#links').hidden = false;
  onEnd(signal, (): void => {
    element('#links').hidden = true;
  });
}
