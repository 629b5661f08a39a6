// What the arena and the ball game do alike: play against bots, or online if the address says so.
import { createLocalMatch, type InputSource, type Match, runLoop } from 'hitconfirm';
import { type OnlineOptions, playOnline } from 'hitconfirm/online';
import { element, setText } from './page.js';

export const query: URLSearchParams = new URLSearchParams(location.search);

interface Page<Pad, State> extends Pick<OnlineOptions<Pad, State>, 'game' | 'render' | 'room' | 'match'> {
  readonly keys: InputSource<Pad>;
  autopilot(match: Match<Pad, State>): InputSource<Pad>;
  /** Called for each new match. */
  attach(match: Match<Pad, State>): void;
  /** A match's result lists players only, and bots can win too. */
  soloResult(match: Match<Pad, State>): string;
}

export function playSoloOrOnline<Pad, State>(page: Page<Pad, State>): void {
  const { keys, autopilot, attach, soloResult, ...options } = page;
  const playsItself = query.get('bot') === '1';
  let current: Match<Pad, State> | undefined;
  let pilot: InputSource<Pad>;
  const input: InputSource<Pad> = playsItself ? (...all): Partial<Pad> => pilot(...all) : keys;
  const begin = (match: Match<Pad, State>): void => {
    current = match;
    pilot = autopilot(match);
    attach(match);
    if (playsItself) match.on('ended', (): unknown => match.rematch());
  };
  setInterval((): void => {
    for (const count of ['rollbacks', 'desyncs'] as const) setText(`#${count}`, current?.stats.total[count] ?? 0);
  }, 250);

  if (query.has('online')) {
    const online = playOnline({ ...options, input, ui: { parent: element('.stage') } });
    online.on('match', begin);
    online.on('changed', (): void => {
      setText('#where', online.room ? `Room ${online.room.code}` : '');
      element('#bot').hidden = !online.room || online.room.peers.length >= online.room.size;
      element<HTMLAnchorElement>('#bot').href = online.invite.replace('#', '&bot=1#');
    });
    return;
  }
  const match = createLocalMatch({ game: options.game, localPlayers: [{}] });
  match.on('running', (): void => announce(''));
  match.on('ended', (): void => announce(soloResult(match)));
  begin(match);
  runLoop(match, { input, render: options.render });
  setText('#where', 'Offline');
  Object.assign(element('#online'), { hidden: false, search: `${query}&online`.replace(/^&/, '') });
  Object.assign(element('#rematch'), { hidden: false, onclick: (): unknown => match.rematch() });
}

/** Shows a line over the stage, or with no text takes it away. */
export function announce(text: string): void {
  element('#notice').hidden = !text;
  setText('#notice-title', text);
}
