import { checkKeys, invalid, show, wholeOption } from '../base/error.js';
import type { MatchOptions } from '../context/options.js';
import { createMatch } from '../match/create-match.js';
import type { InputSources, Match } from '../match/match.js';
import { MAX_PLAYERS } from '../protocol/limits.js';
import { checkGame, type Game } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import { checkMessageSize } from '../transport/message-size.js';
import type { PeerId, Route, Transport, TransportListener } from '../transport/transport.js';
import { Agenda } from './agenda.js';
import { type Conditions, checkConditions, ImpairedLink, type Scheduler } from './conditions.js';
import { seededRandom } from './random.js';
import { randomInput } from './random-input.js';
import { watchForSharing } from './shared-state.js';

/** Peers, links and time, all simulated. The same seed gives the same run. */
export interface Network {
  /** Virtual milliseconds since it was made. */
  readonly now: number;
  /** For every link that `setLink` has not changed. Assign to it at any time. */
  conditions: Conditions;
  /** Gives one direction of one link its own conditions, or with `undefined` the common ones again. */
  setLink(from: PeerId, to: PeerId, conditions: Conditions | undefined): void;
  /** The transport of a peer, which is linked to all the others. After `disconnect`, that of its next page. */
  transport(id: PeerId): Transport;
  /** Closes a peer's connections, as closing its tab would. */
  disconnect(id: PeerId): void;
  /**
   * Updates a match whenever it asks, or once per frame of a display with that `refreshRate`. Returns the function
   * that stops doing so, which freezes the peer.
   */
  drive<Input>(
    match: Match<Input, unknown>,
    input?: InputSources<Input>,
    options?: { refreshRate?: number },
  ): () => void;
  /**
   * Makes and drives a match on each of `peers` (default 2) new peers, named `'0'`, `'1'`…, by default with random input.
   * For a game that closes over its state, give a function that makes one for each peer.
   */
  play<Input, State, Types extends GameTypes = GameTypes>(
    game: Game<Input, State, Types> | ((peer: number) => Game<Input, State, Types>),
    options?: MatchOptions<NoInfer<Types>> & { peers?: number; input?: (peer: number) => InputSources<Input> },
  ): Match<Input, State, Types>[];
  /** Lets virtual time pass. An error in a match or a listener comes out here. */
  run(ms: number): void;
}

/** Stands for the shortest timer of a real machine, and keeps virtual time moving. */
const SHORTEST_WAIT_MS: number = 0.1;

/** Makes a simulated network, on which matches play in virtual time. */
export function createNetwork(options: { seed?: number; conditions?: Conditions } = {}): Network {
  checkKeys('option of createNetwork', options, ['seed', 'conditions']);
  return new VirtualNetwork(wholeOption('seed', options.seed ?? 1, -(2 ** 31), 2 ** 32 - 1), options.conditions ?? {});
}

class VirtualNetwork implements Network, Scheduler {
  now: number = 0;
  private readonly seed: number;
  private readonly agenda: Agenda = new Agenda();
  private readonly listeners: Map<PeerId, Set<TransportListener>> = new Map();
  private readonly links: Map<PeerId, Map<PeerId, { readonly link: ImpairedLink; own?: Conditions }>> = new Map();
  private readonly disconnected: Set<PeerId> = new Set();
  private readonly phase: () => number;
  private common: Conditions;

  constructor(seed: number, conditions: Conditions) {
    this.seed = seed;
    this.common = checkConditions(conditions);
    this.phase = seededRandom(seed, 'phase');
  }

  get conditions(): Conditions {
    return this.common;
  }

  set conditions(conditions: Conditions) {
    this.common = checkConditions(conditions);
  }

  at(time: number, run: () => void): void {
    this.agenda.add(time, run);
  }

  setLink(from: PeerId, to: PeerId, conditions: Conditions | undefined): void {
    this.route(from, to).own = conditions && checkConditions(conditions);
  }

  transport(id: PeerId): Transport {
    if (this.disconnected.delete(id)) this.reconnect(id);
    const listeners = this.listeners.get(id) ?? new Set();
    this.listeners.set(id, listeners);
    return {
      id,
      send: (to: PeerId, bytes: Uint8Array, reliable: boolean): void => {
        checkMessageSize(bytes);
        if (this.listeners.get(id) !== listeners) return;
        this.carry(id, to, bytes.length, reliable, (listener) => listener.message(id, bytes, reliable, this.now));
      },
      listen(listener: TransportListener): () => void {
        listeners.add(listener);
        return (): void => void listeners.delete(listener);
      },
      buffered: (to: PeerId): number => this.route(id, to).link.buffered,
      relayed: (): boolean => false,
      route: (): Route => 'direct',
    };
  }

