import { show } from '../../src/base/error.js';
import { encode } from '../../src/bytes/msgpack.js';
import { Refusal } from '../../src/wire/refusal.js';
import type { RelayLogin } from '../../src/wire/relay.js';
import type { Request } from '../../src/wire/requests.js';
import { type RoomListing, randomRoomCode, roomKey, type ServerMessage } from '../../src/wire/signaling.js';
import type { SignalingLimits } from '../net/limits.js';
import { digest, randomToken } from '../net/secrets.js';
import type { Change, Store } from '../net/store.js';
import { seatTokenFor } from './accounts.js';
import { isBlocked, isIdentityBanned } from './bans.js';
import { type Delivery, publicationsOf } from './client.js';
import type { Ticket } from './matchmaker.js';
import { taking } from './queue.js';
import { type Newcomer, RoomEditor, type Visitor } from './room-editor.js';
import { isOpen, listingOf, newRoom, noSuchRoom, type RoomState } from './room-state.js';
import { roomFromText, roomToText } from './room-text.js';
import { scopeOf, withoutVersion } from './versions.js';

type Edit = (editor: RoomEditor) => void;
/** Is told how many bytes of news a change has sent. */
type Pay = (bytes: number) => void;

/** Who asks for a seat. `beforeCreating` may refuse it a new room. */
export interface Applicant extends Visitor {
  game: string;
  beforeCreating(): void;
  pay: Pay;
}

