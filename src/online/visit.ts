import { HitconfirmError } from '../base/error.js';
import { runLoop } from '../browser/run-loop.js';
import { backOff, isPassing, sleep } from '../lobby/back-off.js';
import type { Connector } from '../lobby/connector.js';
import { loaded } from '../lobby/on-demand.js';
import type { Room } from '../lobby/room.js';
import type { Match } from '../match/match.js';
import { Diagnosis } from './diagnosis.js';
import { type Destination, enter } from './entering.js';
import { Meeting, type Part } from './meeting.js';
import type { OnlineOptions } from './options.js';
import type { SavedSeat } from './saved-seat.js';
import type { OnlineStatus } from './status.js';

/** With the five seconds of `disconnectTimeout`, less than the 30 for which the server holds a seat. */
const REJOIN_MS: number = 20_000;
/** How long the seat of a page that has gone is kept between matches. */
const RELOAD_MS: number = 4000;
/** A page's goodbye comes sooner than the server's news that it has gone. */
const NEWS_MS: number = 300;
/** For spectators to get the end of a match from a player who is still there. */
const LAST_RECORDS_MS: number = 2500;
const FULL_ROOM_MS: number = 1500;
const LONGEST_WAIT_MS: number = 3_600_000;

export interface VisitListener<Input, State> {
  changed(): void;
  began(match: Match<Input, State>): void;
}

/** Gets a seat, keeps it or gets another, and plays whoever comes, until it fails or is left. */
export class Visit<Input, State> {
  room: Room | undefined;
  meeting: Meeting<Input, State> | undefined;
  readonly #options: OnlineOptions<Input, State>;
  readonly #transport: Connector;
  readonly #listener: VisitListener<Input, State>;
  readonly #part: Part;
  readonly #left: AbortController = new AbortController();
  readonly #awaySince: Map<string, number> = new Map();
  readonly #diagnosis: Diagnosis = new Diagnosis();
  #destination: Destination;
  #rejoin: string | undefined;
  /** While there is no room. */
  #outside: OnlineStatus = { kind: 'connecting' };
  #closedBy: HitconfirmError | undefined;
  #isUnloaded: boolean = false;
  /** Set while a meeting is going on. */
  #finishMeeting: (() => void) | undefined;

  constructor(
    options: OnlineOptions<Input, State>,
    transport: Connector,
    destination: Destination & { readonly rejoin?: string | undefined },
    listener: VisitListener<Input, State>,
  ) {
    this.#options = options;
    this.#transport = transport;
    this.#destination = destination;
    this.#rejoin = destination.rejoin;
    this.#listener = listener;
    this.#part = options.ranked ? 'ranked' : options.watch ? 'spectator' : 'player';
  }

  /** Where to go to begin again. */
  get destination(): Destination {
    const { code, source } = this.#destination;
    return { code, source };
  }

