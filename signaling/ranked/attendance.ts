/** A player streams several times a second, and once a second from a hidden tab. */
const HERE_MS: number = 2000;

/** What the server has seen of one player for itself. Times are on the referee's clock. */
export class Attendance {
  connected: boolean = false;
  /** The server may have caused the present silence. */
  excused: boolean = false;
  /** The player has said that its match is over, and not by its own wish. It need not stay any longer. */
  finished: boolean = false;
  /** How the player went, which is final. */
  departure: 'quit' | 'silent' | undefined;
  /** Its last word or login, up to its departure. Undefined until it has come. */
  seenAt: number | undefined;
  #heardAt: number = 0;
  #absentMs: number = 0;

  connect(now: number): void {
    this.connected = true;
    if (!this.departure) this.seenAt = now;
  }

  hear(now: number): void {
    if (this.departure) return;
    this.seenAt = this.#heardAt = now;
    this.excused = false;
  }

  /** Of `quit` and `finish`, the first counts. */
  quit(): void {
    if (!this.finished) this.departure ??= 'quit';
  }

  finish(): void {
    if (!this.departure) this.finished = true;
  }

  /** Silence counts from now at the earliest. */
  expectFrom(now: number): void {
    this.#heardAt = now;
  }

  /** A player may be unheard for `atOnce`, and for `inAll` over the whole match. */
  countSilence(now: number, elapsed: number, atOnce: number, inAll: number): void {
    if (this.finished || this.departure) return;
    if (!this.isHere(now) && !this.excused) this.#absentMs += elapsed;
    if (now - this.#heardAt > atOnce || this.#absentMs > inAll) this.departure = 'silent';
  }

  isHere(now: number): boolean {
    return this.stayedPast(now - HERE_MS);
  }

  /** A login does not show this, since a page whose game has stopped still logs in. */
  stayedPast(time: number): boolean {
    return this.finished || (!this.departure && this.#heardAt >= time);
  }
}
