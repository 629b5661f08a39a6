import { show } from '../../src/base/error.js';
import type { Ranked, RankedErrorCode, RefereeMessage } from '../../src/wire/ranked.js';
import { digest, randomToken } from '../net/secrets.js';
import type { Store } from '../net/store.js';
import { readRoom, roomKeyOf } from '../rooms/rooms.js';
import type { Judge } from './hosted-match.js';
import type { HostedMatches } from './hosted-matches.js';
import type { Leases } from './leases.js';
import type { Pairing, Registration, Registry } from './registry.js';

export interface LoginParts {
  store: Store;
  registry: Registry;
  leases: Leases;
  matches: HostedMatches;
  /** By `nameOf` their games. */
  judges: ReadonlyMap<string, Judge>;
}

export interface PlayerOfMatch {
  readonly match: Registration;
  readonly player: number;
}

/** A player of a running match, or else the last message for the socket. */
export type Admission = PlayerOfMatch | RefereeMessage;

/** The same whether the room or the token is wrong, so that a login tells nothing about room codes. */
const SEAT_LOST: RefereeMessage = refusal('seat-lost', 'The token fits no seat');

/** Finds the match that a login is for, and makes it at the first login. */
export async function logIn(login: Ranked<'login'>, parts: LoginParts): Promise<Admission> {
  const room = roomKeyOf(login);
  const proof = digest(login.token);
  let match = await parts.registry.read(room);
  if (login.id !== undefined && login.id !== match?.pairing.id) {
    if (parts.leases.isRecovering) return refusal('server-unavailable', 'The server is recovering. Try again shortly');
    return {
      type: 'verdict',
      verdict: { id: login.id, users: [], outcome: 'void', winners: [], reason: 'server-lost' },
    };
  }
  if (!match) {
    const pairing = await pairingOf(room, proof, login, parts);
    if ('type' in pairing) return pairing;
    match = await parts.matches.create(pairing, parts.judges.get(nameOf(login)) as Judge);
  }
  const player = match.pairing.proofs.indexOf(proof);
  if (player < 0) return SEAT_LOST;
  return match.announced && match.verdict ? { type: 'verdict', verdict: match.verdict } : { match, player };
}

async function pairingOf(
  room: string,
  proof: string,
  login: Ranked<'login'>,
  { store, judges }: LoginParts,
): Promise<Pairing | RefereeMessage> {
  const { seats = [], matched = [] } = (await readRoom(store, room)) ?? {};
  const isMatched = matched.some(([known]): boolean => known === proof);
  if (!isMatched && !seats.some(({ member }): boolean => member.proof === proof)) return SEAT_LOST;
  if (!judges.has(nameOf(login))) {
    const known = [...judges.keys()].map((name) => show(name.trim())).join(' or ');
    return refusal(
      'mismatch',
      `The server's ranked game is ${known}, and this room's is ${show(nameOf(login).trim())}`,
    );
  }
  if (!isMatched || matched.length !== 2) {
    return refusal('not-ranked', 'A ranked match needs a room that quickMatch made, for two players');
  }
  const [[firstProof, first], [secondProof, second]] = matched;
  if (first === null || second === null || first === second) {
    return refusal('not-ranked', "A ranked match needs two different users, whom the server's authenticate names");
  }
  return { id: randomToken(), room, users: [first, second], proofs: [firstProof, secondProof] };
}

/** A game and its version, as pages name them to the server. */
export function nameOf({ game, gameVersion }: Pick<Ranked<'login'>, 'game' | 'gameVersion'>): string {
  return `${game} ${gameVersion}`;
}

function refusal(code: RankedErrorCode, message: string): RefereeMessage {
  return { type: 'error', code, message };
}
