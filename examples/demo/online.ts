import {
  type Connector,
  createRoom,
  inviteLink,
  joinRoom,
  type LocalPlayer,
  type Progress,
  quickMatch,
  type Room,
  spectate,
  type Transport,
} from 'hitconfirm';
import { peerJs } from 'hitconfirm/peerjs';
import { simplePeer } from 'hitconfirm/simple-peer';
import type { ConditionedTransport } from 'hitconfirm/testing';
import { bot, type FightMatch, game } from '../fighter/index.js';
import { element, type Notice, setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import { address, type Place, pageWith } from './address.js';
import { chooseCharacter, randomCharacter } from './character-select.js';
import { playerControls } from './controls.js';
import { delayFor } from './input-delay.js';
import { MatchScreen } from './match-screen.js';
import { setPlace } from './navigation.js';
import { playerName } from './player-name.js';
import { showScreen } from './screens.js';
import { keepSeat, savedSeat, untilUnload } from './seat.js';
import { linkToTab, withSliders } from './settings.js';
import { stageMatch } from './stage.js';

/** Less than the 30 s for which the server holds a seat. */
const REJOIN_MS: number = 20_000;
/** A spectator may come long before the second player. */
const SPECTATOR_PATIENCE_MS: number = 3_600_000;
/** Seats for spectators need a hitconfirm server. */
const SEATS: { spectators?: number } = address.peerJsUrl ? {} : { spectators: 16 };
const SERVER_AWAY: Notice = { title: 'The server went away', detail: 'Trying to reach it again.' };

export function connector(): Connector {
  return address.peerJsUrl ? peerJs({ url: address.peerJsUrl }) : simplePeer({ url: '/' });
}

/** Bots with no code all meet in one room. */
function codeOf({ invite, room }: Place): string {
  return invite ?? room ?? 'DEMO';
}

export async function host(signal: AbortSignal): Promise<void> {
  showScreen({ title: 'Making a room' });
  await fight(await createRoom({ transport: connector(), game, ...SEATS, signal }), signal);
}

export async function playInRoom(signal: AbortSignal, place: Place): Promise<void> {
  const code = codeOf(place);
  const seat = savedSeat(code);
  setText('#where', `Room ${code}`);
  showScreen({ title: 'Joining the room' });
  const token = seat?.roomToken;
  const room = await joinRoom({
    transport: connector(),
    game,
    code,
    create: true,
    token,
    ...SEATS,
    signal: untilUnload(signal),
  });
  await fight(room, signal, room.resumed ? seat?.matchToken : undefined);
}

export async function playQuickMatch(signal: AbortSignal): Promise<void> {
  setText('#where', 'Quick match');
  linkToTab('#second-tab', { quick: '1' });
  const detail = 'You meet the next player who chooses Quick match.';
  const searching: Notice = { title: 'Looking for an opponent', detail, actions: ['second-tab', 'to-menu'] };
  const onProgress = (stage: Progress): void =>
    showScreen(stage === 'reconnecting' ? { ...SERVER_AWAY, actions: ['to-menu'] } : searching);
  await fight(await quickMatch({ transport: connector(), game, signal, onProgress }), signal);
}

export async function watchRoom(signal: AbortSignal, place: Place): Promise<void> {
  const code = codeOf(place);
  setText('#where', `Watching room ${code}`);
  showScreen({ title: 'Joining the room' });
  const room = await joinRoom({ transport: connector(), game, code, role: 'spectator', signal });
  const match = spectate({ game, room, connectTimeout: SPECTATOR_PATIENCE_MS });
  new MatchScreen(match, { room }, signal);
  stageMatch(match, {}, signal);
  onEnd(signal, (): void => void room.leave());
  addEventListener('pagehide', (): void => void room.leave(), { signal });
}

async function fight(room: Room, signal: AbortSignal, rejoin?: string): Promise<void> {
  const seat = keepSeat(room, signal, rejoin);
  setPlace({ room: room.code, bot: address.playsItself ? '1' : undefined });
  showLinks(room, signal);

  let transport: ConditionedTransport | undefined;
  const wrap = (plain: Transport): Transport => {
    transport = withSliders(plain);
    return transport;
  };
  const stopTelling = tellOfWaiting(room);
  const match = await room
    .play(game, { wrap, signal, ready: Boolean(rejoin), rejoin, rejoinTimeout: room.token ? REJOIN_MS : 0 })
    .finally(stopTelling);
  seat.follow(match);

  const screen = new MatchScreen(match, { room, pick: (): Promise<LocalPlayer[]> => pickFor(match) }, signal);
  const { playsItself } = address;
  stageMatch(match, { input: playsItself ? bot(match) : playerControls(signal), transport }, signal);
  if (playsItself) match.on('ended', (): void => void match.rematch({ localPlayers: botPick() }));
  if (rejoin) return;
  if (playsItself) match.ready(botPick());
  else await screen.select((picks): void => match.ready(picks));
}

function botPick(): LocalPlayer[] {
  return [{ name: 'Bot', data: { character: randomCharacter() } }];
}

async function pickFor(match: FightMatch): Promise<LocalPlayer[]> {
  const character = await chooseCharacter('Choose your fighter');
  return [{ name: playerName(), data: { character }, inputDelay: delayFor(match.stats.peers[0]?.rtt ?? 0) }];
}

function tellOfWaiting(room: Room): () => void {
  const waiting: Notice = {
    title: 'Waiting for an opponent',
    detail: 'Send a friend the invite link below, or open it yourself.',
    actions: ['invite', 'bot'],
  };
  const offline: Notice = { ...SERVER_AWAY, actions: ['retry'] };
  showScreen(waiting);
  return room.on('onlineChanged', (online): void => showScreen(online ? waiting : offline));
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
