import { show } from '../../src/base/error.js';
import { Refusal } from '../../src/wire/refusal.js';
import type { Request } from '../../src/wire/requests.js';
import { type RoomListing, roomKey, type ServerMessage } from '../../src/wire/signaling.js';
import type { SignalingLimits } from '../net/limits.js';
import { digest, randomToken } from '../net/secrets.js';
import { INDEXES, type Store } from '../net/store.js';
import { seatTokenFor } from './accounts.js';
import { isIdentityBanned } from './bans.js';
import type { Ticket } from './matchmaker.js';
import { randomRoomCode } from './room-code.js';
import { type Client, type Newcomer, RoomEditor } from './room-editor.js';
import { isOpen, listingOf, newRoom, noSuchRoom } from './room-state.js';
import { roomFromText, roomToText } from './room-text.js';

type Edit = (editor: RoomEditor) => void;

/** Who asks for a seat. `beforeCreating` may refuse it a new room. */
export interface Applicant extends Client {
  game: string;
  beforeCreating(): void;
}

const MAX_ATTEMPTS: number = 100;
const RANDOM_CANDIDATES: number = 8;

/** Applies the rules of rooms to a store: read, edit, and commit if nobody else has meanwhile. */
export class Rooms {
  readonly #store: Store;
  readonly #limits: SignalingLimits;
  /** This process edits a room one change at a time, so that only other processes can make it try again. */
  readonly #turns: Map<string, Promise<unknown>> = new Map();

  constructor(store: Store, limits: SignalingLimits) {
    this.#store = store;
    this.#limits = limits;
  }

  /** Resolves to the room's key. */
  async enter(applicant: Applicant, request: Request<'enter'>): Promise<string> {
    const { mode } = request;
    const { connection, identity, user } = applicant;
    const newcomer: Newcomer = { ...request, connection, identity, user, token: seatTokenFor(user) };
    if (mode === 'random') return this.#enterAny(applicant.game, { ...newcomer, role: 'player' });
    if (!request.code && mode !== 'create') throw new Refusal('malformed', 'Joining a room takes a code');
    const code = request.code ?? randomRoomCode();
    const key = keyOf(applicant.game, code);
    await this.edit(key, (editor): void => {
      editor.freeFormerSeat(newcomer);
      if (editor.state && mode === 'create') {
        throw new Refusal('room-exists', `A room with the code ${show(code)} exists already`);
      }
      if (!editor.state && mode === 'join') throw noSuchRoom(code);
      if (!editor.state) applicant.beforeCreating();
      editor.state ??= newRoom(code, request);
      editor.admit(newcomer);
    });
    return key;
  }

  async resume(applicant: Applicant, request: Request<'resume'>): Promise<string> {
    const key = keyOf(applicant.game, request.code);
    await this.edit(key, (editor): void => {
      if (!editor.state && request.backup) applicant.beforeCreating();
      editor.resume(applicant, request);
    });
    return key;
  }

  /** Takes the tickets and makes their room in one commit. False if one of them has gone meanwhile. */
  seatGroup(group: Ticket[]): Promise<boolean> {
    const code = randomRoomCode();
    const room = newRoom(code, { size: group.length });
    const editor = new RoomEditor(room, Date.now());
    editor.admit(...group.map((ticket): Newcomer => ({ ...ticket, token: seatTokenFor(ticket.user) })));
    room.matched = room.seats.map(({ member }): [string, string | null] => [member.proof, member.user ?? null]);
    const tickets = group.map(({ connection }): string => connection);
    return this.#commit(keyOf(group[0].game, code), null, editor, tickets);
  }

  async list(game: string, { ref, after, limit }: Request<'list'>): Promise<ServerMessage> {
    const size = limit ?? 20;
    const page = await this.#store.page('public', game, after ?? '', size + 1);
    const rooms = page.slice(0, size).map(([, room]): RoomListing => listingOf(roomFromText(room)));
    return { type: 'rooms', ref, rooms, next: page.length > size ? page[size - 1][0] : null };
  }

  edit(key: string, edit: Edit): Promise<void> {
    const run = (): Promise<void> => this.#editNow(key, edit);
    const turn = this.#turns.get(key)?.then(run, run) ?? run();
    const forget = (): boolean => this.#turns.get(key) === turn && this.#turns.delete(key);
    this.#turns.set(key, turn);
    turn.then(forget, forget);
    return turn;
  }

  async #editNow(key: string, edit: Edit): Promise<void> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const before = await this.#store.read(key);
      const editor = new RoomEditor(before === null ? null : roomFromText(before), Date.now());
      editor.expire(this.#silenceMs, this.#limits.resumeMs);
      edit(editor);
      if (await this.#commit(key, before, editor, [])) return;
    }
    throw new Refusal('server-unavailable', 'The room is changing too fast');
  }

  async #commit(key: string, before: string | null, editor: RoomEditor, tickets: string[]): Promise<boolean> {
    const { state } = editor;
    const outcome = await this.#store.commit({
      key,
      before,
      after: state && roomToText(state),
      indexes: state ? INDEXES.filter((index): boolean => (index === 'open' ? isOpen(state) : state.info.public)) : [],
      // A room that no process tends outlives its seats, and no more.
      ttlMs: this.#silenceMs + this.#limits.resumeMs,
      maxRooms: this.#limits.rooms,
      tickets,
      deliveries: editor.deliveries(key, tickets.length > 0),
    });
    if (outcome === 'full') throw new Refusal('server-full', 'The signaling server can hold no more rooms');
    return outcome === 'done';
  }

  async #enterAny(game: string, newcomer: Newcomer): Promise<string> {
    // Names are digests, so a random one is a random place in the index. The second pass wraps around.
    for (const after of [randomToken(), '']) {
      for (const [name] of await this.#store.page('open', game, after, RANDOM_CANDIDATES)) {
        let admitted = false;
        await this.edit(`${game}:${name}`, (editor): void => {
          admitted =
            editor.state !== null && isOpen(editor.state) && !isIdentityBanned(editor.state, newcomer.identity);
          if (admitted) editor.admit(newcomer);
        });
        if (admitted) return `${game}:${name}`;
      }
    }
    throw new Refusal('room-not-found', 'No public room of this game and version has a free seat');
  }

  get #silenceMs(): number {
    // The floor keeps a short heartbeat from mistaking a busy process for a dead one.
    return Math.max(3 * this.#limits.heartbeatMs, 2000);
  }
}

export function keyOf(game: string, code: string): string {
  return `${game}:${digest(roomKey(code))}`;
}
