// One ranked fight, from the search to the verdict.
import { playOnline } from 'hitconfirm/online';
import type { Verdict } from 'hitconfirm/ranked';
import { simplePeer } from 'hitconfirm/simple-peer';
import { controls, createView, type FightView, game, type Pad } from '../fighter/index.js';
import { onScreenButtons } from '../shared/on-screen-buttons.js';
import { element, setText } from '../shared/page.js';
import type { Session } from './account.js';

const view: FightView = createView(element<HTMLCanvasElement>('#fight'));

export function clearStage(): void {
  view.drawIdle();
}

/** The id of this tab's last fight, whose result the server can tell a page that has missed it. */
export function lastFight(): string | null {
  return sessionStorage.getItem('fight');
}

export function forgetLastFight(): void {
  sessionStorage.removeItem('fight');
}

/**
 * Searches for a fight, or goes back to the one that this tab was in. It has no verdict if the player leaves first, or
 * if the fight has ended while the tab was away.
 */
export function fight({ user, token }: Session, character: string): Promise<Verdict | undefined> {
  const over = new AbortController();
  const input = controls({ touch: onScreenButtons<Pad>(over.signal) });
  const online = playOnline({
    game,
    ranked: true,
    transport: simplePeer({ url: '/', auth: token }),
    match: { localPlayers: [{ name: user, data: { character } }] },
    input,
    render: ({ alpha }): void => online.match && view.draw(online.match, alpha),
    ui: { parent: element('#stage') },
  });
  let detach: (() => void) | undefined;
  let news = '';

  return new Promise<Verdict | undefined>((resolve, reject): void => {
    // The second half of a double click on the button before it lands here.
    element('#cancel').onclick = ({ detail }): unknown => detail > 1 || resolve(undefined);
    // A forfeit travels with the input, so while play stands still the way to give up is to leave.
    element('#give-up').onclick = (): void =>
      ['playing', 'paused'].includes(online.status.kind) ? online.match?.forfeit() : resolve(undefined);
    online.on('match', async (match): Promise<void> => {
      detach?.();
      detach = view.attach(match);
      sessionStorage.setItem('fight', match.id as string);
      const verdict = await match.verdict;
      if (over.signal.aborted) return;
      if (verdict?.reason === 'never-began') {
        forgetLastFight();
        news = 'Your opponent never came, so the search goes on.';
      } else if (match.result) resolve(verdict);
      // The last blows are still to be shown.
      else match.on('ended', (): void => resolve(verdict));
    });
    online.on('changed', (status): void => {
      if (status.kind === 'left') return;
      const opponent = lastFight() && online.match?.users?.find((other) => other !== user);
      document.body.dataset.screen = opponent ? 'fight' : 'search';
      setText('#status', opponent ? `Fighting ${opponent}.` : news);
      if (status.kind === 'failed') reject(status.error);
      if (status.kind === 'searching' && lastFight()) resolve(undefined);
    });
  }).finally((): void => {
    void online.leave();
    over.abort();
    input.dispose();
    detach?.();
  });
}
