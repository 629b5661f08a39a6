import type { Counter, Gauge } from 'prom-client';
import * as v from 'valibot';
import { readMessage } from '../../src/bytes/shapes.js';
import {
  DATAGRAM,
  FRAME_HEADER_BYTES,
  ID_BYTES,
  MAX_FRAME_BYTES,
  RELAY_QUERY,
  type RelayLogin,
} from '../../src/wire/relay.js';
import { ROOM_CODE, type SignalingErrorCode } from '../../src/wire/signaling.js';
import { Acceptor, type Endpoint, POLICY_VIOLATION, TRY_AGAIN_LATER } from '../net/acceptor.js';
import type { Attachment, ServerParts } from '../net/attachment.js';
import { every } from '../net/chores.js';
import { Connection, processOf } from '../net/connection.js';
import { digest } from '../net/secrets.js';
import { readRoom, roomKeyOf } from '../rooms/rooms.js';

class RelayClient extends Connection {
  hasSpoken: boolean = false;
  /** Its room's key and its id. Both are empty until it has shown its seat. */
  room: string = '';
  id: string = '';
  /** When it was last seen to hold its seat. */
  seatedAt: number = 0;
}

const CHECK_MS: number = 1000;
/** The time to show a seat, and for which one who has left can still deliver its last messages. */
const UNSEATED_MS: number = 3000;
/** Unsent bytes only build up once the system's own buffer is full, by when a datagram is long out of date. */
const DATAGRAM_BACKLOG_BYTES: number = 2048;
const WORTH_RETRYING: SignalingErrorCode[] = ['server-full', 'too-many-connections', 'server-unavailable'];
const MAX_LOGIN_VALUES: number = 64;
const LOGIN = v.object({ game: v.string(), gameVersion: v.string(), code: ROOM_CODE, token: v.string() });

const COUNTERS = {
  frames: 'Frames taken from clients of the relay',
  bytes: 'Bytes in those frames',
  dropped: 'Frames dropped because their reader was slow or absent',
  throttled: 'Times that a sender was made to wait for its quota',
  refused: 'Connections to the relay that were ended with an error',
};

export function readRelayLogin(bytes: Uint8Array): RelayLogin | undefined {
  return readMessage(LOGIN, bytes, MAX_LOGIN_VALUES);
}

/** Passes frames between the members of a room. Each member listens on a channel of the bus. */
export class Relay implements Attachment, Endpoint<RelayClient> {
  readonly query: string = RELAY_QUERY;
  readonly sockets: Acceptor<RelayClient>;
  readonly #parts: ServerParts;
  /** Plain numbers, which are copied when the metrics are read, since their counters are slow for every frame. */
  readonly #counts: Record<string, number> = { frames: 0, bytes: 0, dropped: 0, throttled: 0, refused: 0 };
  readonly #counters: Map<string, Counter> = new Map();
  readonly #connections: Gauge;
  /** By channel. */
  readonly #members: Map<string, RelayClient> = new Map();
  readonly #stopChecks: () => void;

  constructor(parts: ServerParts) {
    const { bus, limits, metrics } = parts;
    const bytes = { member: limits.relayBytesPerSecond, address: limits.relayBytesPerAddress, burstSeconds: 1 };
    const rules = { Client: RelayClient, maxMessageBytes: MAX_FRAME_BYTES, loginMs: UNSEATED_MS, bytes };
    this.#parts = parts;
    this.#connections = metrics.gauge('relay_connections', 'Members connected to the relay');
    for (const [name, help] of Object.entries(COUNTERS))
      this.#counters.set(name, metrics.counter(`relay_${name}`, help));
    this.sockets = new Acceptor(bus.process, limits, rules, this);
    // While the store is away nobody's seat can be looked up, and matches go on.
    this.#stopChecks = every(CHECK_MS, parts, (): Promise<unknown> => {
      return Promise.all([...this.#members.values()].map(this.#checkSeat, this));
    });
  }

