import { type GameEvent, GameState, PlayerState, watch } from 'hitconfirm/world';
import { element, setText } from '../shared/page.js';
import type { ArenaMatch } from './game.js';
import { TEAMS } from './teams.js';

export function nameOf({ players }: ArenaMatch, seat: number): string {
  if (seat >= players.length) return `Bot ${seat - players.length + 1}`;
  return players[seat].local ? 'You' : `P${seat + 1}`;
}

/** Nothing here runs per frame: each part of the page is written when its field changes. */
export function bindHud(match: ArenaMatch): void {
  const playerAt = (seat: number): PlayerState | undefined =>
    match.state?.all(PlayerState).find((player) => player.seat === seat);
  const nameTag = (tag: string, seat: number): HTMLElement => {
    const made = textIn(tag, nameOf(match, seat));
    made.style.color = TEAMS[playerAt(seat)?.team ?? -1]?.colour ?? '';
    return made;
  };
  const row = ({ seat, kills, deaths, gone, respawnIn }: PlayerState): HTMLElement => {
    const made = document.createElement('tr');
    const status = gone ? 'Left' : respawnIn ? `Back in ${respawnIn}` : '';
    made.append(nameTag('td', seat), ...[status, kills, deaths].map((value) => textIn('td', value)));
    return made;
  };
  const line = ({ kind, seat, by }: GameEvent): HTMLElement => {
    const made = document.createElement('li');
    if (by >= 0) made.append(nameTag('b', by), ' shot down ', nameTag('b', seat));
    else made.append(nameTag('b', seat), kind === 'left' ? ' left' : ' went down');
    return made;
  };
  const showScoreboard = (): void => {
    const seats = [...(match.state?.first(GameState)?.leaderboard ?? [])];
    element('#scoreboard').replaceChildren(...seats.flatMap((seat) => playerAt(seat) ?? []).map(row));
  };
  const showFeed = (events: GameEvent[]): void =>
    element('#feed').replaceChildren(...events.slice(-5).reverse().map(line));
  const showWait = (seconds: number): void => setText('#respawn', seconds ? `Waiting for respawn: ${seconds}` : '');

  watch(match, GameState, 'leaderboard', showScoreboard);
  for (const field of ['kills', 'deaths', 'gone', 'respawnIn'] as const)
    watch(match, PlayerState, field, showScoreboard);
  watch(match, PlayerState, 'respawnIn', showWait, { local: true });
  // Confirmed, so that the feed never tells of a kill that a rollback takes back.
  watch(match, GameState, 'events', showFeed, { confirmed: true });
  watch(match, GameState, 'countdown', (seconds): void => setText('#countdown', seconds || ''));
  watch(match, GameState, 'secondsLeft', (seconds): void =>
    setText('#clock', `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`),
  );
  watch(match, GameState, 'teamScores', (scores): void => {
    for (const [team, score] of scores) setText(`#score-${team}`, score);
  });
}

function textIn(tag: string, text: string | number): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: String(text) });
}
