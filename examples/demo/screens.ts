import { element } from '../shared/page.js';
import noticeMarkup from './notice.html';
import { type Notice, showNotice } from './notice.js';

/** What covers the stage: the screen with this id, a notice, or nothing. */
export type Screen = string | Notice | undefined;

/** Adds a `<div id="…" class="screen" hidden>` to the stage. */
export function addScreen(markup: string, style?: string): void {
  element('.stage').insertAdjacentHTML('beforeend', markup);
  if (style) addStyle(style);
}

/** Adds what goes under the stage, such as a bar of buttons. Its activity shows and hides it. */
export function addPanel(markup: string, style?: string): void {
  element('#bars').insertAdjacentHTML('afterbegin', markup);
  if (style) addStyle(style);
}

/** Adds a `<section>` beside the stage, such as a chat. Its activity shows and hides it. */
export function addSidePanel(markup: string, style?: string): void {
  element('#side').insertAdjacentHTML('afterbegin', markup);
  if (style) addStyle(style);
}

function addStyle(style: string): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(style);
  document.adoptedStyleSheets.push(sheet);
}

export function showScreen(screen: Screen): void {
  for (const other of document.querySelectorAll<HTMLElement>('.screen:not(#notice)'))
    other.hidden = other.id !== screen;
  showNotice(typeof screen === 'object' ? screen : undefined);
}

addScreen(noticeMarkup);
