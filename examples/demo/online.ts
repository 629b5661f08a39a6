// The ways into a room.
import {
  type Connector,
  createRoom,
  HitconfirmError,
  joinRoom,
  type Progress,
  quickMatch,
  type Room,
  spectate,
} from 'hitconfirm';
import { peerJs } from 'hitconfirm/peerjs';
import { simplePeer } from 'hitconfirm/simple-peer';
import { game } from '../fighter/index.js';
import { element, type Notice, setText } from '../shared/page.js';
import { onEnd, partOf } from './activity.js';
import { address, type Place } from './address.js';
import { explain, SERVER_AWAY, STOOD_UP } from './failures.js';
import { MatchScreen } from './match-screen.js';
import { setPlace } from './navigation.js';
import { practise } from './offline.js';
import { fightIn } from './room-fights.js';
import { showScreen } from './screens.js';
import { RELOAD_MS, savedSeat } from './seat.js';
import { linkToTab } from './settings.js';
import { stageMatch } from './stage.js';

/** A spectator may come long before the second player. */
const SPECTATOR_PATIENCE_MS: number = 3_600_000;
/** Seats for spectators need a hitconfirm server. */
const SEATS: { spectators?: number } = address.peerJsUrl ? {} : { spectators: 16 };
const JOINING: Notice = { title: 'Joining the room' };
const INVITING: Notice = {
  title: 'Waiting for an opponent',
  detail: 'Send a friend the invite link below, or open it yourself.',
  actions: ['invite', 'bot'],
};
const SEARCHING: Notice = {
  title: 'Looking for an opponent',
  detail: 'You meet the next player who chooses Quick match.',
  actions: ['second-tab', 'practise', 'to-menu'],
};

export function connector(): Connector {
  return address.peerJsUrl ? peerJs({ url: address.peerJsUrl }) : simplePeer({ url: '/' });
}

export async function host(signal: AbortSignal): Promise<void> {
  showScreen({ title: 'Making a room' });
  const room = await createRoom({ transport: connector(), game, ...SEATS, signal });
  setPlace({ room: room.code });
  await fightIn(room, { alone: INVITING }, signal);
}

/** `?room=` makes its room if need be, but an invite leads only to a room that is there. */
export async function playInRoom(signal: AbortSignal, place: Place): Promise<void> {
  const code = codeOf(place);
  setText('#where', `Room ${code}`);
  showScreen(JOINING);
  const seat = savedSeat(code);
  const options = { transport: connector(), game, code, create: !place.invite, token: seat?.roomToken, ...SEATS };
  const join = (): Promise<Room> => joinRoom({ ...options, signal });
  const room = await join().catch(async (error: unknown): Promise<Room> => {
    if (!(error instanceof HitconfirmError) || error.code !== 'room-full') throw error;
    // The seat may be that of a tab which has just been closed.
    showScreen(explain(error));
    await new Promise((resolve) => setTimeout(resolve, RELOAD_MS));
    return join();
  });
  await fightIn(room, { alone: INVITING, saved: seat }, signal);
}

/** Only a reload comes back to the room that a search has found. Any other way here is a new search. */
export async function playQuickMatch(signal: AbortSignal, place: Place): Promise<void> {
  setText('#where', 'Quick match');
  showScreen(JOINING);
  const seat = savedSeat(place.room);
  const resume = (token: string): Promise<Room | undefined> =>
    joinRoom({ transport: connector(), game, token, signal }).catch(() => undefined);
  const room = (seat && (await resume(seat.roomToken))) ?? (await search(signal));
  setPlace({ quick: '1', room: room.code, bot: place.bot });
  await fightIn(room, { alone: STOOD_UP, saved: seat }, signal);
}

async function search(signal: AbortSignal): Promise<Room> {
  signal.throwIfAborted();
  const searching = partOf(signal);
  let isPractising = false;
  linkToTab('#second-tab', { quick: '1' });
  element('#practise').onclick = (): void => {
    isPractising = true;
    void practise(searching.signal);
  };
  const onProgress = (stage: Progress): void => {
    const notice = stage === 'reconnecting' ? SERVER_AWAY : SEARCHING;
    setText('#where', notice.title);
    if (!isPractising) showScreen(notice);
  };
  const room = await quickMatch({ transport: connector(), game, signal, onProgress, timeout: Infinity });
  searching.abort();
  return room;
}

export async function watchRoom(signal: AbortSignal, place: Place): Promise<void> {
  const code = codeOf(place);
  setText('#where', `Watching room ${code}`);
  showScreen(JOINING);
  const room = await joinRoom({ transport: connector(), game, code, role: 'spectator', signal });
  const match = spectate({ game, room, connectTimeout: SPECTATOR_PATIENCE_MS });
  new MatchScreen(match, { room }, signal);
  stageMatch(match, {}, signal);
  onEnd(signal, (): void => void room.leave());
  addEventListener('pagehide', (): void => void room.leave(), { signal });
}

/** Bots with no code all meet in one room. */
function codeOf({ invite, room }: Place): string {
  return invite || room || 'DEMO';
}
