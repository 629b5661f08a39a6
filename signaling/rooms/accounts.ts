import type { IncomingMessage } from 'node:http';
import { Refusal } from '../../src/wire/refusal.js';
import { MAX_USER_LENGTH } from '../../src/wire/signaling.js';
import { digest, randomToken } from '../net/secrets.js';
import type { SignalingLogger } from '../net/telemetry.js';

export interface Credentials {
  /** What the client gave as `auth`. */
  token: string | undefined;
  /** The game's `name`, or '' if it has none. */
  game: string;
  /** The game's `version`. If it has a `contentHash`, as every world does, a space and a number made from that follow. */
  gameVersion: string;
  /** The WebSocket's upgrade request, with its cookies. */
  request: IncomingMessage;
}

/** Who a client is, as `authenticate` says. */
export interface Account {
  /** Any text of 1 to 256 characters that stands for one person. The others in a room see it as `member.user`. */
  user: string;
  /** Quick match takes it in place of the rating that the client gives. */
  rating?: number;
  /** Up to 1,000 users with whom this one never shares a room. */
  block?: readonly string[];
}

export type Authenticate = (credentials: Credentials) => boolean | Account | Promise<boolean | Account>;

const MAX_BLOCKED_BY_ACCOUNT: number = 1000;
const RANDOM_TOKEN_LENGTH: number = 22;

/** Undefined for `true`, which admits a client as nobody in particular. Throws for an answer that does not admit. */
export function readAccount(answer: unknown, logger: SignalingLogger): Account | undefined {
  if (answer === true) return undefined;
  if (answer) {
    const { user, rating, block } = answer as Account;
    const reason = faultIn(user, rating, block ?? []);
    if (!reason) return { user, rating: rating ?? undefined, block };
    logger.error({ reason }, 'authenticate must return true, false or { user, rating }. The client was refused');
  }
  throw new Refusal('unauthorized', 'The signaling server did not accept the "auth" token');
}

/** It names no value, since a wrong answer may well be a token. */
function faultIn(user: unknown, rating: unknown, block: unknown): string | undefined {
  if (typeof user !== 'string') return `user must be a string, but its type is ${typeof user}`;
  if (user === '' || user.length > MAX_USER_LENGTH) return `user must have 1 to ${MAX_USER_LENGTH} characters`;
  // UTF-8 cannot carry one, so two users could arrive as the same.
  if (/\p{Cs}/u.test(user)) return 'user has half of a surrogate pair';
  const isList = Array.isArray(block) && block.every((other): boolean => typeof other === 'string');
  if (!isList || block.length > MAX_BLOCKED_BY_ACCOUNT) return `block must list up to ${MAX_BLOCKED_BY_ACCOUNT} users`;
  return Number.isFinite(rating ?? 0) ? undefined : 'rating must be a finite number';
}

/** A seat's token vouches for its user by itself, so the two stay together even when the server has lost the room. */
export function seatTokenFor(user: string | undefined, random: string = randomToken()): string {
  return user === undefined ? random : random + digest(random, user);
}

export function isSeatTokenOf(user: string | undefined, token: string): boolean {
  return token === seatTokenFor(user, token.slice(0, RANDOM_TOKEN_LENGTH));
}