  disconnect(id: PeerId): void {
    for (const other of this.listeners.keys()) {
      if (other === id) continue;
      this.carry(id, other, 0, true, (listener) => listener.peerGone(id));
      for (const listener of this.listeners.get(id) ?? []) listener.peerGone(other);
    }
    this.disconnected.add(id);
  }

  drive<Input>(
    match: Match<Input, unknown>,
    input?: InputSources<Input>,
    options: { refreshRate?: number } = {},
  ): () => void {
    checkKeys('option of drive', options, ['refreshRate']);
    const { refreshRate } = options;
    if (refreshRate !== undefined && !(refreshRate > 0 && refreshRate <= 1000)) {
      throw invalid(`refreshRate must be above 0 and at most 1000, not ${show(refreshRate)}`);
    }
    return this.repeat(match, () => match.update(this.now, input), refreshRate);
  }

  play<Input, State, Types extends GameTypes>(
    game: Game<Input, State, Types> | ((peer: number) => Game<Input, State, Types>),
    options: MatchOptions<NoInfer<Types>> & { peers?: number; input?: (peer: number) => InputSources<Input> } = {},
  ): Match<Input, State, Types>[] {
    const { peers: count = 2, input, ...matchOptions } = options;
    const peers = Array.from({ length: wholeOption('peers', count, 1, MAX_PLAYERS) }, (_, i) => `${i}`);
    const games = peers.map((_, i) => (typeof game === 'function' ? game(i) : game));
    for (const each of games) checkGame(each);
    const matches: Match<Input, State, Types>[] = [];
    for (const [i, id] of peers.entries()) {
      const transport = this.transport(id);
      const match = createMatch({ seed: this.seed >>> 0, ...matchOptions, game: games[i], peers, transport });
      const source = input?.(i) ?? randomInput(games[i].input, this.seed * MAX_PLAYERS + i);
      const update = (): number => match.update(this.now, source);
      const watch = i === 1 ? watchForSharing(games[0], match, matches[0]) : undefined;
      this.repeat(match, watch ? (): number => watch(update) : update);
      matches.push(match);
    }
    return matches;
  }

  run(ms: number): void {
    if (!(ms >= 0 && Number.isFinite(ms))) throw invalid(`run takes milliseconds, not ${show(ms)}`);
    const until = this.now + ms;
    while (this.agenda.nextAt <= until) {
      this.now = this.agenda.nextAt;
      this.agenda.runNext();
    }
    this.now = until;
  }

  private repeat(match: { readonly closed: boolean }, updateMatch: () => number, refreshRate?: number): () => void {
    let stopped = false;
    const update = (): void => {
      if (stopped || match.closed) return;
      let wait = 1;
      try {
        wait = Math.max(SHORTEST_WAIT_MS, updateMatch());
      } finally {
        this.at(this.now + (refreshRate ? 1000 / refreshRate : wait), update);
      }
    };
    this.at(this.now + this.phase() * (1000 / (refreshRate ?? 60)), update);
    return (): void => {
      stopped = true;
    };
  }

  /** The old page's transports stay dead, since they are known by their set of listeners. */
  private reconnect(id: PeerId): void {
    this.listeners.delete(id);
    for (const other of this.listeners.keys()) this.carry(id, other, 0, true, (listener) => listener.peerAdded?.(id));
  }

  private carry(
    from: PeerId,
    to: PeerId,
    size: number,
    reliable: boolean,
    tell: (listener: TransportListener) => void,
  ): void {
    if (this.disconnected.has(from)) return;
    this.route(from, to).link.send(size, reliable, () => {
      if (!this.disconnected.has(to)) for (const listener of this.listeners.get(to) ?? []) tell(listener);
    });
  }

  private route(from: PeerId, to: PeerId): { readonly link: ImpairedLink; own?: Conditions } {
    const known = this.links.get(from)?.get(to);
    if (known) return known;
    const random = seededRandom(this.seed, JSON.stringify([from, to]));
    const route: ReturnType<VirtualNetwork['route']> = {
      link: new ImpairedLink(this, random, () => route.own ?? this.common),
    };
    this.links.set(from, (this.links.get(from) ?? new Map()).set(to, route));
    return route;
  }
}
