import { type LocalPlayer, type Recording, type Room, recordReplay } from 'hitconfirm';
import type { FightMatch } from '../fighter/index.js';
import { element, type Notice, setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import { explain } from './failures.js';
import { describeLink } from './input-delay.js';
import { isDeserted, noticeOf } from './match-notice.js';
import { goToReplay, saveReplay } from './replay-viewer.js';
import { showScreen } from './screens.js';
import { StatsPanel } from './stats-panel.js';

const REFRESH_MS: number = 100;

interface Options {
  readonly room?: Room;
  /** Asks the local players for their fighters. A spectator has none. */
  readonly pick?: () => Promise<LocalPlayer[]>;
}

/** Keeps what is around and over the stage true to a live match, and makes its buttons work. */
export class MatchScreen {
  private readonly match: FightMatch;
  private readonly options: Options;
  private readonly panel: StatsPanel;
  private failure: Notice | undefined;
  private selecting: boolean = false;
  private opponentReady: boolean = false;
  private refreshedAt: number = 0;

  constructor(match: FightMatch, options: Options, signal: AbortSignal) {
    this.match = match;
    this.options = options;
    this.panel = new StatsPanel(match);
    this.followMatch();
    this.followFailures(signal);
    this.setUpButtons(signal);
    this.offerReplays();
    this.refresh();
  }

  /** Shows character select, and hands on the picks unless the opponent has left meanwhile. */
  async select(confirm: (picks: LocalPlayer[]) => void): Promise<void> {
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

  private followFailures(signal: AbortSignal): void {
    const { match } = this;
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
    this.options.room?.on('closed', (error): void => (match.closed ? fail(explain(error)) : undefined));
  }

  private setUpButtons(signal: AbortSignal): void {
    const { match } = this;
    const pause = element('#pause');
    pause.onclick = element('#resume').onclick = (): void => {
      if (pause.hidden) return;
      if (match.status === 'paused') match.resume();
      else match.pause();
    };
    element('#give-up').onclick = (): void => match.forfeit(match.players.findIndex(({ local }) => local));
    element('#rematch').onclick = (): void => {
      match.rematch();
      this.refresh();
    };
    element('#reselect').onclick = (): Promise<void> => this.select((localPlayers) => match.rematch({ localPlayers }));
    onEnd(signal, (): void => {
      pause.hidden = true;
    });
  }

  private offerReplays(): void {
    let recording: Recording = recordReplay(this.match);
    this.match.on('ended', (): void => {
      const file = new Blob([recording.bytes()]);
      element('#save-replay').onclick = (): void => saveReplay(file);
      element('#watch-replay').onclick = (): void => goToReplay(file);
      recording.stop();
      if (!this.match.closed) recording = recordReplay(this.match);
    });
  }

  private refresh(): void {
    const { match, failure } = this;
    const { room, pick } = this.options;
    const { stats, status } = match;
    const deserted = isDeserted(stats);
    this.refreshedAt = performance.now();
    this.panel.show(stats);
    element('#pause').hidden = !pick || (status !== 'running' && status !== 'paused');

    if (failure) showScreen(failure);
    else if (this.selecting && !deserted) {
      const opponent = this.opponentReady ? ' · the opponent is ready' : '';
      setText('#select-link', room ? describeLink(stats.peers[0]?.rtt ?? 0) + opponent : '');
      showScreen('select');
    } else {
      const notice = noticeOf(match, stats, Boolean(pick));
      const offered = this.opponentReady && notice?.actions?.includes('rematch');
      showScreen(notice && offered ? { ...notice, detail: 'The opponent wants a rematch.' } : notice);
    }
    // Frees the seat, so that a newcomer does not wait for a match that is over. Later, so that all hear of the end.
    if (pick && status === 'ended' && (failure || deserted)) queueMicrotask((): void => void room?.leave());
  }
}
