import { createRoom, HitconfirmError, joinRoom, type Room } from 'hitconfirm';
import { game } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { begin, onEnd, partOf } from './activity.js';
import { address, type Place } from './address.js';
import { askForName, chooseCharacter, randomCharacter } from './character-select.js';
import { explain } from './failures.js';
import { showLobbyPanel } from './lobby-panel.js';
import { followQueue, goToBack, leaveQueue } from './lobby-queue.js';
import { takeTurn } from './lobby-turn.js';
import { setPlace } from './navigation.js';
import type { Notice } from './notice.js';
import { connector } from './online.js';
import { playerName } from './player-name.js';
import { showScreen } from './screens.js';
import { linkToTab } from './settings.js';
import { recall, remember } from './tab-storage.js';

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
  try {
    await stayIn(await enter(code, signal), signal, fail);
  } catch (error) {
    if (!signal.aborted) fail(error);
  }
}

async function stayIn(room: Room, signal: AbortSignal, fail: (error: unknown) => void): Promise<void> {
  keepSeatOverReload(room, signal);
  setPlace({ lobby: room.code, bot: address.playsItself ? '1' : undefined });
  setText('#where', `Lobby ${room.code}`);
  linkToTab('#invite', { lobby: room.code });
  linkToTab('#bot', { lobby: room.code, bot: '1' });
  showLobbyPanel(room, signal);
  askForName(signal);
  room.on('closed', fail);
  const bar = element('#lobby-bar');
  onEnd(signal, (): void => {
    bar.hidden = true;
  });
  while (!signal.aborted) {
    bar.hidden = true;
    await leaveQueue(room);
    const character = address.playsItself ? randomCharacter() : await choose();
    await room.updateSelf({ properties: { name: ownName() } }, { signal, timeout: Infinity });
    await goToBack(room, signal);
    const queued = partOf(signal);
    followQueue(room, queued.signal, (peers, turn): void => {
      takeTurn(room, peers, character, turn).catch((error: unknown) => turn.aborted || fail(error));
    });
    bar.hidden = false;
    await new Promise((resolve) => element('#sit-out').addEventListener('click', resolve, { signal: queued.signal }));
    queued.abort();
  }
}

function enter(code: string | undefined, signal: AbortSignal): Promise<Room> {
  const options = { transport: connector(), game, properties: { name: ownName() }, signal };
  if (!code) return createRoom({ ...options, size: SEATS });
  return joinRoom({ ...options, code, token: recall(`lobby ${code}`) });
}

function explainInLobby(error: unknown): Notice {
  return (error instanceof HitconfirmError && REFUSALS[error.code]) || explain(error);
}

function ownName(): string {
  return address.playsItself ? 'Bot' : playerName();
}

function choose(): Promise<string> {
  const character = chooseCharacter('Choose a fighter to join the queue');
  showScreen('select');
  return character;
}

/** A page that unloads may be reloading. It keeps its seat, and the lobby if it owns it, but the queue does not wait. */
function keepSeatOverReload(room: Room, signal: AbortSignal): void {
  const key = `lobby ${room.code}`;
  const unload = (): void => {
    remember(key, room.token);
    leaveQueue(room).catch((): void => {});
  };
  remember(key, undefined);
  addEventListener('pagehide', unload, { signal });
  onEnd(signal, (): void => void room.leave());
}
