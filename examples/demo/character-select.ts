import { CHARACTERS, drawPortrait } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import style from './character-select.css';
import markup from './character-select.html';
import { addScreen } from './screens.js';

addScreen(markup, style);

function textIn(tag: string, textContent: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent });
}

/** Fills the select screen, and resolves to the id of the character that is chosen. */
export function chooseCharacter(title: string): Promise<string> {
  setText('#select-title', title);
  setText('#select-link', '');
  return new Promise((resolve): void => {
    const cards = CHARACTERS.map(({ id, name, blurb, moves }): HTMLElement => {
      const portrait = Object.assign(document.createElement('canvas'), { width: 240, height: 240 });
      drawPortrait(portrait, id);
      const card = document.createElement('button');
      card.append(portrait, textIn('b', name), textIn('span', blurb), ...moves.map((move) => textIn('small', move)));
      card.onclick = (): void => resolve(id);
      return card;
    });
    element('#characters').replaceChildren(...cards);
  });
}

/** Brings the menu's name field to the select screen, since one who comes by a link has never seen the menu. */
export function askForName(signal: AbortSignal): void {
  element('#select-name').append(element('#name'));
  onEnd(signal, (): void => element('#menu .choices').append(element('#name')));
}

export function randomCharacter(): string {
  return CHARACTERS[Math.floor(Math.random() * CHARACTERS.length)].id;
}
