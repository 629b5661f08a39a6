import { Refusal } from '../../src/wire/refusal.js';
import type { Request } from '../../src/wire/requests.js';
import { MinuteQuota } from '../net/addresses.js';
import { digest } from '../net/secrets.js';
import { noSuchRoom, seatLost } from './room-state.js';
import { keyOf } from './rooms.js';

/** One request for a seat in the room with a certain code. */
export interface Attempt {
  /** The address has guessed too often. Only a token for a seat that is held may still succeed. */
  readonly isBarred: boolean;
  succeeded(): void;
  /** Counts the refusal if it tells a stranger something, and gives the one to send. */
  refused(refusal: Refusal): Refusal;
}

const MAX_VACATED: number = 10_000;

/** Limits what an address can learn about codes and passwords, without counting what honest players do in numbers. */
export class Guesses {
  readonly #limit: number;
  /** The wrong guesses of each address in this minute. One that is repeated learns nothing, and counts once. */
  readonly #wrong: Map<string, Set<string>> = new Map();
  /** Counted apart, since a page that reloads cannot know that its token is stale. */
  readonly #staleTokens: MinuteQuota;
  /** Keys of the rooms that members left most recently. To ask for one that has ended is no guess. */
  readonly #vacated: Set<string> = new Set();
  #since: number = Date.now();

  constructor(perMinute: number) {
    this.#limit = perMinute;
    this.#staleTokens = new MinuteQuota(perMinute);
  }

  noteVacated(key: string): void {
    this.#vacated.delete(key);
    this.#vacated.add(key);
    if (this.#vacated.size > MAX_VACATED) this.#vacated.delete(this.#vacated.values().next().value as string);
  }

  /** Undefined for a request that names no code. */
  attempt(address: string, game: string, request: Request<'enter' | 'resume'>): Attempt | undefined {
    if (!request.code || (request.type === 'enter' && request.mode === 'random')) return undefined;
    const key = keyOf(game, request.code);
    const guess = digest(key, (request.type === 'enter' ? request.password : request.backup?.password) ?? '');
    const wrong = this.#wrongBy(address);
    const isBarred = wrong.size >= this.#limit && !wrong.has(guess);
    const refused = (refusal: Refusal): Refusal => {
      if (refusal.code === 'server-unavailable') return refusal;
      // One answer for every refusal, since any other would tell whether the room exists.
      if (isBarred) return tooMany('wrong codes or passwords');
      if (request.type === 'resume' && !request.backup) return this.#refuseToken(address, request, refusal);
      // `too-many-attempts` here is for a new room, and so tells that the code is free.
      const isWrong =
        ['room-exists', 'game-version', 'wrong-password', 'too-many-attempts'].includes(refusal.code) ||
        (refusal.code === 'room-not-found' && !this.#vacated.has(key));
      if (isWrong) this.#wrong.set(address, this.#wrongBy(address).add(guess));
      return refusal;
    };
    // A guest may have asked for the room just before its host brought it back.
    return { isBarred, refused, succeeded: (): void => void this.#wrongBy(address).delete(guess) };
  }

  #refuseToken(address: string, { code, fresh }: Request<'resume'>, refusal: Refusal): Refusal {
    // The same whether or not the room exists. A reloaded page goes on to join, and any other keeps trying.
    if (this.#staleTokens.isSpent(address)) return fresh ? seatLost(code) : noSuchRoom(code);
    this.#staleTokens.charge(address);
    return refusal;
  }

  #wrongBy(address: string): Set<string> {
    if (Math.abs(Date.now() - this.#since) >= 60_000) {
      this.#wrong.clear();
      this.#since = Date.now();
    }
    return this.#wrong.get(address) ?? new Set();
  }
}

export function tooMany(what: string): Refusal {
  return new Refusal('too-many-attempts', `Too many ${what} from this address. Wait a minute`);
}
