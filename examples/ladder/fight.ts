// One ranked fight, from the search to the verdict.
import { playOnline } from 'hitconfirm/online';
import type { Verdict } from 'hitconfirm/ranked';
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

/** Searches for a fight, or goes back to the one that this tab was in. It has no verdict if the player cancels. */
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
  online.on('match', (match): void => {
    detach?.();
    detach = view.attach(match);
  });

  return new Promise<Verdict | undefined>((resolve, reject): void => {
    // The second half of a double click on Find a fight lands here.
    element('#cancel').onclick = ({ detail }): unknown => detail > 1 || resolve(undefined);
    element('#give-up').onclick = (): void => online.match?.forfeit();
    online.on('changed', async (status): Promise<void> => {
      if (status.kind === 'left') return;
      const { match } = online;
      const opponent = match?.users?.find((other) => other !== user);
      document.body.dataset.screen = match ? 'fight' : 'search';
      setText('#status', opponent ? `Fighting ${opponent}.` : '');
      if (status.kind === 'failed') reject(status.error);
      const verdict = status.kind === 'ended' && (await match?.verdict);
      // If the opponent never came, the search goes on.
      if (verdict && verdict.reason !== 'never-began') resolve(verdict);
    });
  }).finally((): void => {
    void online.leave();
    over.abort();
    input.dispose();
    detach?.();
  });
}
