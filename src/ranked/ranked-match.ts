import { checkOption, HitconfirmError, invalid, show } from '../base/error.js';
import { ignore } from '../base/ignore.js';
import { hashText } from '../bytes/hash.js';
import {
  delayRange,
  type InputDelay,
  type LocalPlayer,
  type MatchOptions,
  resolveOptions,
} from '../context/options.js';
import type { MatchStats } from '../context/stats.js';
import { codecOf } from '../input/schema.js';
import { BaseMatch, CLOSED_WAIT_MS, noWinner } from '../match/base-match.js';
import { statusOf } from '../match/flow-events.js';
import { keepHistory } from '../match/keep-history.js';
import type { Channel, InputSources, Match, MatchStatus, MessageCheck } from '../match/match.js';
import { DisplayDetector } from '../match/pacer.js';
import { decodeRecord, type StartRecord } from '../record/records.js';
import type { Game, MatchResult } from '../rollback/game.js';
import type { PeerId, Transport } from '../transport/transport.js';
import { BATCH_MS, LEAD_MS, type PageMessage, type Ranked, type Verdict } from '../wire/ranked.js';
import { DirectLink } from './direct-link.js';
import { LogCopy } from './log-copy.js';
import { RankedLoop } from './ranked-loop.js';
import { ServerClock } from './server-clock.js';

/** How often a page that has no input to send says that it is there. */
const IDLE_MS: number = 100;
const EAGER_MS: number = 2;

/** What a ranked match is given from outside. */
export interface Venue {
  readonly token: string;
  /** To the opponent. */
  readonly transport: Transport;
  readonly opponent: PeerId;
  /** To the referee. It drops what it cannot send now, but for a `quit`. */
  send(message: PageMessage): void;
  channel<Data>(name: string, accepts: MessageCheck<Data>): Channel<Data>;
}

/** A page's side of a ranked match. It does no I/O: the referee's messages come in through `hear`. */
export class RefereedMatch<Input, State> extends BaseMatch<Input, State> implements Match<Input, State> {
  readonly token: string;
  readonly channel: Venue['channel'];
  readonly #venue: Venue;
  readonly #log: LogCopy;
  readonly #link: DirectLink;
  readonly #serverClock: ServerClock = new ServerClock();
  readonly #display: DisplayDetector = new DisplayDetector();
  readonly #stopListening: () => void;
  #options: MatchOptions;
  #terms: Ranked<'terms'>;
  #news: Ranked<'log'> | undefined;
  #loop: RankedLoop<Input, State> | undefined;
  #verdict: Verdict | undefined;
  #result: MatchResult | undefined;
  #stage: 'idle' | 'updating' | 'closing' | 'closed' = 'idle';
  #readyEarly: boolean = false;
  #sentAt: number = Number.NEGATIVE_INFINITY;
  /** The server's time when the opponent's log last grew. */
  #grewAt: number = 0;
  #isInterrupted: boolean = false;

  constructor(game: Game<Input, State>, options: MatchOptions, terms: Ranked<'terms'>, venue: Venue) {
    super(game);
    const codec = codecOf(game.input);
    this.token = venue.token;
    this.channel = venue.channel;
    this.#venue = venue;
    this.#options = options;
    this.#terms = { ...terms, picked: [false, false] };
    this.#log = new LogCopy(codec, terms.player);
    this.#link = new DirectLink(venue.transport, venue.opponent, hashText(terms.id), codec);
    this.#stopListening = venue.transport.listen({
      message: (from, bytes, reliable, now): void => {
        if (from !== venue.opponent || reliable || this.#stage !== 'idle') return;
        if (this.#loop) this.#loop.guess(bytes, this.clock.arrival(now));
        else this.#link.receive(bytes, undefined, this.clock.arrival(now));
      },
      peerAdded: ignore,
      linkDown: ignore,
      peerGone: ignore,
    });
    keepHistory(this, () => false);
    this.events.emit('waiting', { tick: 0 });
    this.hear(terms, 0);
  }

  get played(): RankedLoop<Input, State> | undefined {
    return this.#loop;
  }

