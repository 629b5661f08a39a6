import type { OnlineStatus } from 'hitconfirm/online';
import type { FightMatch, FightPick } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import { explain } from './failures.js';
import { describeLink } from './input-delay.js';
import { matchNotice, nameOf, statusOf } from './match-notice.js';
import type { Notice } from './notice.js';
import { goToReplay, type ReplayFile, recordFights, saveReplay } from './replay-files.js';
import { showScreen } from './screens.js';
import { StatsPanel } from './stats-panel.js';

const REFRESH_MS: number = 100;
const WHO_GIVES_UP: Notice = { title: 'Who gives up?', actions: ['give-up-1', 'give-up-2', 'resume'] };

interface Options {
  /** For a match that `playOnline` runs, which also reports its failures. */
  readonly status?: () => OnlineStatus;
  /** Asks the local players for their fighters. A spectator has none. */
  readonly pick?: () => Promise<FightPick[]>;
  /** Whether two people share this screen. */
  readonly versus?: boolean;
  /** What happens next by itself, as in a lobby. It is told with the result, in place of the buttons for another match. */
  readonly afterwards?: string;
  /** Whether something else has the stage for now. */
  readonly isCovered?: () => boolean;
  /** In place of going to the replay, which ends the match. */
  readonly watchReplay?: (file: ReplayFile) => void;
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
  private askingWho: boolean = false;
  private refreshedAt: number = 0;

  constructor(match: FightMatch, options: Options, signal: AbortSignal) {
    this.match = match;
    this.options = options;
    this.signal = signal;
    this.panel = new StatsPanel(match);
    onEnd(signal, (): void => {
      this.panel.clear();
      labelStage([]);
    });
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
    if (picks && !this.match.closed) confirm(picks);
    this.refresh();
  }

  private followMatch(): void {
    const { match } = this;
    match.on('peerReady', (): void => {
      this.opponentReady = true;
    });
    match.on('running', (): void => {
      this.opponentReady = this.askingWho = false;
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
    match.on('desync', ({ tick }): void => {
      const detail = `They drifted apart by tick ${tick}. Both sides must leave, reload and join again.`;
      // A spectator mends itself from a snapshot.
      if (this.options.pick) fail({ title: 'The games differ', detail, actions: ['to-menu'] });
    });
    if (this.options.status) return;
    match.on('error', (error): void => fail(explain(error)));
    // An error in the game closes the match.
    addEventListener('error', ({ error }): void => (match.closed ? fail(explain(error)) : undefined), { signal });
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
    element('#watch-replay').onclick = (): void => (this.options.watchReplay ?? goToReplay)(latestFight());
    const offerRematch = (localPlayers?: FightPick[]): void => {
      match.rematch(localPlayers && { localPlayers });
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

  refresh(): void {
    if (this.signal.aborted) return;
    const { match, options } = this;
    const { stats } = match;
    const status = options.status?.() ?? statusOf(match);
    this.refreshedAt = performance.now();
    this.panel.show(stats);
    labelStage(match.players.map(({ index }) => nameOf(match, index)));
    element('#pause').hidden = !options.pick || match.closed || !['running', 'paused'].includes(match.status);
    if (options.isCovered?.()) return;

    const canPick = status.kind === 'unready' || (status.kind === 'ended' && status.rematch !== 'impossible');
    if (this.selecting && canPick && !this.failure) {
      const opponent = this.opponentReady ? ' · the opponent is ready' : '';
      setText('#select-link', stats.peers.length ? describeLink(stats.peers[0].rtt) + opponent : '');
      showScreen('select');
    } else showScreen(this.failure ?? this.notice(status));
  }

  private notice(status: OnlineStatus): Notice | undefined {
    const { pick, afterwards } = this.options;
    if (this.askingWho && status.kind === 'paused') return WHO_GIVES_UP;
    const notice = matchNotice(this.match, status, { plays: Boolean(pick), own: this.ownPlayer() });
    return notice && afterwards && status.kind === 'ended' ? { title: notice.title, detail: afterwards } : notice;
  }
}

/** The names are drawn on the canvas, where a screen reader cannot find them. */
function labelStage(names: readonly string[]): void {
  element('#fight').ariaLabel = names.join(' against ') || 'The fight';
}
