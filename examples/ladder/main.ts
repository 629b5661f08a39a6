// The page around the fight: signing in, the leaderboard, and what a verdict means.
import { HitconfirmError } from 'hitconfirm';
import type { Verdict } from 'hitconfirm/ranked';
import { CHARACTERS } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { fight, type Session } from './fight.js';

const COLUMNS: readonly string[] = ['name', 'rating', 'wins', 'losses'];
const READY: string = 'Ready to fight.';
const REPLACED: string = 'The fight goes on in another tab.';

/** Kept for each tab, so that two tabs can be two players. */
function savedSession(): Session | null {
  return JSON.parse(sessionStorage.getItem('session') ?? 'null');
}

async function showMenu(status: string): Promise<void> {
  const session = savedSession();
  document.body.dataset.screen = session ? 'menu' : 'sign-in';
  setText('#user', session?.user ?? '');
  setText('#status', status);
  await showBoard().catch((): void => setText('#status', `${status} The leaderboard is out of reach.`));
}

async function showBoard(): Promise<void> {
  const players: Record<string, string | number>[] = await (await fetch('/board')).json();
  const board = element<HTMLTableSectionElement>('#board');
  board.replaceChildren();
  for (const player of players) {
    const row = board.insertRow();
    row.classList.toggle('own', player.name === savedSession()?.user);
    for (const column of COLUMNS) row.insertCell().textContent = String(player[column]);
  }
}

async function signIn(): Promise<string> {
  const [name, password] = ['#name', '#password'].map((field) => element<HTMLInputElement>(field).value);
  const answer = await (
    await fetch('/sign-in', { method: 'POST', body: new URLSearchParams({ name, password }) })
  ).json();
  if (!answer.error) sessionStorage.setItem('session', JSON.stringify(answer));
  return answer.error ?? READY;
}

/** The fighter is noted meanwhile, so that a reloaded page goes on, and then the outcome, so that it stays on screen. */
async function search(character: string): Promise<string> {
  const session = savedSession() as Session;
  sessionStorage.setItem('fighter', character);
  sessionStorage.removeItem('outcome');
  const verdict = await fight(session, character).finally((): void => sessionStorage.removeItem('fighter'));
  if (!verdict) return READY;
  const outcome = describe(verdict, session.user);
  sessionStorage.setItem('outcome', outcome);
  return outcome;
}

function describe({ outcome, winners, reason }: Verdict, user: string): string {
  if (reason === 'unreachable') return 'The server could not be reached, so the result is not known here.';
  if (reason === 'replaced') return REPLACED;
  if (outcome === 'void') return 'The fight does not count.';
  if (outcome === 'abandoned') return winners.includes(user) ? 'You win: your opponent left.' : 'You left, and lose.';
  if (winners.length !== 1) return 'A draw.';
  return winners.includes(user) ? 'You win.' : 'You lose.';
}

function explain(error: Error): string {
  const code = error instanceof HitconfirmError && error.code;
  if (code === 'replaced') return REPLACED;
  if (code !== 'unauthorized') return error.message;
  sessionStorage.clear();
  return 'Your session has ended. Sign in again.';
}

function run(activity: () => Promise<string>): void {
  void activity().catch(explain).then(showMenu);
}

element('#character').append(...CHARACTERS.map(({ id, name }) => new Option(name, id)));
element('#search').onclick = (): void => run(() => search(element<HTMLSelectElement>('#character').value));
element('#sign-in').onsubmit = (event: SubmitEvent): void => {
  event.preventDefault();
  run(signIn);
};
void showMenu(savedSession() ? (sessionStorage.getItem('outcome') ?? READY) : 'Sign in. A new name makes an account.');
const fighter: string | null = sessionStorage.getItem('fighter');
if (fighter) run(() => search(fighter));
