import { HitconfirmError } from '../base/error.js';
import type { RelayServer } from '../transport/relay/socket.js';
import type { PeerId, Transport } from '../transport/transport.js';
import type { ClientMessage, MemberInfo, RoomInfo, ServerMessage } from '../wire/signaling.js';
import { backOff, isPassing, LONGEST_PAUSE_MS, sleep } from './back-off.js';
import { cancellable, SERVER_TIMEOUT_MS, type Wait } from './cancellable.js';
import type { FirstRequest } from './connector.js';
import { isRemoval, type Member, roomLeft } from './member.js';
import type { PlayerLinks, RoomChange, ServerMembership } from './membership.js';
import { RoomLinks, type RtcOptions } from './room-links.js';
import { RoomTransport } from './room-transport.js';
import { connectAndAwait, type SignalingEndpoint, type SignalingSocket } from './signaling-socket.js';
import { rememberLeftSeat } from './unloading.js';

type Welcome = Extract<ServerMessage, { type: 'welcome' }>;

/** Long enough for a link to find that it died while the page was suspended. */
const LINK_CHECK_MS: number = 2000;
const NEWCOMER_REFUSALS: readonly string[] = ['room-full', 'room-locked', 'wrong-password'];

export interface SimplePeerMembershipOptions {
  readonly endpoint: SignalingEndpoint;
  readonly firstRequest: FirstRequest;
  readonly rtc: Omit<RtcOptions, 'iceServers'> & { readonly iceServers: RTCIceServer[] };
  readonly reconnectTimeout: number;
}

/** A seat in a room of the signaling server, kept across connections. Linked peers do not depend on the server. */
export class SimplePeerMembership implements ServerMembership {
  readonly code: string;
  readonly token: string;
  readonly resumed: boolean;
  readonly isQuickMatch: boolean;
  readonly heard: Set<PeerId> = new Set();
  readonly roomTransport: RoomTransport = new RoomTransport();
  room: RoomInfo;
  online: boolean = true;
  readonly #options: SimplePeerMembershipOptions;
  readonly #watchers: Set<() => void> = new Set();
  readonly #requests: Map<number, { message: RoomChange; settle(error?: unknown): void }> = new Map();
  readonly #ended: AbortController = new AbortController();
  #socket: SignalingSocket;
  #links: RoomLinks;
  #members: readonly MemberInfo[] = [];
  #lastRef: number = 0;
  #closedBy: HitconfirmError | undefined;

  constructor(socket: SignalingSocket, welcome: Welcome, options: SimplePeerMembershipOptions) {
    this.#options = options;
    this.#socket = socket;
    this.room = welcome.room;
    this.code = welcome.room.code;
    this.token = welcome.token;
    this.resumed = options.firstRequest.message.type === 'resume';
    this.isQuickMatch = welcome.members.some(({ id, seeker }) => seeker && id === welcome.id);
    this.#links = this.#openLinks(welcome.id);
    this.#adopt(socket, welcome);
    if (options.firstRequest.message.type !== 'queue') return;
    for (const to of this.others().keys()) socket.send({ type: 'signal', to, data: new Uint8Array() });
  }

  get size(): number {
    return this.room.size;
  }

  get server(): RelayServer {
    const { endpoint, firstRequest } = this.#options;
    return { ...endpoint, login: { ...firstRequest.game, code: this.code, token: this.token } };
  }

  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  get transport(): Transport {
    return this.roomTransport.transport;
  }

