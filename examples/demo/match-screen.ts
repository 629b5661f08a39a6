import type { MatchStats, Room } from 'hitconfirm';
import type { FightMatch, FightPick } from '../fighter/index.js';
import { element, type Notice, setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import { explain } from './failures.js';
import { describeLink } from './input-delay.js';
import { isDeserted, playerNotice, type Situation, spectatorNotice } from './match-notice.js';
import { goToReplay, recordFights, saveReplay } from './replay-files.js';
import { showScreen } from './screens.js';
import { StatsPanel } from './stats-panel.js';

const REFRESH_MS: number = 100;
const STILL_MS: number = 1500;
const WHO_GIVES_UP: Notice = { title: 'Who gives up?', actions: ['give-up-1', 'give-up-2', 'resume'] };

interface Options {
  readonly room?: Room;
  /** Asks the local players for their fighters. A spectator has none. */
  readonly pick?: () => Promise<FightPick[]>;
  /** Whether two people share this screen. */
  readonly versus?: boolean;
  /** What happens next by itself, as in a lobby. It is told with the result, in place of the buttons for another match. */
  readonly afterwards?: string;
}

/** Keeps what is around and over the stage true to a live match, and makes its buttons work. */
export class MatchScreen {
  private readonly match: FightMatch;
  private readonly options: Options;
  private readonly panel: StatsPanel;
  private readonly signal: AbortSignal;
  private failure: Notice | undefined;
  private selecting: boolean = false;
  private opponentReady: boolean = false;
  private offeredRematch: boolean = false;
  private askingWho: boolean = false;
  private refreshedAt: number = 0;
  private moved: { tick: number; at: number } = { tick: 0, at: 0 };

  constructor(match: FightMatch, options: Options, signal: AbortSignal) {
    this.match = match;
    this.options = options;
    this.signal = signal;
    this.panel = new StatsPanel(match);
    onEnd(signal, (): void => this.panel.clear());
    this.followMatch();
    this.followFailures();
    this.setUpButtons();
    this.refresh();
  }

  /** Shows character select, and hands on the picks unless the opponent has left meanwhile. */
  async select(confirm: (picks: FightPick[]) => void): Promise<void> {
    const picking = this.options.pick?.();
    this.selecting = true;
    this.refresh();
    const picks = await picking;
    this.selecting = false;
    if (picks && !isDeserted(this.match.stats)) confirm(picks);
    this.refresh();
  }

  private followMatch(): void {
    const { match } = this;
    match.on('peerReady', (): void => {
      this.opponentReady = true;
    });
    match.on('running', (): void => {
      this.opponentReady = this.offeredRematch = this.askingWho = false;
    });
    match.on('rematchCancelled', (): void => {
      this.opponentReady = false;
    });
    for (const name of ['waiting', 'running', 'paused', 'ended', 'peerLeft'] as const) {
      match.on(name, (): void => this.refresh());
    }
    // A hidden tab gets no frames and hardly any timers, but its match is still updated.
    match.on('updated', (): void => {
      if (performance.now() - this.refreshedAt > REFRESH_MS) this.refresh();
    });
  }

  private followFailures(): void {
    const { match, signal } = this;
    const fail = (notice: Notice): void => {
      this.failure ??= notice;
      this.refresh();
    };
    match.on('error', (error): void => fail(explain(error)));
    match.on('desync', ({ tick }): void => {
      const detail = `They drifted apart by tick ${tick}. Both sides must leave, reload and join again.`;
      // A spectator mends itself from a snapshot.
      if (this.options.pick) fail({ title: 'The games differ', detail, actions: ['to-menu'] });
    });
    // An error in the game closes the match, and so does losing the seat to another tab.
    addEventListener('error', ({ error }): void => (match.closed ? fail(explain(error)) : undefined), { signal });
    const stop = this.options.room?.on('closed', (error): void => (match.closed ? fail(explain(error)) : undefined));
    if (stop) onEnd(signal, stop);
  }

  private setUpButtons(): void {
    const { match, signal } = this;
    const pause = element('#pause');
    pause.onclick = element('#resume').onclick = (): void => {
      if (pause.hidden) return;
      if (match.status === 'paused') match.resume();
      else match.pause();
    };
    element('#give-up').onclick = (): void => {
      if (this.options.versus) this.askingWho = true;
      else match.forfeit(this.ownPlayer());
      this.refresh();
    };
    for (const player of [0, 1]) element(`#give-up-${player + 1}`).onclick = (): void => match.forfeit(player);
    const latestFight = recordFights(match);
    element('#save-replay').onclick = (): void => saveReplay(latestFight());
    element('#watch-replay').onclick = (): void => goToReplay(latestFight());
    const offerRematch = (localPlayers?: FightPick[]): void => {
      this.offeredRematch = match.rematch(localPlayers && { localPlayers });
      this.refresh();
    };
    element('#rematch').onclick = (): void => offerRematch();
    element('#reselect').onclick = (): Promise<void> => this.select(offerRematch);
    element('#cancel-rematch').onclick = (): void => {
      match.cancelRematch();
      this.refresh();
    };
    onEnd(signal, (): void => {
      pause.hidden = true;
    });
  }

  private ownPlayer(): number | undefined {
    return this.options.versus ? undefined : this.match.players.find(({ local }) => local)?.index;
  }

  private refresh(): void {
    if (this.signal.aborted) return;
    const { room, pick } = this.options;
    const { stats, status, confirmedTick } = this.match;
    this.refreshedAt = performance.now();
    if (confirmedTick !== this.moved.tick) this.moved = { tick: confirmedTick, at: this.refreshedAt };
    this.panel.show(stats);
    element('#pause').hidden = !pick || (status !== 'running' && status !== 'paused');

    if (this.selecting && !this.failure && !isDeserted(stats)) {
      const opponent = this.opponentReady ? ' · the opponent is ready' : '';
      setText('#select-link', room ? describeLink(stats.peers[0]?.rtt ?? 0) + opponent : '');
      showScreen('select');
    } else showScreen(this.failure ?? this.withAfterwards(this.notice(stats)));
  }

  private withAfterwards(notice: Notice | undefined): Notice | undefined {
    const { afterwards } = this.options;
    return notice && afterwards && this.match.result ? { title: notice.title, detail: afterwards } : notice;
  }

  private notice(stats: MatchStats): Notice | undefined {
    const { match, opponentReady, offeredRematch } = this;
    const { room, pick } = this.options;
    if (this.askingWho && match.status === 'paused') return WHO_GIVES_UP;
    const situation: Situation = {
      stats,
      own: this.ownPlayer(),
      othersLeft: room !== undefined && othersHaveLeft(room),
      opponentReady,
      offeredRematch,
      hasBegun: match.confirmedTick > 0,
    };
    if (pick) return playerNotice(match, situation);
    return spectatorNotice(match, situation, match.confirmedTick > 0 && this.refreshedAt - this.moved.at > STILL_MS);
  }
}

function othersHaveLeft(room: Room): boolean {
  return room.online && !room.members.some(({ id, role, online }) => id !== room.id && role === 'player' && online);
}
