// One ranked fight, from the search to the verdict.
import { type Connector, joinRoom, quickMatch, type Room, runLoop } from 'hitconfirm';
import { playRanked, type Verdict } from 'hitconfirm/ranked';
import { simplePeer } from 'hitconfirm/simple-peer';
import { controls, createView, type FightView, game, type Pad } from '../fighter/index.js';
import { onScreenButtons } from '../shared/on-screen-buttons.js';
import { element, setText } from '../shared/page.js';

export interface Session {
  readonly user: string;
  readonly token: string;
}

const view: FightView = createView(element<HTMLCanvasElement>('#fight'));
view.drawIdle();

/** Whether this tab was reloaded in the middle of a fight. */
export function hasFight(): boolean {
  return sessionStorage.getItem('fight') !== null;
}

/** Goes back to the fight that this tab was in, or else searches for one until `signal` aborts. */
export async function fight({ user, token }: Session, signal: AbortSignal): Promise<Verdict> {
  const transport: Connector = simplePeer({ url: '/', auth: token });
  const saved: { seat: string; rejoin: string } | null = JSON.parse(sessionStorage.getItem('fight') ?? 'null');
  let room: Room | undefined;
  try {
    setText('#status', saved ? 'Going back to the fight.' : 'Looking for an opponent.');
    room = await (saved
      ? joinRoom({ transport, game, token: saved.seat })
      : quickMatch({ transport, game, signal, timeout: Infinity }));
    document.body.dataset.screen = 'fight';
    return await play(room, user, saved?.rejoin);
  } finally {
    sessionStorage.removeItem('fight');
    // Never on `pagehide`: to leave a running match is to lose it, and the page may only be reloading.
    void room?.leave();
  }
}

async function play(room: Room, user: string, rejoin?: string): Promise<Verdict> {
  const character = element<HTMLSelectElement>('#character').value;
  const match = await playRanked(room, game, { rejoin, localPlayers: [{ name: user, data: { character } }] });
  sessionStorage.setItem('fight', JSON.stringify({ seat: room.token, rejoin: match.token }));

  const opponent = match.users.find((other) => other !== user);
  match.on('running', (): void => setText('#status', `Fighting ${opponent}.`));
  match.on('resumed', (): void => setText('#status', `Fighting ${opponent}.`));
  match.on('interrupted', (): void => setText('#status', `Waiting for ${opponent}, who loses by staying away.`));
  match.on('paused', (): void => setText('#status', `Paused by ${opponent}.`));
  match.on('ended', (): void => setText('#status', 'Waiting for the verdict.'));
  element('#give-up').onclick = (): void => match.forfeit();

  const over = new AbortController();
  const input = controls({ touch: onScreenButtons<Pad>(over.signal) });
  const detach = view.attach(match);
  runLoop(match, { input, render: ({ alpha }): void => view.draw(match, alpha) });
  const verdict = await match.verdict;
  over.abort();
  input.dispose();
  detach();
  return verdict;
}