  updateGauges(): void {
    this.#connections.set(this.#members.size);
    this.#counts.throttled = this.sockets.throttled;
    for (const [name, counter] of this.#counters) {
      counter.reset();
      counter.inc(this.#counts[name]);
    }
  }

  close(): void {
    this.#stopChecks();
    void this.sockets.close();
    for (const client of this.sockets.open.values()) client.terminate();
  }

  message(client: RelayClient, bytes: Buffer): void {
    if (client.id && bytes.length >= FRAME_HEADER_BYTES) this.#forward(client, bytes);
    else if (client.hasSpoken) this.#refuse(client, 'malformed');
    else this.#admit(client, bytes).catch((): void => this.#refuse(client, 'server-unavailable'));
  }

  refused({ address }: RelayClient, code: SignalingErrorCode): number {
    this.#counts.refused++;
    this.#parts.logger.info({ code, address }, 'Refused a client of the relay');
    return WORTH_RETRYING.includes(code) ? TRY_AGAIN_LATER : POLICY_VIOLATION;
  }

  gone(client: RelayClient): void {
    const channel = channelOf(client.room, client.id);
    if (this.#members.get(channel) !== client) return;
    this.#members.delete(channel);
    this.#parts.bus.unsubscribe(channel);
  }

  async #admit(client: RelayClient, bytes: Buffer): Promise<void> {
    const { store, bus, limits } = this.#parts;
    client.hasSpoken = true;
    const login = readRelayLogin(bytes);
    if (!login) return this.#refuse(client, 'malformed');
    const [room, proof] = [roomKeyOf(login), digest(login.token)];
    const seat = (await readRoom(store, room))?.seats.find(({ member }): boolean => member.proof === proof);
    // The same whether the room or the token is wrong, so that the relay tells nothing about room codes.
    if (!seat) return this.#refuse(client, 'seat-lost');
    if (!client.isOpen) return;
    const channel = channelOf(room, seat.member.id);
    const older = this.#members.get(channel);
    if (!older && this.#members.size >= limits.relayConnections) return this.#refuse(client, 'server-full');
    // It may be dead without anyone knowing, as after a change of network.
    older?.terminate();
    Object.assign(client, { room, id: seat.member.id, seatedAt: performance.now() });
    this.#members.set(channel, client);
    this.sockets.logIn(client);
    await bus.subscribe(channel, (message: Uint8Array | string): void => this.#hear(client, message));
    bus.publish(channel, client.name);
    client.send(new Uint8Array());
  }

  #forward({ room, id: from }: RelayClient, frame: Buffer): void {
    const to = frame.toString('latin1', 0, ID_BYTES);
    frame.write(from, 'latin1');
    this.#counts.frames++;
    this.#counts.bytes += frame.length;
    if (!this.#parts.bus.send(channelOf(room, to), frame)) this.#counts.dropped++;
  }

  /** A text names the member's newest socket, so that another process lets go of an older one. */
  #hear(reader: RelayClient, message: Uint8Array | string): void {
    if (typeof message !== 'string') {
      const dropAbove = message[ID_BYTES] === DATAGRAM ? DATAGRAM_BACKLOG_BYTES : this.#parts.limits.backlogBytes;
      if (!this.sockets.send(reader, message, dropAbove)) this.#counts.dropped++;
    } else if (processOf(message) !== this.#parts.bus.process) reader.terminate();
  }

  async #checkSeat(client: RelayClient): Promise<void> {
    const room = await readRoom(this.#parts.store, client.room);
    if (room?.seats.some(({ member }): boolean => member.id === client.id)) client.seatedAt = performance.now();
    else if (performance.now() - client.seatedAt > UNSEATED_MS) this.#refuse(client, 'seat-lost');
  }

  /** The relay's protocol has no words for a reason. */
  #refuse(client: RelayClient, code: SignalingErrorCode): void {
    this.sockets.refuse(client, code, '');
  }
}

function channelOf(room: string, id: string): string {
  return `relay:${room}:${id}`;
}
