import { randomBytes } from 'node:crypto';
import { encode } from '../../src/bytes/msgpack.js';
import { DATAGRAM, type RelayLogin, relayUrl, writeFrame } from '../../src/wire/relay.js';
import { ClientSocket, Closed } from './client-socket.js';
import { Fault, type Finding, failure } from './finding.js';
import { ADDRESS_LIMIT_REMEDY, type Visit } from './signaling.js';
import type { Target } from './target.js';

const SUBJECT: string = 'Relay';
const PROXY_REMEDY: string = 'A proxy must pass on the query of the URL, and every process behind it needs --relay.';
const REMEDIES: Map<string, string> = new Map([
  ['server-full', 'Raise --limit relayConnections=N.'],
  ['too-many-connections', ADDRESS_LIMIT_REMEDY],
  ['seat-lost', 'Processes behind one URL must share their rooms through --redis.'],
]);

/** Sends a frame to the doctor's own seat, from which it comes back. */
export async function checkRelay(target: Target, { relay, welcome }: Visit): Promise<Finding> {
  if (!relay) return { status: 'note', subject: SUBJECT, text: 'It is off.' };
  const { url, origin, game, gameVersion, timeoutMs } = target;
  const socket = new ClientSocket(relayUrl(url), origin, AbortSignal.timeout(timeoutMs));
  try {
    await socket.opened();
    socket.send(encode({ game, gameVersion, code: welcome.room.code, token: welcome.token } satisfies RelayLogin));
    if ((await socket.next()).length > 0) throw new Fault('Something other than the relay answered.');
    const frame = writeFrame({ member: welcome.id, kind: DATAGRAM, payload: randomBytes(16) });
    const sentAt = performance.now();
    socket.send(frame);
    if (!(await socket.next()).equals(frame)) throw new Fault('A packet came back changed.');
    const text = `A packet went through it and came back in ${Math.ceil(performance.now() - sentAt)} ms.`;
    return { status: 'ok', subject: SUBJECT, text };
  } catch (error) {
    const remedy = (error instanceof Closed && REMEDIES.get(error.reason)) || PROXY_REMEDY;
    return { ...failure(SUBJECT, error, target), remedy };
  } finally {
    socket.close();
  }
}
