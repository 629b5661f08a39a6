// The queue, the chat and the owner's buttons. Other players write the names and the lines, so all of it is set as text.
import { inviteLink, type Member, type Room } from 'hitconfirm';
import { element } from '../shared/page.js';
import { onEnd } from './activity.js';
import { pageWith } from './address.js';
import style from './lobby.css';
import barMarkup from './lobby-bar.html';
import panelMarkup from './lobby-panel.html';
import { queueOf } from './lobby-queue.js';
import { addPanel, addSidePanel } from './screens.js';

const LONGEST_NAME: number = 16;
const LONGEST_LINE: number = 200;
const MOST_LINES: number = 100;

addSidePanel(panelMarkup, style);
addPanel(barMarkup);

function memberName({ id, properties }: Member): string {
  return String(properties.name || `Guest ${id.slice(-3)}`).slice(0, LONGEST_NAME);
}

export function nameIn(room: Room, peer: string): string {
  const member = room.members.find(({ id }) => id === peer);
  return member ? memberName(member) : 'Somebody';
}

export function showLobbyPanel(room: Room, signal: AbortSignal): void {
  const panel = element('#lobby-panel');
  panel.hidden = false;
  onEnd(signal, (): void => {
    panel.hidden = true;
  });
  element<HTMLInputElement>('#lobby-link').value = inviteLink(room, pageWith({ lobby: '1' }));
  element('#chat-log').replaceChildren();
  openChat(room, signal);
  for (const action of ['kick', 'ban'] as const) {
    const chosen = element<HTMLSelectElement>('#lobby-member');
    element(`#${action}`).onclick = (): void => void room[action](chosen.value).catch(tellFailure);
  }
  const redraw = (): void => {
    showQueue(room);
    showModeration(room);
    showAuthors(room);
  };
  onEnd(signal, room.on('changed', redraw));
  onEnd(
    signal,
    room.on('left', (member): void => tell(`${memberName(member)} has left.`)),
  );
  onEnd(
    signal,
    room.on('onlineChanged', (online): void =>
      tell(online ? 'This page has the server again.' : 'This page has lost the server.'),
    ),
  );
  redraw();
}

/** The keys go to the fight now, or once the line that is being typed has been sent. */
export function giveKeysToFight(signal: AbortSignal): void {
  const field = element<HTMLInputElement>('#chat-text');
  if (field === document.activeElement && field.value)
    tell('Your fight is on. Press Enter to send your line and play.');
  else field.blur();
  element('#chat').addEventListener('submit', (): void => field.blur(), { signal });
}

/** A name may change after a line, or arrive after it, since lines do not go through the server. */
function showAuthors(room: Room): void {
  for (const author of element('#chat-log').querySelectorAll('b')) {
    const member = room.members.find(({ id }) => id === author.dataset.peer);
    if (member && author.textContent !== memberName(member)) author.textContent = memberName(member);
  }
}

function showQueue(room: Room): void {
  const queue = queueOf(room);
  const items = [...queue, ...room.members.filter((member) => !queue.includes(member))].map((member, place) => {
    const isQueued = place < queue.length;
    const notes = [member.id === room.id && 'you', member.id === room.owner && 'owner', !member.online && 'away'];
    const note = notes.filter(Boolean).join(', ');
    const textContent = `${isQueued ? `${place + 1}. ` : ''}${memberName(member)}${note && ` (${note})`}`;
    const className = isQueued ? (place < 2 ? 'fighting' : '') : 'out';
    return Object.assign(document.createElement('li'), { textContent, className });
  });
  element('#lobby-queue').replaceChildren(...items);
}

function showModeration(room: Room): void {
  const others = room.members.filter(({ id }) => id !== room.id);
  const list = element<HTMLSelectElement>('#lobby-member');
  const { value } = list;
  list.replaceChildren(
    ...others.map((member) => new Option(memberName(member), member.id, false, member.id === value)),
  );
  element('#moderation').hidden = room.owner !== room.id || !others.length;
}

function openChat(room: Room, signal: AbortSignal): void {
  const isLine = (text: unknown): text is string => typeof text === 'string' && text.length <= LONGEST_LINE;
  const chat = room.channel('chat', isLine);
  const show = (text: string, from: string): void => {
    const name = Object.assign(document.createElement('b'), { textContent: nameIn(room, from) });
    name.dataset.peer = from;
    addLine('', name, `: ${text}`);
  };
  onEnd(signal, chat.onMessage(show));
  const field = element<HTMLInputElement>('#chat-text');
  element('#chat').onsubmit = (event): void => {
    event.preventDefault();
    const text = field.value.trim();
    if (!text) return;
    try {
      chat.send(text);
      show(text, room.id);
      field.value = '';
    } catch (error) {
      tellFailure(error);
    }
  };
}

export function tell(news: string): void {
  addLine('news', news);
}

function tellFailure(error: unknown): void {
  tell(`${(error as Error).message}.`);
}

function addLine(className: string, ...content: (Node | string)[]): void {
  const log = element('#chat-log');
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
  log.appendChild(Object.assign(document.createElement('li'), { className })).append(...content);
  if (log.children.length > MOST_LINES) log.firstElementChild?.remove();
  if (isAtEnd) log.scrollTop = log.scrollHeight;
}
