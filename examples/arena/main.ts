import { createLocalMatch, joinRoom, type Match, type Room, runLoop } from 'hitconfirm';
import { simplePeer } from 'hitconfirm/simple-peer';
import { GameState } from 'hitconfirm/world';
import { failureNotice, matchNotice } from '../shared/notices.js';
import { element, type Notice, setText, showNotice } from '../shared/page.js';
import { autopilot, controls } from './controls.js';
import { type Arena, defineArena, type Pad, SEATS } from './game.js';
import { bindHud } from './hud.js';
import { bindStage } from './stage.js';
import { TEAMS } from './teams.js';

const query: URLSearchParams = new URLSearchParams(location.search);
const code: string | null = query.get('room');
const players: number = Math.max(2, Math.min(SEATS, Math.trunc(Number(query.get('players'))) || 2));
const playsItself: boolean = query.get('bot') === '1';

async function main(): Promise<void> {
  const link = (id: string, values: Record<string, string>): void => {
    element<HTMLAnchorElement>(id).search = new URLSearchParams({ players: String(players), ...values }).toString();
  };
  for (const id of ['#online', '#new-room']) link(id, { room: Math.random().toString(36).slice(2, 8).toUpperCase() });
  element('#retry').onclick = (): void => location.reload();
  element('#online').hidden = Boolean(code);
  setText('#where', code ? `Room ${code}` : 'Offline');

  const response = await fetch('arena.json');
  if (!response.ok) throw new Error(`Could not load arena.json: the server said ${response.status}`);
  const game = defineArena(await response.text());
  if (!code) return play(createLocalMatch({ game, localPlayers: [{}] }));

  link('#invite', { room: code });
  link('#bot', { room: code, bot: '1' });
  showNotice({ title: 'Joining the room' });
  const room = await joinRoom({ transport: simplePeer({ url: '/' }), code, create: true, size: players });
  addEventListener('pagehide', (): Promise<void> => room.leave());
  showNotice({
    title: `Waiting for ${room.size} players`,
    detail: 'Bots take the other seats.',
    actions: ['invite', 'bot'],
  });
  try {
    play(await room.play(game), room);
  } catch (error) {
    room.leave();
    throw error;
  }
}

function play(match: Match<Pad, Arena>, room?: Room): void {
  const stage = bindStage(match);
  let failure: Notice | undefined;
  const refresh = (): void => {
    const { stats, status } = match;
    showNotice(failure ?? noticeOf(match, !room));
    setText('#rollbacks', stats.total.rollbacks);
    setText('#desyncs', stats.total.desyncs);
    // Frees the seat, so that a newcomer does not wait for a match that is over.
    if (status === 'ended' && (failure || stats.peers.every((peer) => peer.status === 'gone'))) room?.leave();
  };
  const fail = (error: unknown): void => {
    failure ??= failureNotice(error);
  };
  bindHud(match);
  match.on('error', fail);
  match.on('desync', ({ tick }): void => fail(`The players' games differ since tick ${tick}. Reload every tab.`));
  addEventListener('error', ({ error }): void => {
    if (match.closed) fail(error);
  });
  match.on('running', refresh);
  match.on('ended', (): void => {
    if (playsItself) match.rematch();
  });
  element('#rematch').onclick = (): void => void match.rematch();
  setInterval(refresh, 250);
  runLoop(match, {
    input: playsItself ? autopilot(match) : controls(),
    render: ({ state, alpha }): void => stage.sync(state, alpha),
  });
}

function noticeOf(match: Match<Pad, Arena>, offline: boolean): Notice | undefined {
  const notice = matchNotice(match, match.stats, match.pausedBy ?? 0);
  if (match.status !== 'ended' || !['finished', 'time'].includes(match.result?.reason ?? '')) return notice;
  // The result lists players only, and a team of bots can win too.
  const team = TEAMS[match.state?.first(GameState)?.winner ?? -1];
  const title = team ? `${team.name} team wins` : 'Draw';
  return offline ? { title, actions: ['rematch'] } : { ...notice, title };
}

main().catch((error: unknown): void => showNotice(failureNotice(error)));
