import type { HitconfirmError } from '../base/error.js';
import type { Room } from '../lobby/room.js';
import type { Cause } from './status.js';

/** For a server to show that this player's network works. */
const PROBE_MS: number = 2000;
/** A server that was lost this long before play stopped says nothing of why it did. */
const UNRELATED_MS: number = 2000;

/**
 * Works out whose trouble it is. A server that has stopped refuses at once, while a network that fails says nothing.
 */
export class Diagnosis {
  /** While the server cannot be reached. */
  #outage: { readonly at: number; readonly found: Promise<Cause>; cause?: Cause } | undefined;
  /** Some browsers always call themselves offline, as behind a VPN, so only a change counts. */
  readonly #wasOnline: boolean = navigator.onLine;

  /** Why the server cannot be reached, once that is known. */
  get outageCause(): Cause | undefined {
    return this.#outage?.cause;
  }

  noteServer(isReached: boolean): void {
    if (isReached) this.#outage = undefined;
    if (isReached || this.#outage) return;
    const outage = { at: performance.now(), found: serverOrNetwork(this.#wasOnline) };
    this.#outage = outage;
    void outage.found.then((cause): unknown => Object.assign(outage, { cause }));
  }

  /** Why play has just stopped, if that can be known. */
  async ofPlay(room: Room, needsServer: boolean): Promise<Cause | undefined> {
    this.noteServer(room.online);
    const outage = this.#outage;
    if (outage && (needsServer || (await outage.found) === 'network')) return outage.found;
    if (outage) return performance.now() - outage.at < UNRELATED_MS ? 'network' : undefined;
    try {
      await room.updateSelf({}, { timeout: PROBE_MS });
      return 'opponent';
    } catch (error) {
      const { code } = error as HitconfirmError;
      if (code !== 'timeout') return code === 'server-unavailable' && needsServer ? 'server' : undefined;
      // The relay's socket may have closed a moment before the room's.
      return (needsServer && this.#outage?.found) || 'network';
    }
  }
}

/** Asks the page's own host, which need not be the server. */
async function serverOrNetwork(wasOnline: boolean): Promise<Cause> {
  const silence = new AbortController();
  const { signal } = silence;
  setTimeout((): void => silence.abort(), PROBE_MS);
  await fetch(location.href, { method: 'HEAD', mode: 'no-cors', cache: 'no-store', signal }).catch((): void => {});
  return signal.aborted || (wasOnline && !navigator.onLine) ? 'network' : 'server';
}
