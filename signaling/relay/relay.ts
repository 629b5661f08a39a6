import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Registry } from 'prom-client';
import { type WebSocket, WebSocketServer } from 'ws';
import type { TokenBucket } from '../../src/base/token-bucket.js';
import { FRAME_HEADER_BYTES, MAX_FRAME_BYTES } from '../../src/wire/relay.js';
import { AddressQuotas, quotaOf } from '../net/address-quotas.js';
import type { SignalingLimits } from '../net/limits.js';
import { RedisBus } from '../net/redis-bus.js';
import { redisConnection } from '../net/redis-connection.js';
import type { Store } from '../net/store.js';
import type { SignalingLogger } from '../net/telemetry.js';
import { Forwarder, type FrameBus } from './forwarder.js';
import { type RelayCounts, relayCounts } from './metrics.js';
import { findMember, type MemberAddress, readRelayLogin, seatsIn } from './seats.js';

export interface RelayParts {
  store: Store;
  limits: Required<SignalingLimits>;
  logger: SignalingLogger;
  registry: Registry;
  /** The URL of the Redis that the processes share, if they do. */
  redis?: string;
}

interface RelayClient {
  readonly socket: WebSocket;
  readonly address: string;
  /** Its own, and that of its address. */
  readonly quotas: [TokenBucket, TokenBucket];
  /** Undefined until it has shown its seat. */
  member?: MemberAddress;
  hasSpoken: boolean;
  heardAt: number;
  /** When it connected, or was last seen to hold its seat. */
  seatedAt: number;
}

const CHECK_MS: number = 1000;
/** The time to show a seat, and for which one who has left can still deliver its last messages. */
const UNSEATED_MS: number = 3000;
/** About what WebSocket, TLS, TCP and IP add to a frame. It also makes a flood of tiny frames spend the quota. */
const FRAME_OVERHEAD_BYTES: number = 80;
const POLICY_VIOLATION: number = 1008;
const TRY_AGAIN_LATER: number = 1013;

export async function startRelay(parts: RelayParts): Promise<Relay> {
  const bus = parts.redis === undefined ? undefined : new RedisBus(await redisConnection(parts.redis, parts.logger));
  await bus?.open();
  return new Relay(parts, bus);
}

/** Admits the members of rooms to the relay, and holds them to its limits. */
export class Relay {
  readonly #parts: RelayParts;
  readonly #bus: FrameBus | undefined;
  readonly #counts: RelayCounts;
  readonly #forwarder: Forwarder;
  readonly #server: WebSocketServer;
  readonly #clients: Set<RelayClient> = new Set();
  readonly #addresses: AddressQuotas;
  readonly #timer: NodeJS.Timeout;

  constructor(parts: RelayParts, bus?: FrameBus) {
    this.#parts = parts;
    this.#bus = bus;
    this.#addresses = new AddressQuotas(parts.limits.relayBytesPerAddress);
    this.#counts = relayCounts(parts.registry);
    this.#forwarder = new Forwarder(parts.limits.backlogBytes, this.#counts, bus);
    const options = { noServer: true, clientTracking: false, autoPong: false, closeTimeout: CHECK_MS };
    this.#server = new WebSocketServer({ ...options, maxPayload: MAX_FRAME_BYTES });
    // After the sockets have been read, so that a stall of this process does not look like silence.
    this.#timer = setInterval((): unknown => setImmediate((): void => this.#check()), CHECK_MS).unref();
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, address: string): void {
    this.#server.handleUpgrade(request, stream, head, (socket: WebSocket): void => this.#accept(socket, address));
  }

