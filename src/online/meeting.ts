import { HitconfirmError } from '../base/error.js';
import type { PeerStats } from '../context/stats.js';
import type { Room } from '../lobby/room.js';
import type { Match } from '../match/match.js';
import type { RankedMatch } from '../ranked/play-ranked.js';
import type { MatchResult } from '../rollback/game.js';
import type { PeerId } from '../transport/transport.js';
import type { Diagnosis } from './diagnosis.js';
import type { Cause, OnlineStatus } from './status.js';

export type Part = 'player' | 'ranked' | 'spectator';

interface Role {
  readonly part: Part;
  readonly isReturning: boolean;
  readonly holdsStart: boolean;
}

interface Trouble {
  cause?: Cause | undefined;
  /** Whether this page, which had lost the server, has reached it since. */
  isOver?: boolean;
}

/** A ranked page hears of no trouble but its opponent's, and a spectator of none but the players'. */
const STILL_MS: number = 1000;

/** Follows one `Match` through its rematches, until its players can no longer play each other on it. */
export class Meeting<Input, State> {
  readonly match: Match<Input, State> & Partial<RankedMatch<Input, State>>;
  /** From the first tick to the end, so that a reload must come back to it. */
  isOn: boolean;
  /** Of the last match that was played here. */
  result: MatchResult | undefined;
  error: HitconfirmError | undefined;
  readonly stop: () => void;
  readonly #room: Room;
  /** The room takes another id when it has lost its seat. */
  readonly #self: PeerId;
  readonly #part: Part;
  readonly #holdsStart: boolean;
  readonly #diagnosis: Diagnosis;
  /** Peers whose page has gone between two matches. */
  readonly #unloaded: Set<PeerId> = new Set();
  readonly #asking: Set<PeerId> = new Set();
  #isReturning: boolean;
  #hasWon: boolean = false;
  #isRelayed: boolean = false;
  #trouble: Trouble | undefined;
  #moved: { readonly tick: number; readonly at: number } = { tick: -1, at: 0 };

