/** The outcome of one check. A `note` is something that is missing or could not be checked, but is not broken. */
export interface Finding {
  readonly status: 'ok' | 'note' | 'FAIL';
  readonly subject: string;
  /** May hold a server's own text, as may the other two. */
  readonly text: string;
  /** What to do about it. */
  readonly remedy?: string;
}

/** Ends a check with what a person needs to know. */
export class Fault extends Error {
  readonly remedy: string | undefined;

  constructor(text: string, remedy?: string) {
    super(text);
    this.remedy = remedy;
  }
}

export interface Destination {
  readonly host: string;
  readonly port: number;
  readonly transport: 'udp' | 'tcp' | 'tls';
}

const MAX_QUOTED: number = 200;

export function quoted(serverText: string): string {
  return `"${serverText.length > MAX_QUOTED ? `${serverText.slice(0, MAX_QUOTED)}…` : serverText}"`;
}

/** The finding for a `Fault`, or for an error of the network on the way to `destination`. */
export function failure(subject: string, error: unknown, destination: Destination): Finding {
  const { message, remedy } = error instanceof Fault ? error : networkFault(error as Error, destination);
  return { status: 'FAIL', subject, text: message, remedy };
}

function networkFault(error: NodeJS.ErrnoException, { host, port, transport }: Destination): Fault {
  const place = `${transport === 'udp' ? 'UDP' : 'TCP'} port ${port} of ${host}`;
  const { name, message, code = '' } = error;
  if (['TimeoutError', 'AbortError'].includes(name) || code === 'ETIMEDOUT') {
    const doubt =
      transport === 'udp' ? ' If it is open, the network that you are on blocks UDP: try from another.' : '';
    return new Fault(`No answer came from ${place}.`, `Open that port in the server's firewall.${doubt}`);
  }
  if (code === 'ECONNREFUSED') {
    const remedy = 'Check that the server runs, on that port and on a public address, and that the port is forwarded.';
    return new Fault(`Nothing listens on ${place}.`, remedy);
  }
  if (['ENOTFOUND', 'EAI_AGAIN'].includes(code)) {
    return new Fault(`The name ${host} cannot be resolved.`, 'Check its spelling and its DNS record.');
  }
  if (['ENETUNREACH', 'EHOSTUNREACH'].includes(code)) {
    return new Fault(`There is no route from here to ${place}.`, "Check the address and the server's firewall.");
  }
  if (code === 'EPROTO' || code.startsWith('ERR_SSL_')) {
    const remedy =
      'Give the server a certificate (hitconfirm takes --tls-cert and --tls-key), or use a URL without TLS.';
    return new Fault(`TLS is not spoken on ${place}.`, remedy);
  }
  if (/CERT|^UNABLE_TO_VERIFY/.test(code)) {
    const remedy = `Install a current certificate for ${host} from a public authority, with its whole chain.`;
    return new Fault(`Browsers will refuse the TLS certificate: ${quoted(message)}.`, remedy);
  }
  if (['ECONNRESET', 'EPIPE'].includes(code) || code.startsWith('HPE_')) {
    const remedy = `Check the port, and whether it ${transport === 'tls' ? 'speaks' : 'expects'} TLS.`;
    return new Fault(`Whatever listens on ${place} hung up or speaks another protocol.`, remedy);
  }
  return new Fault(`The connection to ${place} failed: ${quoted(message)}.`);
}
