import { createHash, createHmac, randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { isIP } from 'node:net';
import {
  attributeOf,
  type Endpoint,
  FAILURE,
  type StunAttribute,
  type StunMessage,
  writeStun,
  writeXorAddress,
  XOR_MAPPED_ADDRESS,
} from '../../signaling/stun/message.js';
import type { IceServer } from '../../src/wire/signaling.js';
import { Fault, type Finding, quoted } from './finding.js';
import { isNarrower } from './reach.js';
import { addressIn, newTransactionId, type StunClient } from './stun-client.js';

// Methods and attributes, from RFC 8489 and RFC 8656.
const ALLOCATE: number = 0x0003;
const REFRESH: number = 0x0004;
const CREATE_PERMISSION: number = 0x0008;
const USERNAME: number = 0x0006;
const MESSAGE_INTEGRITY: number = 0x0008;
const ERROR_CODE: number = 0x0009;
const LIFETIME: number = 0x000d;
const XOR_PEER_ADDRESS: number = 0x0012;
const DATA: number = 0x0013;
const REALM: number = 0x0014;
const NONCE: number = 0x0015;
const XOR_RELAYED_ADDRESS: number = 0x0016;
const REQUESTED_TRANSPORT: number = 0x0019;

const UDP: number = 17;
const SHA1_BYTES: number = 20;
const UNAUTHENTICATED: number = 401;
const STALE_NONCE: number = 438;
const REMEDIES: Record<number, string> = {
  401: "--turn-secret must equal coturn's static-auth-secret, with use-auth-secret on and both clocks right.",
  486: "Raise coturn's user-quota or total-quota.",
  508: 'coturn has no port free between min-port and max-port, or cannot use its relay-ip.',
};

/** Makes an allocation as a browser would, sends a packet through it, and gives it back. */
export async function checkTurn(
  client: StunClient,
  credentials: IceServer,
  address: string,
  timeoutMs: number,
): Promise<Omit<Finding, 'subject'>> {
  const request = authenticated(client, credentials);
  const allocation = await request(ALLOCATE, () => [{ type: REQUESTED_TRANSPORT, value: Buffer.of(UDP, 0, 0, 0) }]);
  const refusal = errorIn(allocation);
  if (refusal) {
    const remedy = REMEDIES[refusal.code] ?? "The TURN server's log has the cause.";
    throw new Fault(`It refuses to relay, with error ${refusal.code}, ${quoted(refusal.reason)}.`, remedy);
  }
  try {
    const [relayed, own] = [addressIn(allocation, XOR_RELAYED_ADDRESS), addressIn(allocation, XOR_MAPPED_ADDRESS)];
    if (isNarrower(relayed.address, address)) {
      const text = `It relays on the private address ${relayed.address}, which players cannot reach.`;
      throw new Fault(text, 'Give coturn external-ip=PUBLIC/PRIVATE.');
    }
    const text = `It accepts the credentials and relays on ${relayed.address}`;
    const permission = await request(CREATE_PERMISSION, (transactionId: Buffer) => [
      { type: XOR_PEER_ADDRESS, value: writeXorAddress(own, transactionId) },
    ]);
    if (errorIn(permission)) {
      return { status: 'note', text: `${text}, but takes no packets from ${own.address}, so none was sent.` };
    }
    // Half of the check's time, which leaves some to give the allocation back.
    if (await arrives(client, relayed, timeoutMs / 2)) return { status: 'ok', text: `${text}. A packet got through.` };
    return {
      status: 'note',
      text: `${text}, but a packet sent to its UDP port ${relayed.port} was lost.`,
      remedy:
        "Unless the network that you are on blocks UDP, check coturn's external-ip and open UDP ports 49152 to 65535.",
    };
  } finally {
    // If this is lost, the allocation expires by itself.
    await request(REFRESH, () => [{ type: LIFETIME, value: Buffer.alloc(4) }]).catch((): void => {});
  }
}

type TurnRequest = (method: number, attributes: (transactionId: Buffer) => StunAttribute[]) => Promise<StunMessage>;

/** Requests with long-term credentials: the server first refuses, and names the realm and nonce to sign with. */
function authenticated(client: StunClient, { username = '', credential = '' }: IceServer): TurnRequest {
  let challenge: { realm: Buffer; nonce: Buffer } | undefined;
  const send: TurnRequest = (type, attributesFor) => {
    const transactionId = newTransactionId();
    const attributes = attributesFor(transactionId);
    if (!challenge) return client.request(writeStun({ type, transactionId, attributes }));
    attributes.push(
      { type: USERNAME, value: Buffer.from(`${username}`) },
      { type: REALM, value: challenge.realm },
      { type: NONCE, value: challenge.nonce },
      { type: MESSAGE_INTEGRITY, value: Buffer.alloc(SHA1_BYTES) },
    );
    const bytes = writeStun({ type, transactionId, attributes });
    const key = createHash('md5').update(`${username}:`).update(challenge.realm).update(`:${credential}`).digest();
    // The signature covers all before its own attribute, with a length in the header that counts that attribute.
    const signature = createHmac('sha1', key).update(bytes.subarray(0, -(4 + SHA1_BYTES)));
    signature.digest().copy(bytes, bytes.length - SHA1_BYTES);
    return client.request(bytes);
  };
  return async (method, attributesFor) => {
    const answer = await send(method, attributesFor);
    const [realm, nonce] = [attributeOf(answer, REALM), attributeOf(answer, NONCE)];
    if (!realm || !nonce || ![UNAUTHENTICATED, STALE_NONCE].includes(errorIn(answer)?.code ?? 0)) return answer;
    challenge = { realm, nonce };
    return send(method, attributesFor);
  };
}

function errorIn(answer: StunMessage): { code: number; reason: string } | undefined {
  if ((answer.type & FAILURE) !== FAILURE) return undefined;
  const value = attributeOf(answer, ERROR_CODE) ?? Buffer.alloc(4);
  return { code: (value[2] & 7) * 100 + (value[3] ?? 0), reason: value.toString('utf8', 4).replace(/\0+$/, '') };
}

/** Plays the opponent, whose packets come in by the relay's own port. */
async function arrives(client: StunClient, { address, port }: Endpoint, timeoutMs: number): Promise<boolean> {
  const socket = createSocket(isIP(address) === 6 ? 'udp6' : 'udp4').on('error', (): void => {});
  const packet = randomBytes(16);
  const holdsPacket = (message: StunMessage): boolean => attributeOf(message, DATA)?.equals(packet) === true;
  try {
    await client.provoke(
      (): void => socket.send(packet, port, address),
      holdsPacket,
      true,
      AbortSignal.timeout(timeoutMs),
    );
    return true;
  } catch {
    return false;
  } finally {
    socket.close();
  }
}
