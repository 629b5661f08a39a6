// The page around the fight: the account's forms, the leaderboard, and what a verdict means.
import { HitconfirmError } from 'hitconfirm';
import type { Verdict } from 'hitconfirm/ranked';
import { CHARACTERS } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { ask, endSession, openSession, type Session, savedSession } from './account.js';
import { clearStage, fight, forgetLastFight, lastFight } from './fight.js';

const COLUMNS: readonly string[] = ['rank', 'name', 'rating', 'wins', 'losses'];
const ASK_AGAIN_MS: number = 2000;
const SIGN_IN: string = 'Sign in to fight.';
const READY: string = 'Ready to fight.';
const REPLACED: string = 'The fight goes on in another tab.';
const UNKNOWN: string = 'The result of your last fight is not known yet.';

function show(screen: string, status: string): void {
  document.body.dataset.screen = screen;
  setText('#user', savedSession()?.user ?? '');
  setText('#status', status);
}

function showMenu(status: string): void {
  show(savedSession() ? 'menu' : 'sign-in', status);
  showBoard().then(
    (): void => setText('caption', 'Leaderboard'),
    (): void => setText('caption', 'The leaderboard is out of reach'),
  );
}

async function showBoard(): Promise<void> {
  const players = await ask<Record<string, string | number | null>[]>('/board');
  const board = element<HTMLTableSectionElement>('#board');
  board.replaceChildren();
  for (const player of players) {
    const row = board.insertRow();
    row.classList.toggle('own', player.name === savedSession()?.user);
    for (const column of COLUMNS) row.insertCell().textContent = String(player[column] ?? '–');
  }
}

/** A refusal leaves the form as it is. */
function onSubmit(id: 'sign-in' | 'sign-up'): void {
  const form = element<HTMLFormElement>(`#${id}`);
  form.onsubmit = async (event): Promise<void> => {
    event.preventDefault();
    const { name, password, again = password } = Object.fromEntries(new FormData(form)) as Record<string, string>;
    if (form.ariaBusy) return;
    form.ariaBusy = 'true';
    try {
      if (again !== password) throw new Error('The two passwords differ.');
      await openSession(`/${id}`, name, password);
      for (const each of document.forms) each.reset();
      showMenu(READY);
    } catch (error) {
      setText('#status', (error as Error).message);
    }
    form.ariaBusy = null;
  };
}

/** The fighter is noted meanwhile, so that a reloaded page goes on. */
async function search(character: string): Promise<void> {
  sessionStorage.setItem('fighter', character);
  try {
    const verdict = await fight(savedSession() as Session, character);
    if (verdict?.reason === 'replaced') showMenu(REPLACED);
    else if (verdict && verdict.reason !== 'unreachable') showOutcome(verdict);
    else void showLastFight();
  } catch (error) {
    showMenu(explain(error as Error));
  }
  sessionStorage.removeItem('fighter');
}

/** It is noted, so that it stays on screen through a reload. */
function showOutcome(verdict: Pick<Verdict, 'outcome' | 'winners'>): void {
  const outcome = describe(verdict);
  forgetLastFight();
  sessionStorage.setItem('outcome', outcome);
  showMenu(outcome);
}

/** A result that this page has missed is asked for until it comes, or until the player goes on to something else. */
async function showLastFight(): Promise<void> {
  const id = lastFight();
  showMenu(id ? UNKNOWN : (sessionStorage.getItem('outcome') ?? READY));
  while (id && id === lastFight()) {
    const verdict = await ask<Verdict | null>('/verdict', { id }).catch((): null => null);
    if (verdict && id === lastFight()) showOutcome(verdict);
    else await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
  }
}

function describe({ outcome, winners }: Pick<Verdict, 'outcome' | 'winners'>): string {
  const hasWon = winners.includes((savedSession() as Session).user);
  if (outcome === 'void') return 'The fight does not count.';
  if (outcome === 'abandoned')
    return hasWon
      ? 'You win: your opponent left, or was away for too long.'
      : 'You lose: you left, or were away for too long.';
  if (winners.length !== 1) return 'A draw.';
  return hasWon ? 'You win.' : 'You lose.';
}

function explain(error: Error): string {
  const code = error instanceof HitconfirmError && error.code;
  if (code === 'replaced') return REPLACED;
  if (code !== 'unauthorized') return error.message;
  sessionStorage.clear();
  return 'Your session has ended. Sign in again.';
}

element('#character').append(...CHARACTERS.map(({ id, name }) => new Option(name, id)));
element('#search').onclick = ({ detail }): void => {
  // The second half of a double click on Cancel or Give up lands here.
  if (detail > 1) return;
  forgetLastFight();
  sessionStorage.removeItem('outcome');
  void search(element<HTMLSelectElement>('#character').value);
};
onSubmit('sign-in');
onSubmit('sign-up');
element('#to-sign-up').onclick = (): void => show('sign-up', 'Choose a name, and a password of at least 8 characters.');
element('#to-sign-in').onclick = (): void => show('sign-in', SIGN_IN);
element('#sign-out').onclick = (): Promise<void> =>
  endSession().then(
    (): void => {
      clearStage();
      showMenu('You are signed out.');
    },
    ({ message }: Error): void => setText('#status', `${message} You are still signed in.`),
  );

clearStage();
const fighter: string | null = sessionStorage.getItem('fighter');
if (!savedSession()) showMenu(SIGN_IN);
else if (!fighter) void showLastFight();
else {
  showMenu('');
  void search(fighter);
}
