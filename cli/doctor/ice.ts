import { lookup } from 'node:dns/promises';
import { faultOfIceUrl } from '../../signaling/ice/ice-urls.js';
import { BINDING, writeStun, XOR_MAPPED_ADDRESS } from '../../signaling/stun/message.js';
import type { IceServer } from '../../src/wire/signaling.js';
import { type Destination, Fault, type Finding, failure, quoted } from './finding.js';
import { isNarrower, reachOf } from './reach.js';
import type { Visit } from './signaling.js';
import { addressIn, newTransactionId, StunClient } from './stun-client.js';
import { bareHost } from './target.js';
import { checkTurn } from './turn.js';

/** The finding for one URL that the server hands out, with what that URL gives players if it works. */
export interface IceFinding extends Finding {
  readonly gives?: 'stun' | 'turn-over-udp' | 'turn-over-tcp';
}

const MAX_URLS: number = 16;
const PROXY_HINT: string = 'If a proxy has that address, give the server its own with --public-address.';

/** Tries all the URLs at once, as a browser does. */
export async function checkIce(visit: Visit, timeoutMs: number): Promise<IceFinding[]> {
  const entries = visit.iceServers.flatMap((server) => [server.urls].flat().map((url) => ({ url, server })));
  const tried = entries.slice(0, MAX_URLS).map(({ url, server }) => checkUrl(url, server, visit, timeoutMs));
  const findings = await Promise.all(tried);
  if (entries.length > MAX_URLS) {
    findings.push({ status: 'note', subject: 'ICE', text: `Only ${MAX_URLS} of ${entries.length} URLs were tried.` });
  }
  const unless = (subject: string): Finding[] =>
    findings.some((it) => it.subject === subject) ? [] : [{ status: 'note', subject, text: 'None is handed out.' }];
  return [...unless('STUN'), ...findings, ...unless('TURN')];
}

async function checkUrl(url: unknown, server: IceServer, visit: Visit, timeoutMs: number): Promise<IceFinding> {
  const text = typeof url === 'string' ? url : '';
  const isTurn = /^turn/i.test(text);
  const subject = isTurn ? 'TURN' : 'STUN';
  const fault = faultOfIceUrl(isTurn ? 'turn' : 'stun', url);
  if (fault) return { status: 'FAIL', subject, text: `The URL ${quoted(text)} ${fault}.` };
  const destination = destinationOf(text);
  let client: StunClient | undefined;
  let finding: IceFinding;
  try {
    const address = await addressOf(destination.host);
    if (isNarrower(address, visit.address)) {
      const remedy = isTurn
        ? 'Give --turn a public address.'
        : 'Give the server its --public-address, or --stun a public URL.';
      throw new Fault(`Players cannot reach ${address}, which is known only on ${reachOf(address)}.`, remedy);
    }
    client = new StunClient(destination, address, AbortSignal.timeout(timeoutMs));
    const outcome = isTurn ? await checkTurn(client, server, address, timeoutMs) : await checkStun(client, address);
    const turn = destination.transport === 'udp' ? 'turn-over-udp' : 'turn-over-tcp';
    finding = { ...outcome, subject, gives: isTurn ? turn : 'stun' };
  } catch (error) {
    finding = failure(subject, error, destination);
    if (!isTurn && !(error instanceof Fault))
      finding = { ...finding, remedy: `${finding.remedy ?? ''} ${PROXY_HINT}`.trim() };
  } finally {
    client?.close();
  }
  return { ...finding, text: `${text}: ${finding.text}` };
}

async function checkStun(client: StunClient, address: string): Promise<Omit<Finding, 'subject'>> {
  const answer = await client.request(writeStun({ type: BINDING, transactionId: newTransactionId(), attributes: [] }));
  const seen = addressIn(answer, XOR_MAPPED_ADDRESS);
  if (!isNarrower(seen.address, address)) return { status: 'ok', text: `It answers, and sees you at ${seen.address}.` };
  throw new Fault(
    `It sees you at ${seen.address}, which is not your public address.`,
    "Forward its UDP port without changing the sender's address. From the server's own network, try from another.",
  );
}

function destinationOf(url: string): Destination {
  const { hostname, port, protocol, search } = new URL(url.replace(':', '://'));
  const transport = protocol === 'turns:' ? 'tls' : search.endsWith('tcp') ? 'tcp' : 'udp';
  return { host: bareHost(decodeURI(hostname)), port: Number(port || (transport === 'tls' ? 5349 : 3478)), transport };
}

/** IPv4 if there is a choice, since that is where players are behind NATs. */
async function addressOf(host: string): Promise<string> {
  const addresses = await lookup(host, { all: true });
  return (addresses.find(({ family }): boolean => family === 4) ?? addresses[0]).address;
}
