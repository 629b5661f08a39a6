import type { RankedClientMessage, RankedLogin } from '../../src/wire/ranked.js';
import type { Bus } from '../net/bus.js';
import type { Admission, PlayerOfMatch } from './login.js';
import { channelOf, type SocketEvent } from './match-messages.js';
import type { Registry } from './registry.js';
import type { RankedSocket, SocketListener } from './sockets.js';

const MAX_WAITING: number = 64;

/** Logs a socket in, and then passes what it says to the process that owns its match. */
export class PlayerConnection implements SocketListener {
  readonly #socket: RankedSocket;
  readonly #bus: Bus;
  readonly #admit: (login: RankedLogin) => Promise<Admission>;
  #seat?: PlayerOfMatch;
  /** What has happened while the login is looked up. A `quit` counts even if the socket has closed by then. */
  readonly #waiting: SocketEvent[] = [];
  #hasSpoken: boolean = false;

  constructor(socket: RankedSocket, bus: Bus, admit: (login: RankedLogin) => Promise<Admission>) {
    this.#socket = socket;
    this.#bus = bus;
    this.#admit = admit;
  }

  get matchId(): string | undefined {
    return this.#seat?.match.pairing.id;
  }

  /** Whether another process owns its match. */
  get isRemote(): boolean {
    return this.#seat !== undefined && this.#seat.match.owner !== this.#bus.process;
  }

  message(message: RankedClientMessage): void {
    if (message.type === 'login') void this.#logIn(message);
    else if (this.#waiting.length < MAX_WAITING) this.#pass(message);
    else this.#socket.refuse('rate-limited', 'Too many messages before the login was answered');
  }

  closed(): void {
    this.#pass({ type: 'closed' });
  }

  /** Lets another process tell a silent player from a dead process. */
  vouch(): void {
    if (this.isRemote && !this.#hasSpoken) this.#pass({ type: 'quiet' });
    this.#hasSpoken = false;
  }

  /** The owner hears no more of this socket, not even that it has closed, and so does not blame the player. */
  dismiss(): void {
    this.#seat = undefined;
    this.#socket.refuse('server-unavailable', 'The server cannot reach the match. Try again shortly');
  }

  /** The verdict does not come by itself from a process that has taken the match over. */
  async fetchVerdict(registry: Registry): Promise<void> {
    const stored = this.#seat && (await registry.read(this.#seat.match.pairing.room));
    if (stored?.announced && stored.verdict) this.#socket.send({ type: 'verdict', verdict: stored.verdict });
  }

  async #logIn(login: RankedLogin): Promise<void> {
    const admission = await this.#admit(login).catch((): void => this.dismiss());
    if (!admission) return;
    if ('type' in admission) return this.#socket.send(admission);
    this.#seat = admission;
    this.#socket.admit();
    this.#pass({ type: 'opened', openedAt: this.#socket.openedAt });
    for (const event of this.#waiting.splice(0)) this.#pass(event);
  }

  #pass(event: SocketEvent): void {
    if (!this.#seat) {
      this.#waiting.push(event);
      return;
    }
    const { match, player } = this.#seat;
    const socket = { process: this.#bus.process, name: this.#socket.name };
    this.#hasSpoken = true;
    const isSent = this.#bus.send(channelOf(match.owner), { id: match.pairing.id, player, socket, event });
    if (!isSent && event.type !== 'packet') this.dismiss();
  }
}