const TABLE: string = 'room';
/** The codes that some version of a game uses. */
const CODES: string = 'code';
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
    const { connection, identity, user, blocked } = applicant;
    const newcomer: Newcomer = { ...request, connection, identity, user, blocked, token: seatTokenFor(user) };
    if (mode === 'random') return this.#enterAny(applicant, { ...newcomer, role: 'player' });
    if (!request.code && mode !== 'create') throw new Refusal('malformed', 'Joining a room takes a code');
    const code = request.code ?? randomRoomCode();
    const key = keyOf(applicant.game, code);
    const scope = mode === 'join' ? await this.#store.read(CODES, withoutVersion(key)) : null;
    const isElsewhere = scope !== null && scope !== applicant.game;
    await this.edit(
      key,
      (editor): void => {
        editor.freeFormerSeat(newcomer);
        if (editor.state && mode === 'create') {
          throw new Refusal('room-exists', `A room with the code ${show(code)} exists already`);
        }
        if (!editor.state && mode === 'join') throw isElsewhere ? otherVersion(code) : noSuchRoom(code);
        if (!editor.state) applicant.beforeCreating();
        editor.state ??= newRoom(code, request);
        editor.admit(newcomer);
      },
      applicant.pay,
    );
    return key;
  }

  async resume(applicant: Applicant, request: Request<'resume'>): Promise<string> {
    const key = keyOf(applicant.game, request.code);
    await this.edit(
      key,
      (editor): void => {
        if (!editor.state && request.backup) applicant.beforeCreating();
        editor.resume(applicant, request);
      },
      applicant.pay,
    );
    return key;
  }

  /** Takes the tickets and makes their room in one commit. False if one of them has gone meanwhile. */
  seatGroup(group: Ticket[]): Promise<boolean> {
    const code = randomRoomCode();
    const room = newRoom(code, { size: group.length });
    const editor = new RoomEditor(room, Date.now());
    editor.admit(...group.map((ticket): Newcomer => ({ ...ticket, token: seatTokenFor(ticket.user) })));
    room.matched = room.seats.map(({ member }): [string, string | null] => [member.proof, member.user ?? null]);
    return this.#commit(keyOf(group[0].game, code), null, editor, group.map(taking));
  }

  async list(game: string, { ref, after, limit }: Request<'list'>): Promise<ServerMessage> {
    const size = limit ?? 20;
    const page = await this.#store.range(TABLE, `listed:${game}`, Number(after) || -1, Infinity, size + 1);
    const rooms = page.slice(0, size).map(([, room]): RoomListing => listingOf(roomFromText(room)));
    return { type: 'rooms', ref, rooms, next: page.length > size ? `${page[size - 1][2]}` : null };
  }

  count(): Promise<number> {
    return this.#store.count(TABLE);
  }

  edit(key: string, edit: Edit, pay?: Pay): Promise<void> {
    const run = (): Promise<void> => this.#editNow(key, edit, pay);
    const turn = this.#turns.get(key)?.then(run, run) ?? run();
    const forget = (): boolean => this.#turns.get(key) === turn && this.#turns.delete(key);
    this.#turns.set(key, turn);
    turn.then(forget, forget);
    return turn;
  }

  async #editNow(key: string, edit: Edit, pay?: Pay): Promise<void> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const before = await this.#store.read(TABLE, key);
      const editor = new RoomEditor(before === null ? null : roomFromText(before), Date.now());
      editor.expire(this.#silenceMs, this.#limits.resumeMs);
      edit(editor);
      if (await this.#commit(key, before, editor, [], pay)) return;
    }
    throw new Refusal('server-unavailable', 'The room is changing too fast');
  }

  async #commit(
    key: string,
    before: string | null,
    editor: RoomEditor,
    tickets: Change[],
    pay?: Pay,
  ): Promise<boolean> {
    const { state } = editor;
    const [game, name] = key.split(':');
    const place = placeOf(name);
    const change: Change = {
      table: TABLE,
      key,
      before,
      after: state && roomToText(state),
      // A room that no process tends outlives its seats, and no more.
      ttlMs: this.#silenceMs + this.#limits.resumeMs,
      scores: {
        [`listed:${game}`]: state?.info.public ? place : null,
        [`joinable:${game}`]: state && isOpen(state) ? place : null,
      },
      most: this.#limits.rooms,
    };
    // If two versions use a code and one room ends, the other's next heartbeat puts the code back.
    const code: Change = { table: CODES, key: withoutVersion(key), after: state && game, ttlMs: change.ttlMs };
    const deliveries = editor.deliveries(key, tickets.length > 0);
    const outcome = await this.#store.commit([change, code, ...tickets], deliveries.flatMap(publicationsOf));
    if (outcome === 'full') throw new Refusal('server-full', 'The signaling server can hold no more rooms');
    if (outcome === 'done') pay?.(deliveries.reduce((sum, delivery): number => sum + bytesOf(delivery), 0));
    return outcome === 'done';
  }

  async #enterAny({ game, pay }: Applicant, newcomer: Newcomer): Promise<string> {
    // The second pass wraps around.
    for (const above of [placeOf(randomToken()), -1]) {
      for (const [key] of await this.#store.range(TABLE, `joinable:${game}`, above, Infinity, RANDOM_CANDIDATES)) {
        let admitted = false;
        const tryToAdmit = (editor: RoomEditor): void => {
          const { state } = editor;
          admitted =
            state !== null &&
            isOpen(state) &&
            !isIdentityBanned(state, newcomer.identity) &&
            !isBlocked(state, newcomer);
          if (admitted) editor.admit(newcomer);
        };
        await this.edit(key, tryToAdmit, pay);
        if (admitted) return key;
      }
    }
    throw new Refusal('room-not-found', 'No public room of this game and version has a free seat');
  }

  get #silenceMs(): number {
    // The floor keeps a short heartbeat from mistaking a busy process for a dead one.
    return Math.max(3 * this.#limits.heartbeatMs, 2000);
  }
}

export async function readRoom(store: Store, key: string): Promise<RoomState | undefined> {
  const text = await store.read(TABLE, key);
  return text === null ? undefined : roomFromText(text);
}

export function roomKeyOf({ game, gameVersion, code }: RelayLogin): string {
  return keyOf(scopeOf(game, gameVersion), code);
}

function otherVersion(code: string): Refusal {
  const remedy = 'Whoever has the older one must reload the page';
  return new Refusal('game-version', `The room ${show(code)} is for another version of the game. ${remedy}`);
}

/** A room's place in an index. Names are digests, so places are spread evenly. */
function placeOf(name: string): number {
  return Buffer.from(name, 'base64url').readUIntBE(0, 6);
}

function bytesOf(delivery: Delivery): number {
  return 'message' in delivery ? delivery.to.length * encode(delivery.message).length : 0;
}

export function keyOf(game: string, code: string): string {
  return `${game}:${digest(roomKey(code))}`;
}