  get members(): Member[] {
    return this.#members.map(({ id, user, role, ready, away, properties }) => ({
      id,
      ...(user && { user }),
      role,
      ready,
      online: !away,
      properties,
    }));
  }

  get seekers(): string[] {
    return this.#members.flatMap(({ id, seeker }) => (seeker && id !== this.transport.id ? [seeker] : []));
  }

  others(among?: readonly PeerId[]): PlayerLinks {
    const others: PlayerLinks = new Map();
    for (const { id, role, away } of this.#members) {
      // The link to one who is away may look open for seconds after its tab has closed.
      if (id === this.transport.id || !(among?.includes(id) ?? role === 'player') || away) continue;
      const state = this.#links.mesh.state(id);
      const mayRetry = !this.online && !this.#closedBy;
      others.set(id, state === 'open' ? 'open' : state === 'closed' && !mayRetry ? 'failed' : 'connecting');
    }
    return others;
  }

  whyNoRoute(peer: PeerId): string | undefined {
    return this.#links.mesh.failure(peer);
  }

  hasHungUp(peer: PeerId): boolean {
    return this.#links.mesh.state(peer) === 'closed';
  }

  closedBy(): HitconfirmError | undefined {
    return this.#closedBy;
  }

  watch(changed: () => void): () => void {
    this.#watchers.add(changed);
    return (): void => void this.#watchers.delete(changed);
  }

  relink(opponents: readonly PeerId[] = []): void {
    this.#links.opponents = opponents;
    this.#links.update(this.#members, true);
  }

  revive(peer: PeerId): void {
    this.#links.revive(peer);
  }

  /** A request that has no answer yet is sent again on the next connection. */
  request(request: RoomChange, signal: AbortSignal): Promise<void> {
    return new Promise((resolve: () => void, reject: (error: unknown) => void): void => {
      this.#ended.signal.throwIfAborted();
      signal.throwIfAborted();
      const message = { ...request, ref: ++this.#lastRef };
      const settle = (error?: unknown): void => {
        this.#requests.delete(message.ref);
        if (error) reject(error);
        else resolve();
      };
      this.#requests.set(message.ref, { message, settle });
      signal.addEventListener('abort', (): void => settle(signal.reason));
      this.#socket.send(message);
    });
  }

  async leave(declined?: boolean): Promise<void> {
    if (!this.ended.aborted) rememberLeftSeat(this.#options.endpoint.url, this.token);
    this.#watchers.clear();
    this.#end(roomLeft());
    await Promise.all([this.#socket.leave(declined), this.#links.close()]);
  }

  #openLinks(id: PeerId): RoomLinks {
    const options = this.#options;
    const links = new RoomLinks(
      id,
      {
        ...options.rtc,
        iceServers: (): RTCIceServer[] => [...options.rtc.iceServers, ...this.#socket.iceServers],
        relay: (): RelayServer | undefined => (this.#socket.hasRelay ? this.server : undefined),
      },
      (to: PeerId, data: Uint8Array): void => this.#socket.send({ type: 'signal', to, data }),
      (): void => this.#changed(),
    );
    // A link is made anew through the server, and the heartbeat would find a dead socket only after the match is lost.
    links.mesh.news.listen({ linkDown: (): void => this.#socket.checkAlive() });
    this.roomTransport.use(links.transport);
    return links;
  }

  #adopt(socket: SignalingSocket, { id, room, members }: Welcome): void {
    // The seat was lost, and the server has let this member in as a newcomer.
    if (id !== this.transport.id) {
      void this.#links.close();
      this.#links = this.#openLinks(id);
    }
    this.#socket = socket;
    socket.events = {
      message: (message: ServerMessage): void => this.#receive(message),
      ended: (error: HitconfirmError): void => void this.#reconnect(error),
    };
    this.room = room;
    this.online = true;
    for (const { message } of this.#requests.values()) this.#socket.send(message);
    this.#setMembers(members, true);
  }

  #receive(message: ServerMessage): void {
    if (message.type === 'signal') {
      if (this.isQuickMatch) this.heard.add(message.from);
      this.#links.signal(message.from, message.data);
    } else if (message.type === 'done') this.#requests.get(message.ref)?.settle();
    else if (message.type === 'refused') {
      this.#requests.get(message.ref)?.settle(new HitconfirmError(message.code, message.message));
    } else if (message.type === 'room') {
      this.room = message.room;
      this.#changed();
    } else if (message.type === 'joined' || message.type === 'member') {
      const members = [...this.#members.filter(({ id }) => id !== message.member.id), message.member];
      this.#setMembers(members.sort((a, b) => (a.id < b.id ? -1 : 1)));
    } else if (message.type === 'left') {
      this.#setMembers(this.#members.filter(({ id }) => id !== message.id));
      if (message.reason === 'kicked') this.#links.mesh.disconnect(message.id);
    }
  }

  #setMembers(members: readonly MemberInfo[], retryLinks: boolean = false): void {
    this.#members = members;
    this.#links.update(members, retryLinks);
    this.#changed();
  }

  async #reconnect(cause: HitconfirmError): Promise<void> {
    const { signal } = this.#ended;
    let error = cause;
    let waited = 0;
    this.online = false;
    // A room that the server has lost may yet be brought back by another member.
    for (let failures = 0; isPassing(error) || error.code === 'room-not-found'; failures++) {
      if (waited >= this.#options.reconnectTimeout) {
        error = new HitconfirmError('signaling-lost', `Gave up reconnecting: ${error.message}`, { cause: error });
        break;
      }
      this.#changed();
      const began = performance.now();
      try {
        await backOff(failures, signal);
        await this.#regainSeat(signal);
        return;
      } catch (thrown) {
        if (signal.aborted) return;
        error = thrown as HitconfirmError;
      }
      // A try takes no longer than this unless the page was suspended, which is no reason to give up.
      waited += Math.min(performance.now() - began, LONGEST_PAUSE_MS + SERVER_TIMEOUT_MS);
    }
    if (NEWCOMER_REFUSALS.includes(error.code)) {
      error = new HitconfirmError('seat-lost', `The seat is no longer held. ${error.message}`, { cause: error });
    }
    this.#closedBy = error;
    this.#end(error);
    // In every other case the links stay, so that a match goes on.
    if (isRemoval(error)) void this.#links.close();
    this.#changed();
  }

  /** Entering again takes a new id, so it is not asked for while a match may be going on under the old one. */
  async #regainSeat(signal: AbortSignal): Promise<void> {
    const resume = (reenter: boolean): Promise<boolean> =>
      cancellable('the signaling server', SERVER_TIMEOUT_MS, { signal }, (wait: Wait) => this.#resume(reenter, wait));
    const { inUse } = this.roomTransport;
    try {
      await resume(!inUse);
    } catch (error) {
      if (!inUse || (error as HitconfirmError).code !== 'seat-lost') throw error;
      await sleep(LINK_CHECK_MS, signal);
      if (this.roomTransport.inUse) throw error;
      await resume(true);
    }
  }

  #resume(reenter: boolean, { signal }: Wait): Promise<boolean> {
    const { endpoint, firstRequest } = this.#options;
    const { code, token, room } = this;
    const { password } = firstRequest;
    const self = this.#members.find(({ id }) => id === this.transport.id);
    const members = this.#members.map(({ id, role, reloads, proof }) => ({ id, role, reloads, proof }));
    // A room must not come back without its password.
    const backup =
      room.hasPassword && !password ? null : { room, members, password: room.hasPassword ? password : null };
    const message: ClientMessage = {
      type: 'resume',
      code,
      token,
      ready: self?.ready,
      properties: self?.properties,
      backup,
      reenter,
    };
    const answer = (welcome: ServerMessage, socket: SignalingSocket): true | undefined => {
      if (welcome.type !== 'welcome') return undefined;
      this.#adopt(socket, welcome);
      return true;
    };
    return connectAndAwait(endpoint, { ...firstRequest, message }, signal, answer);
  }

  #end(error: HitconfirmError): void {
    this.#ended.abort(error);
    for (const { settle } of this.#requests.values()) settle(error);
  }

  #changed(): void {
    this.#socket.setWaiting(![...this.others().values()].includes('open'));
    for (const changed of this.#watchers) changed();
  }
}