  close(): void {
    clearInterval(this.#timer);
    this.#server.close();
    for (const { socket } of this.#clients) socket.terminate();
    this.#bus?.close();
  }

  #accept(socket: WebSocket, address: string): void {
    const { connections, connectionsPerAddress, relayBytesPerSecond } = this.#parts.limits;
    const shared = this.#addresses.of(address);
    const now = performance.now();
    const quotas: RelayClient['quotas'] = [quotaOf(relayBytesPerSecond), shared.quota];
    const client: RelayClient = {
      socket,
      address,
      quotas,
      member: undefined,
      hasSpoken: false,
      heardAt: now,
      seatedAt: now,
    };
    shared.connections++;
    this.#clients.add(client);
    socket.on('message', (bytes: Buffer, isBinary: boolean): void => this.#receive(client, bytes, isBinary));
    socket.on('ping', (bytes: Buffer): void => this.#charge(client, bytes));
    socket.on('pong', (bytes: Buffer): void => this.#charge(client, bytes));
    // After an error `ws` closes the socket by itself, with a status that says why.
    socket.on('error', (): void => void this.#counts.refused++);
    socket.on('close', (): void => {
      shared.connections--;
      this.#clients.delete(client);
      if (client.member) this.#forwarder.detach(client.member, socket);
    });
    if (this.#clients.size > connections) this.#refuse(client, 'server-full', TRY_AGAIN_LATER);
    else if (shared.connections > connectionsPerAddress) this.#refuse(client, 'too-many-connections', TRY_AGAIN_LATER);
  }

  #receive(client: RelayClient, bytes: Buffer, isBinary: boolean): void {
    this.#charge(client, bytes);
    if (!isOpen(client)) return;
    if (isBinary && client.member && bytes.length >= FRAME_HEADER_BYTES) this.#forwarder.forward(client.member, bytes);
    else if (!isBinary || client.hasSpoken) this.#refuse(client, 'malformed');
    else this.#admit(client, bytes).catch((): void => this.#refuse(client, 'server-unavailable', TRY_AGAIN_LATER));
  }

  async #admit(client: RelayClient, bytes: Buffer): Promise<void> {
    client.hasSpoken = true;
    const login = readRelayLogin(bytes);
    if (!login) return this.#refuse(client, 'malformed');
    const member = await findMember(this.#parts.store, login);
    if (!member) return this.#refuse(client, 'seat-lost');
    if (!isOpen(client)) return;
    const returns = this.#forwarder.rooms.get(member.room)?.has(member.id);
    if (!returns && this.#counts.connections >= this.#parts.limits.relayConnections) {
      return this.#refuse(client, 'server-full', TRY_AGAIN_LATER);
    }
    client.member = member;
    client.seatedAt = performance.now();
    await this.#forwarder.attach(member, client.socket);
    client.socket.send(new Uint8Array());
  }

  /** Past its quota a client is not read for a while. That slows it down through TCP, and loses nothing. */
  #charge(client: RelayClient, { length }: Buffer): void {
    const { socket, quotas } = client;
    const now = performance.now();
    const cost = length + FRAME_OVERHEAD_BYTES;
    const wait = Math.max(quotas[0].borrow(now, cost), quotas[1].borrow(now, cost));
    client.heardAt = now + wait;
    if (wait === 0 || socket.isPaused) return;
    this.#counts.throttled++;
    socket.pause();
    setTimeout((): void => socket.resume(), wait).unref();
  }

  #refuse(client: RelayClient, code: string, status: number = POLICY_VIOLATION): void {
    if (!isOpen(client)) return;
    this.#counts.refused++;
    this.#parts.logger.info({ code, address: client.address }, 'Refused a client of the relay');
    client.socket.close(status, code);
  }

  /** Ends the connections that are dead, or whose seat is gone. */
  #check(): void {
    const { store, limits } = this.#parts;
    const now = performance.now();
    for (const client of this.#clients) {
      const { socket, member } = client;
      const silence = now - client.heardAt;
      if (silence > 2 * limits.heartbeatMs + CHECK_MS) socket.terminate();
      else if (silence > limits.heartbeatMs) socket.ping();
      // While the store is away nobody's seat can be looked up, and matches go on.
      if (member) this.#checkSeat(client, member, store).catch((): void => {});
      else if (now - client.seatedAt > UNSEATED_MS) this.#refuse(client, 'timeout');
    }
    this.#addresses.sweep(now);
  }

  async #checkSeat(client: RelayClient, { room, id }: MemberAddress, store: Store): Promise<void> {
    const isSeated = (await seatsIn(store, room)).some(({ member }): boolean => member.id === id);
    if (isSeated) client.seatedAt = performance.now();
    else if (performance.now() - client.seatedAt > UNSEATED_MS) this.#refuse(client, 'seat-lost');
  }
}

function isOpen({ socket }: RelayClient): boolean {
  return socket.readyState === socket.OPEN;
}