  async run(): Promise<void> {
    try {
      while (!this.#isOver && (await this.#stay(await this.#enter()))) void this.#leaveRoom();
    } catch (thrown) {
      if (this.#isOver) return;
      const isOurs = thrown instanceof HitconfirmError;
      const error = isOurs ? thrown : new HitconfirmError('invalid-game', `${thrown}`, { cause: thrown });
      // These are for the developer, who may have no panel.
      if (error.code.startsWith('invalid-') && error.code !== 'invalid-code') console.error(thrown);
      this.#outside = { kind: 'failed', error };
      void this.#leaveRoom();
    }
  }

  /** Call it often. It also acts on what it finds. */
  readStatus(): OnlineStatus {
    const { room, meeting } = this;
    if (room) this.#diagnosis.noteServer(room.online);
    const cause = this.#diagnosis.outageCause;
    if (!room) return this.#outside.kind === 'connecting' ? { kind: 'connecting', cause } : this.#outside;
    const status = meeting?.readStatus();
    const isUnplayed = !meeting?.isOn && !meeting?.result;
    if (meeting?.match.closed || meeting?.isSpent || (isUnplayed && this.#closedBy)) this.#finishMeeting?.();
    if (isUnplayed && !room.online && status?.kind !== 'unready') return { kind: 'connecting', cause };
    const players = room.members.filter(({ role, online }) => role === 'player' && online);
    const freeSeats = room.size - players.length;
    const isStreamOver = status?.kind === 'interrupted' && (room.peers.length < 2 || !players.length);
    const isWatchingNothing = this.#part === 'spectator' && (status?.kind === 'starting' || isStreamOver) && freeSeats;
    if (status && this.#finishMeeting && !isWatchingNothing) return status;
    this.#freeAbandonedSeats(room);
    if (status?.kind === 'ended') return status;
    if (!room.online) return { kind: 'connecting', cause };
    return freeSeats && !this.#isSearching ? { kind: 'waiting', freeSeats } : { kind: 'starting' };
  }

  /** Only the owner can free a seat, so a page that may be closing passes that on. */
  mayUnload(): void {
    const { room } = this;
    const heir = room?.members.find(({ id, role, online }) => id !== room.id && role === 'player' && online);
    if (heir && room?.owner === room?.id) room?.update({ owner: heir.id }).catch(ignore);
  }

  /** A page cannot tell a reload from a closed tab. So it keeps its seat, if `save` can note that for the next page. */
  unload(save: (seat: SavedSeat) => boolean): void {
    const { room, meeting } = this;
    const { code, token } = this.#destination;
    const rejoin = this.#finishMeeting && meeting?.isOn ? meeting.match.token : this.#rejoin;
    const isDone = this.#part === 'spectator' || (this.#part === 'ranked' && !!meeting?.result);
    const isWorthKeeping = !room || (!isDone && (!!rejoin || room.peers.length > 1));
    const isSaved = code !== undefined && save({ code, ...(isWorthKeeping && { token, rejoin }) });
    this.#isUnloaded = true;
    if (!(isSaved && isWorthKeeping && token)) void room?.leave();
    else if (!rejoin) meeting?.match.close();
  }

  async leave(): Promise<void> {
    this.#left.abort();
    await this.#leaveRoom();
  }

  get #isOver(): boolean {
    return this.#left.signal.aborted || this.#isUnloaded;
  }

  get #isSearching(): boolean {
    return !!(this.#options.quickMatch || this.#options.ranked);
  }

  #leaveRoom(): Promise<void> | undefined {
    const { room, meeting } = this;
    this.#destination = { ...this.#destination, token: undefined };
    this.room = this.meeting = this.#rejoin = this.#closedBy = undefined;
    meeting?.match.close();
    this.#finishMeeting?.();
    this.#listener.changed();
    return room?.leave();
  }

  async #enter(): Promise<Room> {
    const { signal } = this.#left;
    const report = (status: OnlineStatus): void => {
      this.#outside = status;
      this.#diagnosis.noteServer(status.kind !== 'connecting');
      this.#listener.changed();
    };
    for (let failures = 0; ; ) {
      try {
        const room = await enter(this.#options, this.#destination, { transport: this.#transport, signal, report });
        this.#outside = { kind: 'connecting' };
        return room;
      } catch (error) {
        const { code } = error as HitconfirmError;
        // A search that times out had an offer that its player did not answer.
        const isAsleep = code === 'timeout' && this.#outside.kind === 'searching';
        if (code !== 'room-full' && (!isPassing(error) || isAsleep)) throw error;
        report({ kind: code === 'room-full' ? 'full' : 'connecting' });
        await (code === 'room-full' ? sleep(FULL_ROOM_MS, signal) : backOff(failures++, signal));
      }
    }
  }

  /** Resolves to whether to enter again. */
  async #stay(room: Room): Promise<boolean> {
    if (this.#left.signal.aborted) void room.leave();
    if (this.#isOver) return false;
    this.room = room;
    this.#destination = { code: room.code, token: room.token, source: 'own' };
    if (!room.resumed) this.#rejoin = undefined;
    room.on('closed', (error): void => {
      this.#closedBy = error;
    });
    room.on('changed', this.#listener.changed);
    this.#listener.changed();
    try {
      while (!this.#isOver) await this.#meet(room, await this.#begin(room));
      return false;
    } catch (error) {
      const { code } = error as HitconfirmError;
      // The result stays until the player asks for the next opponent.
      if (code === 'peer-left' || (this.#isSearching && code === 'seat-lost')) return !this.meeting?.result;
      if (code === 'seat-lost' || code === 'signaling-lost') return true;
      throw error;
    }
  }

  async #begin(room: Room): Promise<Match<Input, State>> {
    // Without the server, the members and their links may be out of date.
    while (!room.online && !this.#closedBy) await sleep(NEWS_MS, this.#left.signal);
    if (this.#closedBy) throw this.#closedBy;
    const { game, match: given } = this.#options;
    const options = { ...given, rejoin: this.#rejoin, signal: this.#left.signal };
    if (this.#part === 'player') return room.play(game, { rejoinTimeout: room.token ? REJOIN_MS : 0, ...options });
    if (this.#part === 'ranked') {
      const { playRanked } = await loaded('ranked play', import('../ranked/play-ranked.js'));
      return playRanked(room, game, options);
    }
    const { spectate } = await loaded('spectators', import('../spectate/spectator.js'));
    return spectate({ game, room, connectTimeout: LONGEST_WAIT_MS });
  }

  async #meet(room: Room, match: Match<Input, State>): Promise<void> {
    if (this.#left.signal.aborted) return match.close();
    const { input, render } = this.#options;
    const role = { part: this.#part, isReturning: !!this.#rejoin, holdsStart: this.#options.match?.ready === false };
    const meeting = new Meeting(match, room, role, this.#diagnosis);
    const finished = new Promise<void>((resolve): void => {
      this.#finishMeeting = resolve;
    });
    this.meeting = meeting;
    this.#rejoin = undefined;
    runLoop(match, { input: this.#part === 'spectator' ? undefined : input, render });
    this.#listener.began(match);
    await finished;
    const wasClosed = match.closed;
    this.#finishMeeting = undefined;
    meeting.stop();
    if (this.#part === 'player' && room.members.some(({ role }) => role === 'spectator'))
      await sleep(LAST_RECORDS_MS, this.#left.signal);
    if (this.#isOver) return;
    match.close();
    if (wasClosed) throw this.#closedBy ?? new HitconfirmError('aborted', 'The game has failed, or closed its match');
    if (meeting.error && meeting.error.code !== 'rejoin-refused') throw meeting.error;
    await sleep(NEWS_MS, this.#left.signal);
  }

  /** If the server refuses, or the owner is the one who is away, it frees the seat by itself a little later. */
  #freeAbandonedSeats(room: Room): void {
    const now = performance.now();
    for (const { id, role, online } of room.members) {
      if (online || role !== 'player' || !room.online || this.#rejoin) this.#awaySince.delete(id);
      else if (!this.#awaySince.has(id)) this.#awaySince.set(id, now);
      else if (room.owner === room.id && now - (this.#awaySince.get(id) as number) > RELOAD_MS) {
        this.#awaySince.delete(id);
        room.kick(id).catch(ignore);
      }
    }
  }
}

function ignore(): void {}
