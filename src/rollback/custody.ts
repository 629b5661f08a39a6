import type { HitconfirmError } from '../base/error.js';
import type { RulesScope } from './ambient.js';

/** The key of a member by which a keeper of ours takes part in a match. It is shared among copies of the library. */
export const CUSTODY: unique symbol = /* @__PURE__ */ Symbol.for('hitconfirm.custody.1');

export interface CustodyTerms {
  readonly edition: number;
  /** Milliseconds of game time in the state. */
  now(): number;
}

/** Timers that are part of a state. */
export interface StateTimers extends Pick<RulesScope, 'clearTimer'> {
  setTimer(now: number, ...timer: Parameters<RulesScope['setTimer']>): number;
  runDue(now: number): void;
}

/** All that a keeper of ours does for one match, beyond what a game's own can. It is made just before `init`. */
export interface Custody<State> {
  readonly timers?: StateTimers;
  /** One object for all the matches that may share memory with this one, and so take turns. */
  readonly turn?: { holder?: unknown };
  /** Sees the state before its first step. Returns whether other matches may use parts of it. */
  adopt(state: State): boolean;
  /** The match is about to use what it shares with others, or has done so for the last time. */
  takeTurn?(): void;
  leave?(): void;
  /** Whether a snapshot is so cheap that one can be taken and compared between any two ticks. */
  isSmall?(snapshot: unknown): boolean;
  /** Undefined if two snapshots are the same. Otherwise a text that is equal whenever the same fields differ. */
  compare?(before: unknown, after: unknown): string | undefined;
  /** Throws at any change that saving does not look for every time. */
  audit?(snapshot: unknown): void;
  /** Throws if something would be missing after `serialize`. Returns false if what would be is for the game to make anew. */
  travelsWhole?(snapshot: unknown): boolean;
}

export interface HasCustody<State> {
  [CUSTODY]?(terms: CustodyTerms): Custody<State>;
}

/** Hears of a mistake in a game that need not stop a match. */
export type Complain = (mistake: HitconfirmError) => void;

export function warn({ message }: HitconfirmError): void {
  console.warn(`hitconfirm: ${message}`);
}
