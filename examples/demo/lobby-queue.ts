// Each member takes a numbered ticket, and the two lowest play. The server keeps them, so nobody has to run the queue.
import type { Member, Room } from 'hitconfirm';
import { onEnd, partOf } from './activity.js';

function ticketOf(member: Member | undefined): number {
  const ticket = member?.properties.ticket;
  return typeof ticket === 'number' ? ticket : 0;
}

export function queueOf(room: Room): Member[] {
  return room.members.filter(ticketOf).sort((a, b) => ticketOf(a) - ticketOf(b));
}

/** It waits for a server that is away, since the queue stands still until this is done. */
export function goToBack(room: Room, signal: AbortSignal): Promise<void> {
  const properties = { ticket: ticketOf(queueOf(room).at(-1)) + 1 };
  return room.updateSelf({ properties }, { signal, timeout: Infinity });
}

export function leaveQueue(room: Room): Promise<void> {
  return room.updateSelf({ properties: { ticket: null } }, { timeout: Infinity });
}

/** Calls `takeTurn` with the first two in the queue whenever they change, and ends the turn before. */
export function followQueue(
  room: Room,
  signal: AbortSignal,
  takeTurn: (peers: readonly string[], signal: AbortSignal) => void,
): void {
  let current: { name: string; turn: AbortController } | undefined;
  const check = (): void => {
    const pair = queueOf(room).slice(0, 2);
    const name = pair.map((member) => `${member.id} ${ticketOf(member)}`).join();
    if (name === current?.name) return;
    current?.turn.abort();
    current = { name, turn: partOf(signal) };
    takeTurn(
      pair.map(({ id }) => id),
      current.turn.signal,
    );
  };
  onEnd(signal, room.on('changed', check));
  check();
}
