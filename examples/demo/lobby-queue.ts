// Each member takes a numbered ticket, and the two lowest play. The server keeps them, so nobody has to run the queue.
// Whoever stays takes the ticket half a step behind the challenger's, which spends every lower one. So the queue moves
// on without the help of one who is away, and that one finds its ticket spent when it is back.
import type { Member, Room } from 'hitconfirm';

/** Long enough for the watchers, who are a little behind, to see the result too. */
const RESULT_MS: number = 3000;
/** With no clear winner the challenger waits this long, and so stays only if the other cannot reach the server. */
const HEAD_START_MS: number = 2000;

export interface Turn {
  /** The same for all members, and after a reload. */
  readonly name: string;
  /** Up to two. The first has waited or won longest. */
  readonly peers: readonly string[];
}

export interface QueueListener {
  /** Plays or watches until `signal` aborts. For a fighter it resolves at the end, to the winner if both agree on one. */
  takeTurn(turn: Turn, signal: AbortSignal): Promise<string | undefined>;
  /** This member has had its turn, or was away for it. */
  spent(): void;
  fail(error: unknown): void;
}

/** One who has lost its seat comes back with another id, and no ticket. */
function ticketOf({ id, properties: { holder, ticket } }: Member): number {
  return holder === id && typeof ticket === 'number' ? ticket : 0;
}

function withTicket(room: Room, ticket: number): { properties: Member['properties'] } {
  return { properties: { ticket, holder: room.id } };
}

/** Of two who have taken the same ticket at once, it is the earlier member's. */
export function queueOf(room: Room): Member[] {
  const tickets = room.members.map(ticketOf);
  const lowest = Math.max(1, ...tickets.filter((ticket) => !Number.isInteger(ticket)));
  const queue = room.members.filter((_, at) => tickets[at] >= lowest && tickets.indexOf(tickets[at]) === at);
  return queue.sort((a, b) => ticketOf(a) - ticketOf(b));
}

export function leaveQueue(room: Room, signal: AbortSignal): Promise<void> {
  return room.updateSelf(withTicket(room, 0), { signal, timeout: Infinity });
}

/** Keeps this member in the queue, and has it take each turn, until `signal` aborts. */
export function followQueue(room: Room, { takeTurn, spent, fail }: QueueListener, signal: AbortSignal): void {
  let dueName: string | undefined;
  // A turn is due until the queue moves on, and is shown a little longer.
  let due = new AbortController();
  let shown = new AbortController();
  let showsFight = false;
  let wasQueued = false;

  const run = async (turn: Turn, pair: readonly Member[], isDue: AbortSignal): Promise<void> => {
    if (showsFight) await sleep(RESULT_MS);
    isDue.throwIfAborted();
    shown.abort();
    shown = new AbortController();
    showsFight = pair.length === 2;
    const winner = await takeTurn(turn, shown.signal);
    if (pair.length < 2 || !turn.peers.includes(room.id) || (winner && winner !== room.id)) return;
    if (!winner && room.id !== turn.peers[0]) await sleep(HEAD_START_MS);
    const patiently = { signal: isDue, timeout: Infinity };
    // The news comes before the answer, so a turn that has passed meanwhile is no longer due by then.
    await room.updateSelf({}, patiently);
    await room.updateSelf(withTicket(room, ticketOf(pair[1]) + 0.5), patiently);
  };

  const check = (): void => {
    if (!knowsAllTickets(room)) return;
    const queue = queueOf(room);
    const isQueued = queue.some(({ id }) => id === room.id);
    if (!isQueued) goToBack(room, queue);
    if (!isQueued && wasQueued) spent();
    wasQueued = isQueued;
    const pair = queue.slice(0, 2);
    const name = pair.map((member) => `${member.id} ${ticketOf(member)}`).join();
    if (name === dueName) return;
    dueName = name;
    due.abort();
    due = new AbortController();
    const { signal: isDue } = due;
    run({ name, peers: pair.map(({ id }) => id) }, pair, isDue).catch((error: unknown) => isDue.aborted || fail(error));
  };

  const stopListening = room.on('changed', check);
  signal.addEventListener('abort', (): void => {
    stopListening();
    due.abort();
    shown.abort();
  });
  check();
}

/** A server that has restarted knows a member's properties only once that member is back. */
function knowsAllTickets(room: Room): boolean {
  return room.online && room.members.every(({ online, properties }) => online || Object.keys(properties).length);
}

/** It fails only without the server, whose return is a change that leads here again. */
function goToBack(room: Room, queue: readonly Member[]): void {
  const last = Math.max(0, ...queue.map(ticketOf));
  room.updateSelf(withTicket(room, Math.floor(last) + 1)).catch((): void => {});
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
