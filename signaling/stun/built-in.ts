import { lookup } from 'node:dns/promises';
import type { IncomingMessage, Server } from 'node:http';
import { type AddressInfo, isIP, isIPv6 } from 'node:net';
import { invalid, show } from '../../src/base/error.js';
import type { IceOptions } from '../ice/ice.js';
import { faultOfIceUrl } from '../ice/ice-urls.js';
import type { Attachment } from '../net/attachment.js';
import { type Metrics, reasonOf, type SignalingLogger } from '../net/telemetry.js';
import { StunServer } from './udp-server.js';

interface Parts {
  logger: SignalingLogger;
  metrics: Metrics;
  proxies: number;
}

const REBIND_MS: number = 1000;
const MAX_HOST_LENGTH: number = 260;
const PORT_SUFFIX: RegExp = /:\d+$/;
const BIND_FAULTS: Record<string, string> = {
  EADDRINUSE: 'another program is using it',
  EACCES: 'permission denied',
};

/** The built-in STUN, if the options ask for it. It follows the HTTP server as that listens and closes. */
export function builtInStunFor(http: Server, options: IceOptions, parts: Parts): BuiltInStun | undefined {
  const { stun, publicAddress } = options;
  if (publicAddress === undefined) return stun === true ? new BuiltInStun(http, undefined, parts) : undefined;
  if (stun === false || (Array.isArray(stun) && stun.length > 0)) {
    const message = 'A public address is for the built-in STUN, which is off when STUN is turned off or has URLs';
    throw invalid(message);
  }
  const address = isIPv6(publicAddress) ? `[${publicAddress}]` : publicAddress;
  const fault = faultOfIceUrl('stun', typeof address === 'string' && `stun:${address}`);
  if (!fault) return new BuiltInStun(http, address, parts);
  throw invalid(`The public address ${show(publicAddress)} ${fault.replace('stun:', '')}`);
}

/** Runs a STUN server on the number of an HTTP server's port, and tells each client where it is. */
export class BuiltInStun implements Attachment {
  readonly #http: Server;
  readonly #publicAddress: string | undefined;
  readonly #parts: Parts;
  #server: StunServer | undefined;
  /** Binding and closing happen in turn. */
  #work: Promise<void> = Promise.resolve();
  #reboundAt: number = -Infinity;

  constructor(http: Server, publicAddress: string | undefined, parts: Parts) {
    this.#http = http;
    this.#publicAddress = publicAddress;
    this.#parts = parts;
  }

  /** Resolves to whether it answers, which it cannot before the HTTP server listens. It never rejects. */
  async start(): Promise<boolean> {
    this.#http.on('listening', this.#listen).on('close', this.#stop);
    if (this.#http.listening) this.#listen();
    await this.#work;
    return this.#server !== undefined;
  }

  /** Whether another program has the port number of the listening HTTP server for UDP. Ask before `start`. */
  async isPortTaken(): Promise<boolean> {
    const trial = this.#serverBeside(this.#http.address() as AddressInfo);
    try {
      await trial.bind();
      return false;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    } finally {
      trial.close();
    }
  }

  async stunUrlFor(request: IncomingMessage): Promise<string | undefined> {
    const isNew = this.#server?.expect(unmapped(request.socket.localAddress ?? '127.0.0.1'));
    // The machine may have gained the very address that this client is about to ask.
    if (isNew || performance.now() - this.#reboundAt >= REBIND_MS) {
      this.#reboundAt = performance.now();
      this.#inTurn((): Promise<void> | undefined => this.#server?.bind());
    }
    await this.#work;
    const address = this.#publicAddress ?? hostOf(request, this.#parts.proxies);
    if (!this.#server || address.length > MAX_HOST_LENGTH) return undefined;
    const url = PORT_SUFFIX.test(address) ? `stun:${address}` : `stun:${address}:${this.#server.port}`;
    return faultOfIceUrl('stun', url) ? undefined : url;
  }

  close(): Promise<void> {
    this.#http.off('listening', this.#listen).off('close', this.#stop);
    this.#stop();
    return this.#work;
  }

  readonly #listen = (): void => {
    const bound = this.#http.address();
    this.#inTurn((): Promise<void> => {
      if (typeof bound !== 'object' || !bound) throw new Error('The HTTP server has no port number');
      const fault = !PORT_SUFFIX.test(this.#publicAddress ?? '') && faultOfIceUrl('stun', `stun:host:${bound.port}`);
      if (fault) throw new Error(`Its URL ${fault}`);
      this.#server = this.#serverBeside(bound);
      this.#expectPublicAddress(this.#server);
      return this.#server.bind();
    });
  };

  #expectPublicAddress(server: StunServer): void {
    const host = this.#publicAddress?.replace(PORT_SUFFIX, '').replace(/^\[|\]$/g, '');
    if (host === undefined) return;
    if (isIP(host)) server.expect(host);
    else {
      // Not awaited, so that slow DNS holds nobody up. A name that is unknown here may still be known to players.
      lookup(host, { all: true }).then(
        (found): void => {
          for (const { address } of found) server.expect(address);
          this.#inTurn((): Promise<void> | undefined => this.#server?.bind());
        },
        (): void => undefined,
      );
    }
  }

  readonly #stop = (): void => this.#inTurn((): void => this.#drop());

  #serverBeside({ address, port }: AddressInfo): StunServer {
    const isEverywhere = this.#publicAddress !== undefined || address === '0.0.0.0' || address === '::';
    const host = isEverywhere ? undefined : unmapped(address);
    return new StunServer(host, port, this.#parts.metrics.stunPackets);
  }

  #drop(): void {
    this.#server?.close();
    this.#server = undefined;
  }

  #inTurn(task: () => unknown): void {
    this.#work = this.#work
      .then(async (): Promise<void> => void (await task()))
      .catch((error: NodeJS.ErrnoException): void => {
        const fault = BIND_FAULTS[error.code ?? ''];
        const why = fault ? `UDP port ${this.#server?.port} cannot be bound: ${fault}` : reasonOf(error);
        this.#parts.logger.warn({ reason: reasonOf(error) }, `The built-in STUN is off. ${why}`);
        this.#drop();
      });
  }
}

function unmapped(address: string): string {
  return address.replace(/^::ffff:(?=\d+\.)/, '');
}

/** A client can write anything here, but it misleads only itself. */
function hostOf({ headers }: IncomingMessage, proxies: number): string {
  const forwarded = proxies > 0 && String(headers['x-forwarded-host'] ?? '').split(',')[0];
  return (forwarded || headers.host || '').trim().replace(/:\d*$/, '');
}
