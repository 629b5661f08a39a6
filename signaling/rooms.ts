import { HitconfirmError, show } from '../src/base/error.js';
import { type ClientMessage, roomKey, type ServerMessage } from './messages.js';

export interface Delivery<Client> {
  to: Client;
  message: ServerMessage;
}

interface Room<Client> {
  /** As its creator spelt it. */
  code: string;
  size: number;
  members: Map<string, Client>;
  arrivals: number;
}

type Enter = Extract<ClientMessage, { type: 'enter' }>;

/** Who is in which room. It does no I/O: each call returns the messages to send. A client is any unique value. */
export class Rooms<Client> {
  readonly #rooms: Map<string, Room<Client>> = new Map();
  readonly #seats: Map<Client, { room: Room<Client>; id: string }> = new Map();
  readonly #newCode: () => string;

  constructor(newCode: () => string) {
    this.#newCode = newCode;
  }

  /** A refusal throws a `HitconfirmError` and changes nothing. */
  receive(client: Client, message: ClientMessage): Delivery<Client>[] {
    const seat = this.#seats.get(client);
    if (message.type === 'enter') {
      if (seat) throw new HitconfirmError('malformed', 'A connection enters one room only');
      return this.#seat(client, this.#roomFor(message));
    }
    if (!seat) throw new HitconfirmError('malformed', 'Enter a room before signaling');
    const to = seat.room.members.get(message.to);
    // Not an error: the addressee may have left a moment ago.
    if (to === undefined || to === client) return [];
    return [{ to, message: { type: 'signal', from: seat.id, data: message.data } }];
  }

  leave(client: Client): Delivery<Client>[] {
    const seat = this.#seats.get(client);
    if (!seat) return [];
    const { room, id } = seat;
    this.#seats.delete(client);
    room.members.delete(id);
    if (room.members.size === 0) this.#rooms.delete(roomKey(room.code));
    return toAll(room, { type: 'left', id });
  }

  #roomFor({ mode, code, size }: Enter): Room<Client> {
    if (code === null) {
      if (mode !== 'create') throw new HitconfirmError('malformed', 'Joining a room takes a code');
      return this.#open(this.#unusedCode(), size);
    }
    const room = this.#rooms.get(roomKey(code));
    if (!room) {
      if (mode !== 'join') return this.#open(code, size);
      throw new HitconfirmError(
        'room-not-found',
        `No room has the code ${show(code)}. It is mistyped, or all have left`,
      );
    }
    if (mode === 'create')
      throw new HitconfirmError('room-exists', `A room with the code ${show(code)} exists already`);
    if (room.members.size >= room.size) {
      throw new HitconfirmError('room-full', `The room ${show(code)} is full: all ${room.size} seats are taken`);
    }
    return room;
  }

  #unusedCode(): string {
    let code = this.#newCode();
    while (this.#rooms.has(roomKey(code))) code = this.#newCode();
    return code;
  }

  #open(code: string, size: number): Room<Client> {
    const room: Room<Client> = { code, size, members: new Map(), arrivals: 0 };
    this.#rooms.set(roomKey(code), room);
    return room;
  }

  #seat(client: Client, room: Room<Client>): Delivery<Client>[] {
    // Ids sort in order of arrival, which makes the room's creator the first player of a match.
    const id = (++room.arrivals).toString(36).padStart(4, '0');
    const others = [...room.members.keys()];
    const news = toAll(room, { type: 'joined', id });
    room.members.set(id, client);
    this.#seats.set(client, { room, id });
    return [{ to: client, message: { type: 'welcome', code: room.code, id, size: room.size, others } }, ...news];
  }
}

function toAll<Client>(room: Room<Client>, message: ServerMessage): Delivery<Client>[] {
  return Array.from(room.members.values(), (to: Client): Delivery<Client> => ({ to, message }));
}
