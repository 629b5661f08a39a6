import { createRoom, HitconfirmError, joinRoom, type Room } from 'hitconfirm';
import { game } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { begin, onEnd, partOf } from './activity.js';
import { address, type Place } from './address.js';
import { askForName, chooseCharacter, randomCharacter } from './character-select.js';
import { explain } from './failures.js';
import { showLobbyPanel, tell } from './lobby-panel.js';
import { followQueue, leaveQueue, type QueueListener } from './lobby-queue.js';
import { keepSeat, type LobbySeat } from './lobby-seat.js';
import { takeTurn } from './lobby-turn.js';
import { setPlace } from './navigation.js';
import type { Notice } from './notice.js';
import { connector } from './online.js';
import { playerName } from './player-name.js';
import { showScreen } from './screens.js';
import { linkToTab } from './settings.js';

const SEATS: number = 8;
const REFUSALS: Record<string, Notice> = {
  kicked: { title: 'You were removed', detail: "The lobby's owner has kicked you.", actions: ['retry', 'to-menu'] },
  banned: { title: 'You are banned', detail: "The lobby's owner keeps you out.", actions: ['to-menu'] },
  'room-full': { title: 'This lobby is full', detail: `It has ${SEATS} seats.`, actions: ['retry', 'to-menu'] },
};

/** `?lobby=1` makes a lobby, unless it comes with an invite. Any other value is a lobby's code. */
export async function visitLobby(signal: AbortSignal, place: Place): Promise<void> {
  showScreen({ title: 'Entering the lobby' });
  const fail = (error: unknown): void => begin(() => showScreen(explainInLobby(error)));
  const code = place.invite ?? (place.lobby === '1' ? undefined : place.lobby);
  const seat = keepSeat(code, signal);
  try {
    await stayIn(await enter(code, seat, signal), seat, signal, fail);
  } catch (error) {
    if (!signal.aborted) fail(error);
  }
}

async function stayIn(room: Room, seat: LobbySeat, signal: AbortSignal, fail: (error: unknown) => void): Promise<void> {
  Object.assign(seat, { code: room.code, token: room.token });
  onEnd(signal, (): void => void room.leave());
  setPlace({ lobby: room.code, bot: address.playsItself ? '1' : undefined });
  setText('#where', `Lobby ${room.code}`);
  linkToTab('#invite', { lobby: room.code });
  linkToTab('#bot', { lobby: room.code, bot: '1' });
  showLobbyPanel(room, signal);
  askForName(signal);
  const shareName = (): Promise<void> =>
    room.updateSelf({ properties: { name: ownName() } }, { signal, timeout: Infinity });
  element('#name').addEventListener('change', (): void => void shareName().catch((): void => {}), { signal });
  room.on('closed', fail);
  const listener: QueueListener = {
    takeTurn: (turn, shown) => takeTurn(room, turn, seat, shown),
    spent: (): void => tell('Your turn is over, so you go to the back of the queue.'),
    fail,
  };
  const bar = element('#lobby-bar');
  onEnd(signal, (): void => {
    bar.hidden = true;
  });
  while (!signal.aborted) {
    bar.hidden = true;
    if (!seat.character) {
      [seat.character] = await Promise.all([choose(), leaveQueue(room, signal)]);
      await shareName();
    }
    const queued = partOf(signal);
    showScreen({ title: 'Joining the queue' });
    followQueue(room, listener, queued.signal);
    bar.hidden = false;
    await new Promise((resolve) => element('#sit-out').addEventListener('click', resolve, { signal: queued.signal }));
    queued.abort();
    seat.character = undefined;
  }
}

/** A link outlives those who sent it: whoever comes first opens the lobby again. */
function enter(code: string | undefined, { token }: LobbySeat, signal: AbortSignal): Promise<Room> {
  const options = { transport: connector(), game, size: SEATS, properties: { name: ownName() }, signal };
  return code ? joinRoom({ ...options, code, token, create: true }) : createRoom(options);
}

function explainInLobby(error: unknown): Notice {
  return (error instanceof HitconfirmError && REFUSALS[error.code]) || explain(error);
}

function ownName(): string {
  return address.playsItself ? 'Bot' : playerName();
}

async function choose(): Promise<string> {
  if (address.playsItself) return randomCharacter();
  const character = chooseCharacter('Choose a fighter to join the queue');
  showScreen('select');
  return character;
}