  get closed(): boolean {
    return this.#stage === 'closed';
  }

  get result(): MatchResult | undefined {
    return this.#result;
  }

  get status(): MatchStatus {
    if (this.#result) return 'ended';
    if (!this.clock.hasStarted) return 'notStarted';
    return this.#loop && !this.#loop.isCatchingUp ? statusOf(this.#loop.simulation.confirmedFlow) : 'waiting';
  }

  get alpha(): number {
    const loop = this.#loop;
    return loop && this.status === 'running' && !loop.simulation.over ? loop.pacer.alpha(loop.simulation.tick) : 1;
  }

  get waitingFor(): readonly PeerId[] {
    const { picked } = this.#terms;
    const flow = this.#loop?.simulation.confirmedFlow;
    const isAwaited = (each: number): boolean => (flow ? flow.held && !((flow.ready >> each) & 1) : !picked[each]);
    return this.status === 'waiting' ? this.#peers.filter((_, each) => isAwaited(each)) : [];
  }

  get timeLeft(): number | undefined {
    return this.#terms.start && this.#news?.timeLeft[this.#terms.player];
  }

  get stats(): MatchStats {
    const { peer: id, meter, transport, tally: counts } = this.#link;
    const { ends, correction, has } = this.#log;
    const opponent = {
      id,
      status: this.#isInterrupted ? 'interrupted' : 'connected',
      timeLeft: this.#isInterrupted ? this.#news?.timeLeft[1 - this.#terms.player] : undefined,
      rtt: meter.rtt,
      jitter: meter.jitter,
      loss: meter.loss,
      ticksAhead: 0,
      checksum: 'unchecked',
      checkedTick: undefined,
      relayed: transport.relayed?.(id),
      route: transport.route?.(id),
      forwarded: this.#loop?.contradicted !== undefined,
      total: counts.total,
      recent: counts.recent,
    } as const;
    const rebuilding =
      this.#loop?.isCatchingUp && ({ received: this.tick, total: Math.min(...ends), unit: 'ticks' } as const);
    return this.statsWith([opponent], rebuilding || (correction && { received: has[2], total: correction.size }));
  }

  /** Returns false if an earlier message was lost, which a new socket mends. `now` is as `update` is given it. */
  hear(message: Ranked<'terms' | 'log'>, now: number): boolean {
    const opponent = 1 - this.#terms.player;
    if (message.type === 'terms') {
      const hasPicked = message.picked[opponent] && !this.#terms.picked[opponent];
      if (hasPicked && this.#options.ready === false && !message.start)
        this.events.emit('peerReady', { peer: this.#venue.opponent });
      this.#terms = message;
      this.#log.resume(message);
      this.#sendPick();
      this.#sentAt = Number.NEGATIVE_INFINITY;
      return true;
    }
    const isWaiting = !this.#terms.start || message.ends[opponent] > message.ends[1 - opponent];
    if (message.ends[opponent] > this.#log.ends[opponent] || isWaiting || !this.#news) this.#grewAt = message.time;
    this.#news = message;
    this.#serverClock.hear(message, this.clock.arrival(now));
    // The server sends a long stream only as fast as it hears of its arrival.
    if (message.pieces.some(([, , bytes]) => bytes.length > 1024)) this.#sentAt = Number.NEGATIVE_INFINITY;
    return this.#log.hear(message);
  }

  /** The match ends with the verdict. If that is the game's own, it first plays the rest of the log. */
  conclude(verdict: Verdict): void {
    this.#verdict = verdict;
    if (verdict.outcome !== 'decided' || !this.#loop) this.#end();
  }

  update(now: number, input?: InputSources<Input>): number {
    if (this.closed) return CLOSED_WAIT_MS;
    if (this.#stage !== 'idle')
      throw new HitconfirmError('reentrant', 'update was called from inside the game or its input source');
    this.advanceClock(now);
    this.#link.tally.advance(this.clock.awake);
    this.#stage = 'updating';
    try {
      if (!this.#result) this.#play(input);
      this.updateObservers();
    } catch (error) {
      // The state is unknown, but the log is not: a reload goes on from it, so this is no reason to quit.
      this.#shut();
      throw error;
    }
    const mustClose = this.#stage !== 'updating';
    this.#stage = 'idle';
    if (mustClose) this.close();
    const wait = this.#display.ask(Math.min(this.poll(now), this.#msToNextTick));
    this.deliver();
    this.#loop?.localPlayers.throwFailure();
    return wait;
  }

  poll(now: number): number {
    if (this.#result) return Number.POSITIVE_INFINITY;
    this.advanceClock(now);
    if (this.clock.now >= this.#link.dueAt) this.#sendDirect();
    return Math.max(0, this.#link.dueAt - this.clock.now);
  }

  /** Sends the server all the input that it lacks, as before the page unloads. */
  flush(): void {
    const [log, loop] = [this.#log, this.#loop];
    const ending = loop?.simulation.ending;
    this.#sentAt = this.clock.now;
    do {
      this.#venue.send({
        type: 'inputs',
        ...log.takeBatch(),
        has: log.has,
        corrections: log.corrections,
        sentAt: this.clock.now,
        isLoading: loop?.isCatchingUp ?? true,
        check: loop?.check,
        end: ending && [ending.tick, ending.digest],
        contradicted: loop?.contradicted,
      });
    } while (log.unsent > 0);
  }

  ready(localPlayers?: readonly LocalPlayer[]): void {
    const isPicking = this.#options.ready === false && !this.#terms.picked[this.#terms.player];
    if (localPlayers && !isPicking && !this.#options.rejoin)
      throw invalid('The picks have been sent already. Make the match with ready: false to choose them later');
    if (isPicking)
      this.#options = checkedOptions({ ...this.#options, ...(localPlayers && { localPlayers }), ready: true });
    if (isPicking) this.#sendPick();
    else if (this.#loop) this.#loop.localPlayers.ready();
    else this.#readyEarly = this.#options.ready !== false;
  }

  setInputDelay(inputDelay: InputDelay, player?: number): void {
    const range = delayRange(inputDelay);
    this.#checkLocal(player);
    this.#options = { ...this.#options, localPlayers: [{ ...this.#options.localPlayers?.[0], inputDelay }] };
    this.#loop?.setDelay(range);
  }

  resync(): void {
    throw invalid('A ranked match has no resync: the server corrects a page by itself');
  }

  close(): void {
    if (this.#stage === 'updating') this.#stage = 'closing';
    if (this.#stage !== 'idle') return;
    this.flush();
    this.#venue.send({ type: 'quit' });
    this.#shut();
  }

  protected override inputDelayOf(player: number): number | undefined {
    return this.#loop?.localPlayers.inputOf(player)?.delay;
  }

  /** In the order of the players. */
  get #peers(): PeerId[] {
    const { transport, opponent } = this.#venue;
    return this.#terms.player ? [opponent, transport.id] : [transport.id, opponent];
  }

  get #msToNextTick(): number {
    const loop = this.#loop;
    if (!loop || this.#result || loop.simulation.over) return BATCH_MS / 3;
    if (loop.isCatchingUp || loop.isStalled) return EAGER_MS;
    return Math.min(loop.period, loop.pacer.waitFor(loop.simulation.tick));
  }

  #play(sources: InputSources<Input> | undefined): void {
    const { now } = this.clock;
    const loop = this.#currentLoop();
    if (loop) {
      this.#display.called(now, loop.period);
      // After the verdict the clock is no longer heard of.
      const time = this.#verdict ? Math.min(...this.#log.ends) * loop.period + LEAD_MS : this.#serverClock.timeAt(now);
      const news = loop.run(time, sources, this.#display.matches(loop.period));
      if (news !== 'nothing') this.#sendDirect({ isChanged: news === 'changed', period: loop.period });
      this.#watchOpponent();
      const { over, confirmed } = loop.simulation;
      const hasPlayedLog = over || confirmed >= Math.min(this.#log.finalEnd(0), this.#log.finalEnd(1));
      if (this.#verdict ? hasPlayedLog : over && this.#news?.isAgreed) this.#end();
    }
    const isFull = this.#log.unsent > 0 && this.#log.unsent * (loop?.period ?? 0) > BATCH_MS - 1;
    if (isFull || now - this.#sentAt >= (this.#log.unsent > 0 ? BATCH_MS : IDLE_MS)) this.flush();
  }

  /** A new one once the picks are revealed, and after each correction. */
  #currentLoop(): RankedLoop<Input, State> | undefined {
    const { start, player } = this.#terms;
    const last = this.#loop;
    const correction = this.#log.takeCorrection();
    if (!start || (last && !correction)) return last;
    const { localPlayers, saveInterval } = resolveOptions(this.#options);
    const info = { ...(decodeRecord(start) as StartRecord), peers: this.#peers };
    const parts = { match: this, info, player, log: this.#log, link: this.#link };
    const loop = new RankedLoop({ ...parts, saveInterval }, localPlayers[0].delay, last?.input.delay, correction?.key);
    this.#loop = loop;
    loop.contradicted = last?.contradicted;
    if (last ? last.localPlayers.isReady : this.#readyEarly) loop.localPlayers.ready();
    last?.simulation.effects.abandon(this.queueEffect);
    last?.simulation.dispose();
    for (const observer of this.observers) observer.began?.();
    if (correction) {
      this.tally.second.desyncs++;
      this.events.emit('desync', { peer: this.#venue.transport.id, tick: correction.tick });
    }
    return loop;
  }

  /** By the server's word alone, so that trouble with our own connection is never put down to the opponent. */
  #watchOpponent(): void {
    const news = this.#news;
    const isInterrupted = news !== undefined && news.time - this.#grewAt > 2 * LEAD_MS && !news.isAgreed;
    if (!news || isInterrupted === this.#isInterrupted) return;
    const peer = this.#venue.opponent;
    this.#isInterrupted = isInterrupted;
    if (isInterrupted) this.events.emit('interrupted', { peer, timeLeft: news.timeLeft[1 - this.#terms.player] });
    else this.events.emit('resumed', { peer });
  }

  #sendPick(): void {
    const { picked, player } = this.#terms;
    const [{ name, data }] = resolveOptions(this.#options).localPlayers;
    if (this.#options.ready !== false && !picked[player]) this.#venue.send({ type: 'pick', name, data });
  }

  #sendDirect(news?: { isChanged: boolean; period: number }): void {
    const { own, ends } = this.#log;
    this.#link.send(own, ends[this.#terms.player], this.#loop?.heard ?? 0, this.clock.now, news);
  }

  #checkLocal(player: number = this.#terms.player): void {
    if (player !== this.#terms.player) throw invalid(`Player ${show(player)} is not a local player`);
  }

  protected override command(command: number, player: number | undefined): void {
    this.#checkLocal(player);
    if (!this.#result) this.#loop?.input.command(command);
  }

  /** With the game's own end, unless the verdict says otherwise. */
  #end(): void {
    if (this.#result) return;
    const own = this.#loop?.simulation.ending?.outcome;
    this.#result =
      own && (!this.#verdict || bearsOut(this.#verdict, own))
        ? { ...own, majority: true }
        : resultOf(this.#verdict as Verdict, this.frame);
    this.events.emit('ended', this.#result);
  }

  #shut(): void {
    this.#stage = 'closed';
    this.#result ??= noWinner('closed', this.frame);
    this.#stopListening();
    this.release();
  }
}

export function checkedOptions(options: MatchOptions): MatchOptions {
  const { length } = resolveOptions(options).localPlayers;
  checkOption('The number of local players in a ranked match', length, '1', length === 1);
  return options;
}

function resultOf({ outcome, users, winners, reason }: Verdict, frame: number): MatchResult {
  const why = outcome === 'decided' ? reason : outcome === 'abandoned' ? 'forfeit' : outcome;
  return { winners: winners.map((user) => users.indexOf(user)), reason: why, frame, majority: false };
}

function bearsOut(verdict: Verdict, { winners, reason }: Pick<MatchResult, 'winners' | 'reason'>): boolean {
  const result = resultOf(verdict, 0);
  return verdict.outcome === 'decided' && result.reason === reason && `${result.winners}` === `${winners}`;
}
