import type { WebSocket } from 'ws';
import { DATAGRAM, ID_BYTES } from '../../src/wire/relay.js';
import type { RelayCounts } from './metrics.js';
import type { MemberAddress } from './seats.js';

/** Carries frames to members who are connected to another process. */
export interface FrameBus {
  /** Tells any other process that has this member to let it go, by an empty frame. Then `hear` gets its frames. */
  claim(member: MemberAddress, hear: (frame: Buffer) => void): Promise<void>;
  release(member: MemberAddress): void;
  /** False if the frame was dropped. */
  publish(member: MemberAddress, frame: Buffer): boolean;
  close(): void;
}

/** Unsent bytes only build up once the system's own buffer is full, by when a datagram is long out of date. */
const DATAGRAM_BACKLOG_BYTES: number = 2048;

/** Knows which socket each member has, and passes frames within a room. What a reader is too slow for is dropped. */
export class Forwarder {
  /** Sockets by room, and then by member. */
  readonly rooms: Map<string, Map<string, WebSocket>> = new Map();
  readonly #backlogBytes: number;
  readonly #counts: RelayCounts;
  readonly #bus: FrameBus | undefined;

  constructor(backlogBytes: number, counts: RelayCounts, bus?: FrameBus) {
    this.#backlogBytes = backlogBytes;
    this.#counts = counts;
    this.#bus = bus;
  }

  /** An older socket of the member is closed. It may be dead without anyone knowing, as after a change of network. */
  async attach(member: MemberAddress, socket: WebSocket): Promise<void> {
    const sockets = this.rooms.get(member.room) ?? new Map<string, WebSocket>();
    const old = sockets.get(member.id);
    if (old) old.terminate();
    else this.#counts.connections++;
    this.rooms.set(member.room, sockets.set(member.id, socket));
    await this.#bus?.claim(member, (frame: Buffer): void =>
      frame.length ? this.#write(socket, frame) : socket.terminate(),
    );
  }

  detach(member: MemberAddress, socket: WebSocket): void {
    const sockets = this.rooms.get(member.room);
    if (sockets?.get(member.id) !== socket) return;
    sockets.delete(member.id);
    if (sockets.size === 0) this.rooms.delete(member.room);
    this.#counts.connections--;
    this.#bus?.release(member);
  }

  forward({ room, id: from }: MemberAddress, frame: Buffer): void {
    const id = frame.toString('latin1', 0, ID_BYTES);
    const reader = this.rooms.get(room)?.get(id);
    frame.write(from, 'latin1');
    this.#counts.frames++;
    this.#counts.bytes += frame.length;
    if (reader) this.#write(reader, frame);
    else if (!/^\w+$/.test(id) || !this.#bus?.publish({ room, id }, frame)) this.#counts.dropped++;
  }

  #write(reader: WebSocket, frame: Buffer): void {
    const backlog = reader.bufferedAmount;
    if (backlog > (frame[ID_BYTES] === DATAGRAM ? DATAGRAM_BACKLOG_BYTES : this.#backlogBytes)) this.#counts.dropped++;
    // A frame is a view into all that was read with it, which would stay in memory for as long as it waits.
    else reader.send(backlog > 0 ? new Uint8Array(frame) : frame);
  }
}
