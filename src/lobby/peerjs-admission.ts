import * as v from 'valibot';
import { HitconfirmError } from '../base/error.js';
import { list, readValue } from '../bytes/shapes.js';
import type { DataConnection, Registration } from '../transport/peerjs/registration.js';
import type { PeerId } from '../transport/transport.js';
import { MAX_ROOM_SIZE, ROOM_CODE, ROOM_SIZE } from '../wire/signaling.js';

// A PeerJS server knows ids, not rooms. So one member, the host, also holds an id for the room, and gives out the seats.

const ADMISSION = v.object({
  code: ROOM_CODE,
  size: ROOM_SIZE,
  /** The host. */
  keeper: v.string(),
  others: list(v.string(), MAX_ROOM_SIZE),
});
export type Admission = v.InferOutput<typeof ADMISSION>;
const FULL: string = 'full';
const REQUEST_TIMEOUT_MS: number = 15_000;
// Less than a room's default timeout, so that the error can name the cause.
const ROUTE_TIMEOUT_MS: number = 8000;
const REPEAT_MS: number = 250;
const MAX_REQUESTS: number = 32;

/** 64-bit FNV-1a. `crypto.subtle` is missing from pages served over plain HTTP, and the id alone admits nobody. */
export function roomPeerId(pass: string): PeerId {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(pass)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return `hitconfirm1-${hash.toString(36)}`;
}

export function hasPass(connection: DataConnection, pass: string): boolean {
  return connection.metadata?.pass === pass;
}

/** Answers each guest with what `admit` gives, or with a refusal if it gives nothing. */
export function answerSeatRequests(
  roomRegistration: Registration,
  pass: string,
  admit: (guest: PeerId) => Admission | undefined,
): void {
  const requests = new Set<DataConnection>();
  roomRegistration.listen({
    connection(connection: DataConnection): void {
      if (!hasPass(connection, pass) || requests.size >= MAX_REQUESTS) {
        connection.close();
        return;
      }
      let repeat: ReturnType<typeof setInterval> | undefined;
      const end = (): void => {
        clearTimeout(timer);
        clearInterval(repeat);
        // PeerJS tells of a close only if the connection had opened.
        if (requests.delete(connection)) connection.close();
      };
      const timer = setTimeout(end, REQUEST_TIMEOUT_MS);
      requests.add(connection);
      connection.on('open', (): void => {
        const answer = admit(connection.peer) ?? FULL;
        const send = (): void => void connection.send(answer);
        // Chromium now and then loses what is sent on a channel that it has only just announced. The guest hangs up.
        repeat = setInterval(send, REPEAT_MS);
        send();
      });
      connection.on('close', end);
    },
  });
}

/** Asks for a seat. Resolves to undefined if the host has gone meanwhile. */
export function requestSeat(self: Registration, pass: string, signal: AbortSignal): Promise<Admission | undefined> {
  return new Promise((resolve: (admission: Admission | undefined) => void, reject: (error: unknown) => void): void => {
    signal.throwIfAborted();
    const connection = self.connect(roomPeerId(pass), pass, 'json');
    if (!connection) throw new HitconfirmError('signaling-lost', 'The PeerJS server went away');
    const finish = (error: unknown, admission?: Admission): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      connection.removeAllListeners().close();
      if (error) reject(error);
      else resolve(admission);
    };
    const abort = (): void => finish(signal.reason);
    const unreachable = (): void => finish(connection.peerConnection?.remoteDescription ? noRoute() : undefined);
    const timer = setTimeout(unreachable, ROUTE_TIMEOUT_MS);
    signal.addEventListener('abort', abort);
    connection.on('error', unreachable);
    connection.on('close', (): void => finish(undefined));
    connection.on('data', (answer: unknown): void => {
      const admission = readAdmission(answer);
      if (admission) finish(undefined, admission);
      else if (answer === FULL) finish(new HitconfirmError('room-full', 'Every seat in the room is taken'));
      else finish(new HitconfirmError('malformed', "The room's host gave an answer that cannot be read"));
    });
  });
}

function readAdmission(value: unknown): Admission | undefined {
  const admission = readValue(ADMISSION, value);
  if (!admission) return undefined;
  const { others, keeper, size } = admission;
  return others.length < size && others.includes(keeper) ? admission : undefined;
}

function noRoute(): HitconfirmError {
  const advice = 'Across networks, give STUN and TURN servers in iceServers';
  return new HitconfirmError('connection-failed', `No WebRTC connection could be made to the room. ${advice}`);
}
