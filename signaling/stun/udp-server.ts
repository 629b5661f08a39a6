import { createSocket, type RemoteInfo, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { Counter } from 'prom-client';
import { Responder } from './responder.js';

const MAX_UNSENT: number = 256;
const MAX_ROUTED: number = 32;

/**
 * Answers STUN on one port. It has a socket for each of the machine's addresses, since one bound to them all would
 * answer from whichever the route prefers, and a NAT drops an answer from an address that it did not ask.
 */
export class StunServer {
  readonly port: number;
  readonly #host: string | undefined;
  readonly #packets: Counter;
  readonly #responder: Responder = new Responder();
  readonly #routed: Set<string> = new Set();
  readonly #sockets: Map<string, Socket> = new Map();

  /** Without a host, it listens on every interface. */
  constructor(host: string | undefined, port: number, packets: Counter) {
    this.port = port;
    this.#host = host;
    this.#packets = packets;
  }

  /** Notes an address that may be delivered here though no interface has it, as a load balancer's is. True if new. */
  expect(address: string): boolean {
    if (this.#host || this.#sockets.has(address) || this.#routed.has(address)) return false;
    return this.#routed.size < MAX_ROUTED && Boolean(this.#routed.add(address));
  }

  /** Binds to the addresses that the machine has now, and lets go of those that it has lost. One call at a time. */
  async bind(): Promise<void> {
    const own = this.#host ? [this.#host] : localAddresses();
    const wanted = [...own, ...this.#routed];
    for (const address of this.#sockets.keys()) if (!wanted.includes(address)) this.#release(address);
    for (const address of wanted) {
      if (this.#sockets.has(address)) continue;
      try {
        await this.#open(address);
      } catch (error) {
        this.#release(address);
        if (!own.includes(address)) continue;
        // An IPv6 address is listed for a second or two before it can be used.
        if (this.#host || (error as NodeJS.ErrnoException).code !== 'EADDRNOTAVAIL') throw error;
      }
    }
  }

  close(): void {
    for (const address of this.#sockets.keys()) this.#release(address);
  }

  async #open(address: string): Promise<void> {
    const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4').unref();
    this.#sockets.set(address, socket);
    socket.on('message', (bytes: Buffer, from: RemoteInfo): void => this.#receive(socket, bytes, from));
    // An error of a bound UDP socket concerns one packet.
    socket.on('error', (): void => undefined);
    const listening = once(socket, 'listening');
    socket.bind(this.port, address);
    await listening;
  }

  #release(address: string): void {
    this.#sockets.get(address)?.close();
    this.#sockets.delete(address);
  }

  #receive(socket: Socket, bytes: Buffer, from: RemoteInfo): void {
    const isBackedUp = socket.getSendQueueCount() >= MAX_UNSENT;
    const answer = isBackedUp ? 'limited' : this.#responder.answer(bytes, from, performance.now());
    this.#packets.inc({ outcome: typeof answer === 'string' ? answer : 'answered' });
    if (typeof answer !== 'string') socket.send(answer, from.port, from.address);
  }
}

/** Link-local IPv6 addresses are left out: no URL that a browser takes can name one. */
function localAddresses(): string[] {
  return Object.values(networkInterfaces()).flatMap((infos = []): string[] =>
    infos.filter(({ scopeid }): boolean => !scopeid).map(({ address }): string => address),
  );
}
