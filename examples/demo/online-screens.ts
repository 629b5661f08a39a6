import { type InputSource, inviteLink, type Room, type Transport } from 'hitconfirm';
import { type Online, type OnlineOptions, type OnlineStatus, playOnline } from 'hitconfirm/online';
import type { ConditionedTransport } from 'hitconfirm/testing';
import { bot, type FightMatch, type FightPick, game, type Pad } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { onEnd, partOf } from './activity.js';
import { address, pageWith } from './address.js';
import { askForName, chooseCharacter, randomCharacter } from './character-select.js';
import { playerControls } from './controls.js';
import { delayFor } from './input-delay.js';
import { MatchScreen } from './match-screen.js';
import { practise } from './offline.js';
import { playerName } from './player-name.js';
import { playReplay } from './replay-viewer.js';
import { roomNotice } from './room-notice.js';
import { showScreen } from './screens.js';
import { linkToTab, withSliders } from './settings.js';
import { drawMatch, showMatch } from './stage.js';

type FightState = NonNullable<FightMatch['state']>;
type WayIn = Pick<OnlineOptions<Pad, FightState>, 'transport' | 'code' | 'room' | 'quickMatch' | 'watch'>;

interface Fight {
  readonly match: FightMatch;
  readonly screen: MatchScreen;
  readonly life: AbortController;
  readonly bot: InputSource<Pad>;
  hasAskedForPicks: boolean;
}

/** Goes online until `signal` aborts, and shows the demo's own screen for each status. */
export class OnlineScreens {
  private readonly online: Online<Pad, FightState>;
  private readonly way: WayIn;
  private readonly signal: AbortSignal;
  private fight: Fight | undefined;
  private transport: ConditionedTransport | undefined;
  /** A pick for a fight that has not begun, which holds while the opponent reloads. */
  private picks: FightPick[] | undefined;
  /** Whether this page came back to a fight that was over, as when both have reloaded. */
  private hasMissedEnd: boolean = false;
  /** Ends whatever is on the stage. */
  private staged: AbortController | undefined;
  /** What the player has put on the stage while the search or the room goes on. */
  private pastime: 'practice' | 'replay' | undefined;

  constructor(way: WayIn, signal: AbortSignal) {
    this.way = way;
    this.signal = signal;
    const wrap = (plain: Transport): Transport => {
      this.transport = withSliders(plain);
      return this.transport;
    };
    const render = ({ alpha }: { alpha: number }): void => {
      if (this.fight && !this.pastime) drawMatch(this.fight.match, alpha);
    };
    this.online = playOnline({ ...way, game, input: this.input(), render, match: { wrap, ready: false }, ui: false });
    this.online.on('match', (match): void => this.follow(match as FightMatch));
    this.online.on('changed', (): void => this.refresh());
    onEnd(signal, (): void => {
      void this.online.leave();
      element('#links').hidden = element('#back-to-room').hidden = true;
    });
    askForName(signal);
    linkToTab('#second-tab', { quick: '1' });
    element('#practise').onclick = (): Promise<void> => practise(this.takeStage('practice'));
    element('#back-to-room').onclick = (): void => this.stageFight();
    element('#next').onclick = (): void => this.online.restart();
    this.refresh();
  }

  private input(): InputSource<Pad> | undefined {
    if (this.way.watch) return undefined;
    return address.playsItself ? (player): Partial<Pad> => this.fight?.bot(player) ?? {} : playerControls(this.signal);
  }

  private follow(match: FightMatch): void {
    this.endFight();
    const life = partOf(this.signal);
    const options = {
      status: (): OnlineStatus => this.online.status,
      pick: this.way.watch ? undefined : (): Promise<FightPick[]> => pickFor(match, this.hasMissedEnd),
      isCovered: (): boolean => Boolean(this.pastime),
      watchReplay: (file: Uint8Array<ArrayBuffer>): void => playReplay(file, this.takeStage('replay')),
    };
    const screen = new MatchScreen(match, options, life.signal);
    this.fight = { match, screen, life, bot: bot(match), hasAskedForPicks: false };
    this.stageFight();
    match.on('error', ({ code }): void => {
      this.hasMissedEnd = code === 'rejoin-refused';
    });
    match.on('running', (): void => {
      this.picks = undefined;
      this.hasMissedEnd = false;
      if (this.pastime) this.stageFight();
    });
    if (address.playsItself && !this.way.watch) {
      match.on('ended', (): void => void match.rematch({ localPlayers: botPick() }));
    }
  }

  private endFight(): void {
    this.fight?.life.abort();
    this.fight = undefined;
    this.takeStage();
  }

  private takeStage(pastime?: 'practice' | 'replay'): AbortSignal {
    this.staged?.abort();
    this.staged = partOf(this.signal);
    this.pastime = pastime;
    element('#back-to-room').hidden = pastime !== 'replay';
    return this.staged.signal;
  }

  private stageFight(): void {
    if (!this.fight) return;
    showMatch(this.fight.match, { isPlayed: !this.way.watch, transport: this.transport }, this.takeStage());
    this.showPlace();
    this.fight.screen.refresh();
  }

  private refresh(): void {
    if (this.signal.aborted) return;
    const { status, room, match } = this.online;
    const isSearchOver = this.pastime === 'practice' && (room || status.kind === 'failed');
    if (isSearchOver || (this.fight && !match)) this.endFight();
    this.showPlace();
    if (this.fight && status.kind === 'unready') this.askForPicks(this.fight);
    if (this.fight) this.fight.screen.refresh();
    else if (!this.pastime) showScreen(roomNotice(status));
  }

  private askForPicks(fight: Fight): void {
    if (fight.hasAskedForPicks) return;
    fight.hasAskedForPicks = true;
    const ready = (picks: FightPick[]): void => {
      this.picks = picks;
      fight.match.ready(picks);
    };
    const known = address.playsItself ? botPick() : this.picks;
    if (known) ready(known);
    else void fight.screen.select(ready);
  }

  private showPlace(): void {
    const { room, status } = this.online;
    const { quickMatch, watch } = this.way;
    const invites = room && !quickMatch && !watch;
    element('#links').hidden = !invites;
    if (invites) fillLinks(room);
    if (this.pastime === 'replay') return;
    if (quickMatch) setText('#where', room ? 'Quick match' : roomNotice(status).title);
    else setText('#where', room ? `${watch ? 'Watching room' : 'Room'} ${room.code}` : '');
  }
}

function botPick(): FightPick[] {
  return [{ name: 'Bot', data: { character: randomCharacter() } }];
}

async function pickFor(match: FightMatch, hasMissedEnd: boolean): Promise<FightPick[]> {
  const character = await chooseCharacter(
    hasMissedEnd ? 'The reload ended the fight. Choose again' : 'Choose your fighter',
  );
  return [{ name: playerName(), data: { character }, inputDelay: delayFor(match.stats.peers[0]?.rtt ?? 0) }];
}

/** Not `online.invite`, which would pass on this page's own switches, such as `bot` and `lag`. */
function fillLinks(room: Room): void {
  linkToTab('#invite', { room: room.code });
  linkToTab('#bot', { room: room.code, bot: '1' });
  element<HTMLInputElement>('#invite-link').value = inviteLink(room, pageWith({}));
  element<HTMLInputElement>('#spectate-link').value = inviteLink(room, pageWith({ watch: '1' }));
  element('#spectate-field').hidden = room.spectators === 0;
}
