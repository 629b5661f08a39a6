import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { encode } from '../../src/bytes/msgpack.js';
import {
  type ClientMessage,
  type IceServer,
  readServerMessage,
  type ServerMessage,
  SIGNALING_VERSION,
} from '../../src/wire/signaling.js';
import { ClientSocket } from './client-socket.js';
import { Fault, type Finding, failure, quoted } from './finding.js';
import { isNarrower, reachOf } from './reach.js';
import type { Target } from './target.js';

type Message<Type> = Extract<ServerMessage, { type: Type }>;

/** A seat in a private room, with all that the server told its holder. */
export interface Visit {
  /** The server's IP address. */
  readonly address: string;
  /** The doctor's IPv4 address or IPv6 /64, as the server's limits count it. */
  readonly seenAt: string;
  readonly relay: boolean;
  readonly iceServers: IceServer[];
  readonly welcome: Message<'welcome'>;
  leave(): void;
}

/** The name can belong to nobody, so no server lists it. */
const STRANGER: string = 'https://doctor.invalid';
const OTHER_SERVER_REMEDY: string = 'Check that the URL, with its port and path, leads to hitconfirm.';
export const ADDRESS_LIMIT_REMEDY: string =
  'Behind a proxy, set --trust-proxy. Otherwise raise --limit connectionsPerAddress=N.';
const REMEDIES: Map<string, string> = new Map([
  ['unauthorized', 'Give the doctor what the authenticate hook asks for: --auth TOKEN, --game and --game-version.'],
  ['signaling-version', 'Use the same version of hitconfirm here and on the server.'],
  ['server-unavailable', "The server's log has the cause, such as its Redis or a hook that failed."],
  ['server-full', 'Raise --limit connections=N or rooms=N.'],
  ['too-many-connections', ADDRESS_LIMIT_REMEDY],
  ['too-many-attempts', 'Behind a proxy, set --trust-proxy, or all players share the limits of one address.'],
]);

class OriginRefused extends Fault {}

/** Checks the upgrade, the origin and the making of a room. There is a `visit` if a room could be made. */
export async function checkSignaling(target: Target): Promise<{ findings: Finding[]; visit?: Visit }> {
  const { origin } = target;
  let visit: Visit;
  let isOriginAllowed = true;
  try {
    // Before the clock starts, or a name that is slow to fail would look like a closed port.
    await lookup(target.host);
    visit = await enterRoom(target, origin).catch((error: unknown): Promise<Visit> => {
      if (!(error instanceof OriginRefused)) throw error;
      isOriginAllowed = false;
      // A client that is not a page gets in, so the rest can still be checked.
      return enterRoom(target, undefined);
    });
  } catch (error) {
    const refused = origin && !isOriginAllowed ? [originRefusal(origin)] : [];
    return { findings: [failure('WebSocket', error, target), ...refused] };
  }
  const works = roomMade(visit);
  if (origin === undefined) return { visit, findings: [works, await checkAnyOrigin(target)] };
  return { visit, findings: [works, isOriginAllowed ? allowedOrigin(origin, target, visit) : originRefusal(origin)] };
}

function roomMade({ seenAt, address }: Visit): Finding {
  const seen = seenAt.includes(':') ? `${seenAt}::` : seenAt;
  const text = `The upgrade works, and the server made a room.${isIP(seen) ? ` It sees you at ${seen}.` : ''}`;
  if (!isIP(seen) || !isNarrower(seen, address)) return { status: 'ok', subject: 'WebSocket', text };
  const remedy = "If that is a proxy's address, raise --trust-proxy, or all players share the limits of one address.";
  return { status: 'note', subject: 'WebSocket', text, remedy };
}

function originRefusal(origin: string): Finding {
  const text = `The server refuses pages from ${origin}.`;
  return { status: 'FAIL', subject: 'Origin', text, remedy: `Add ${origin} to the server's --origin.` };
}

function allowedOrigin(origin: string, { transport }: Target, { address }: Visit): Finding {
  if (transport === 'tls' || !origin.startsWith('https:') || reachOf(address) === 'its own machine') {
    return { status: 'ok', subject: 'Origin', text: `Pages from ${origin} may connect.` };
  }
  const text = `Browsers let a page from ${origin} open only wss:// URLs, and this one has no TLS.`;
  return { status: 'FAIL', subject: 'Origin', text, remedy: 'Use --tls-cert and --tls-key, or a proxy that has TLS.' };
}

async function checkAnyOrigin(target: Target): Promise<Finding> {
  try {
    (await enterRoom(target, STRANGER)).leave();
    const text = `Any page may connect${target.transport === 'tls' ? '' : ', but one on HTTPS needs a wss:// URL'}.`;
    return { status: 'ok', subject: 'Origin', text };
  } catch (error) {
    const text =
      error instanceof OriginRefused ? 'Only some pages may connect.' : 'A page from elsewhere did not get in.';
    return { status: 'note', subject: 'Origin', text, remedy: "Give the doctor your game's --origin to check it." };
  }
}

async function enterRoom(target: Target, origin: string | undefined): Promise<Visit> {
  const { url, game, gameVersion, auth, timeoutMs } = target;
  const signal = AbortSignal.timeout(timeoutMs);
  const socket = new ClientSocket(url, origin, signal);
  const send = (message: ClientMessage): void => socket.send(encode(message));
  const expect = async <Type extends ServerMessage['type']>(type: Type): Promise<Message<Type>> => {
    const bytes = await socket.next().catch((error: unknown): never => {
      if (!signal.aborted) throw error;
      throw new Fault('The WebSocket opens, but no hitconfirm server answers on it in time.', OTHER_SERVER_REMEDY);
    });
    return readExpected(bytes, type);
  };
  try {
    await socket.opened();
    send({ type: 'hello', version: SIGNALING_VERSION, game, gameVersion, auth });
    send({ type: 'enter', mode: 'create' });
    const [hello, { iceServers }, welcome] = [await expect('hello'), await expect('ice'), await expect('welcome')];
    const leave = (): void => {
      send({ type: 'leave' });
      socket.close();
    };
    return {
      address: socket.address,
      seenAt: `${hello.address}`,
      relay: Boolean(hello.relay),
      iceServers,
      welcome,
      leave,
    };
  } catch (error) {
    socket.close();
    throw error;
  }
}

function readExpected<Type>(bytes: Buffer, type: Type): Message<Type> {
  const foreign = new Fault('The WebSocket opens, but what answers is not a hitconfirm server.', OTHER_SERVER_REMEDY);
  let message: ServerMessage;
  try {
    message = readServerMessage(bytes);
  } catch {
    throw foreign;
  }
  if (message.type === type) return message as Message<Type>;
  if (message.type !== 'error') throw foreign;
  const text = `The upgrade works, but the server refuses a client: ${quoted(message.message)}.`;
  // A refused origin and a refused token have the same code.
  const isOrigin = message.code === 'unauthorized' && message.message.includes('origin');
  throw isOrigin ? new OriginRefused(text) : new Fault(text, REMEDIES.get(message.code));
}