  constructor(match: Match<Input, State>, room: Room, { part, isReturning, holdsStart }: Role, diagnosis: Diagnosis) {
    this.match = match;
    this.#room = room;
    this.#self = room.id;
    this.#part = part;
    this.#holdsStart = holdsStart;
    this.#diagnosis = diagnosis;
    this.#isReturning = isReturning;
    this.isOn = isReturning || part === 'ranked';
    for (const name of ['running', 'paused'] as const) match.on(name, (): void => this.#began());
    match.on('ended', (result): void => this.#ended(result));
    match.on('peerReady', ({ peer }): unknown => this.#asking.add(peer));
    match.on('rematchCancelled', ({ peer }): unknown => this.#asking.delete(peer));
    match.on('error', (error): void => {
      if (match.status === 'ended') this.error = error;
      else console.error(error);
    });
    if (match.result) this.#ended(match.result);
    void this.match.verdict?.then(({ reason }): void => this.#judged(reason));
    const ignore = (): void => {};
    const peerGone = (peer: PeerId): unknown => this.isOn || this.#unloaded.add(peer);
    this.stop = room.transport.listen({ peerGone, peerAdded: ignore, linkDown: ignore, message: ignore });
  }

  /** Whether it takes a new `Match` for anyone to play again. */
  get isSpent(): boolean {
    const { match } = this;
    if (this.#part === 'ranked') return !!this.error;
    if (this.#part === 'spectator') return !!this.error || match.result?.reason === 'connection-lost';
    if (this.isOn) return false;
    if (this.#self !== this.#room.id) return true;
    const others = this.#room.members.filter(
      ({ id, role, online }) => role === 'player' && online && id !== this.#room.id,
    );
    const isPresent = ({ id, status }: PeerStats): boolean =>
      status === 'connecting' || status === 'interrupted'
        ? others.some((other) => other.id === id)
        : status !== 'gone' && !this.#unloaded.has(id);
    const present = match.stats.peers.filter(isPresent);
    const hasNewcomer = others.some((other) => !present.some(({ id }) => id === other.id));
    return !present.length || hasNewcomer || (match.status === 'ended' && !this.result);
  }

  /** Call it often, since it is what notices trouble. */
  readStatus(): OnlineStatus {
    const { match, result } = this;
    const { peers, transfer } = match.stats;
    // A match also waits for this page while a ranked pick is on its way.
    const mayBeHeld = match.state !== undefined || this.#holdsStart;
    const isUnready = mayBeHeld && match.waitingFor.includes(this.#room.id);
    const isMissed = ({ status }: PeerStats): boolean =>
      status === 'interrupted' || (status === 'away' && match.status === 'waiting');
    const missed = peers.find(isMissed);
    if (result && !this.isOn) {
      if (missed && this.#part === 'player' && !match.closed) this.#causeOfTrouble(peers, missed);
      else if (peers.some(({ status }) => status === 'connected') && !this.isSpent) this.#trouble = undefined;
      const cause = this.#trouble?.isOver ? undefined : this.#trouble?.cause;
      return { kind: 'ended', result, hasWon: this.#hasWon, rematch: this.#rematch, cause };
    }
    if (transfer) return { kind: 'catching-up', percent: Math.floor((100 * transfer.received) / transfer.total) };
    // One who has come back to a hold gets neither `running` nor `paused`.
    if (this.#isReturning && match.state !== undefined) this.#began();
    if (this.#isReturning) return { kind: 'catching-up', percent: 0 };
    if (this.isOn && (this.#isStill() || missed)) {
      const cause = this.#causeOfTrouble(peers, missed);
      const timeLeft = missed?.timeLeft ?? (cause === 'network' ? this.#ownTimeLeft : undefined);
      return { kind: 'interrupted', secondsLeft: timeLeft && Math.ceil(timeLeft / 1000), cause };
    }
    this.#trouble = undefined;
    this.#isRelayed = peers.some(({ route }) => route === 'relay');
    if (match.status === 'paused') return { kind: 'paused', player: match.pausedBy as number };
    return { kind: match.status === 'running' ? 'playing' : isUnready ? 'unready' : 'starting' };
  }

  get #rematch(): 'possible' | 'offered' | 'asked' | 'impossible' {
    if (this.#part !== 'player' || this.match.closed || this.isSpent) return 'impossible';
    if (this.match.status === 'waiting') return 'offered';
    return this.#asking.size ? 'asked' : 'possible';
  }

  /** A ranked player's allowance runs while the server cannot tell of it. */
  get #ownTimeLeft(): number | undefined {
    const { timeLeft } = this.match;
    return timeLeft && Math.max(0, timeLeft - (performance.now() - this.#moved.at));
  }

  #isStill(): boolean {
    const { confirmedTick: tick, status } = this.match;
    const now = performance.now();
    if (tick !== this.#moved.tick || status === 'waiting') this.#moved = { tick, at: now };
    return this.#part !== 'player' && now - this.#moved.at > STILL_MS;
  }

  #causeOfTrouble(peers: readonly PeerStats[], missed: PeerStats | undefined): Cause | undefined {
    if (this.#trouble) return this.#trouble.cause;
    // Whoever tells of it, or is still heard, shows that our own network works.
    const isTheirs = missed && (this.#part !== 'player' || peers.some(({ status }) => status === 'connected'));
    this.#trouble = isTheirs ? { cause: 'opponent' } : {};
    if (!isTheirs) void this.#diagnose(this.#trouble);
    return this.#trouble.cause;
  }

  async #diagnose(trouble: Trouble): Promise<void> {
    trouble.cause = await this.#diagnosis.ofPlay(this.#room, this.#isRelayed || this.#part === 'ranked');
    if (!trouble.cause || trouble.cause === 'opponent') return;
    // A refusal is an answer too.
    const error = await this.#room.updateSelf({}, { timeout: Infinity }).catch((thrown: HitconfirmError) => thrown);
    trouble.isOver = error?.code !== 'signaling-lost';
  }

  #began(): void {
    this.isOn = true;
    this.#isReturning = false;
    this.#asking.clear();
    this.#unloaded.clear();
  }

  #judged(reason: string): void {
    if (reason === 'replaced') this.error = new HitconfirmError(reason, 'Another page has taken over the match');
    if (reason === 'unreachable' && this.result?.reason === 'void')
      this.result = { ...this.result, reason: 'connection-lost' };
    if (reason !== 'never-began') return;
    this.result = undefined;
    this.error = new HitconfirmError('peer-left', 'The opponent never came');
  }

  /** A start that comes to nothing, of a rematch or after a reload, ends too. That is no result. */
  #ended(result: MatchResult): void {
    if ((this.isOn && !this.#isReturning) || this.#part === 'ranked') {
      // A ranked match may be over before it has any players.
      const { players, users } = this.match;
      const user = this.#room.members.find(({ id }) => id === this.#room.id)?.user;
      this.result = result;
      this.#hasWon = result.winners.some((winner) => (users ? users[winner] === user : players[winner]?.local));
    }
    this.isOn = this.#isReturning = false;
  }
}
