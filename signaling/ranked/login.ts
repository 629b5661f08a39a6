import { show } from '../../src/base/error.js';
import type { RankedErrorCode, RankedLogin, RankedServerMessage } from '../../src/wire/ranked.js';
import { digest, randomToken } from '../net/secrets.js';
import type { Store } from '../net/store.js';
import { readRoom, roomKeyOf } from '../rooms/rooms.js';
import type { HostedMatches } from './hosted-matches.js';
import type { Leases } from './leases.js';
import type { Pairing, Registration, Registry } from './registry.js';

export interface LoginParts {
  store: Store;
  registry: Registry;
  leases: Leases;
  matches: HostedMatches;
  /** The ranked game, as clients name it to the signaling server. */
  gameKey: Pick<RankedLogin, 'game' | 'gameVersion'>;
}

export interface PlayerOfMatch {
  readonly match: Registration;
  readonly player: number;
}

/** A player of a running match, or else the last message for the socket. */
export type Admission = PlayerOfMatch | RankedServerMessage;

/** The same whether the room or the token is wrong, so that a login tells nothing about room codes. */
const SEAT_LOST: RankedServerMessage = refusal('seat-lost', 'The token fits no seat');

/** Finds the match that a login is for, and makes it at the first login. */
export async function logIn(login: RankedLogin, parts: LoginParts): Promise<Admission> {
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
    match = await parts.matches.create(pairing);
  }
  const player = match.pairing.proofs.indexOf(proof);
  if (player < 0) return SEAT_LOST;
  return match.announced && match.verdict ? { type: 'verdict', verdict: match.verdict } : { match, player };
}

async function pairingOf(
  room: string,
  proof: string,
  login: RankedLogin,
  { store, gameKey }: LoginParts,
): Promise<Pairing | RankedServerMessage> {
  const { seats = [], matched = [] } = (await readRoom(store, room)) ?? {};
  const isMatched = matched.some(([known]): boolean => known === proof);
  if (!isMatched && !seats.some(({ member }): boolean => member.proof === proof)) return SEAT_LOST;
  if (login.game !== gameKey.game || login.gameVersion !== gameKey.gameVersion) {
    const name = ({ game, gameVersion }: LoginParts['gameKey']): string => show(`${game} ${gameVersion}`.trim());
    return refusal('mismatch', `The server's ranked game is ${name(gameKey)}, and this room's is ${name(login)}`);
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

function refusal(code: RankedErrorCode, message: string): RankedServerMessage {
  return { type: 'error', code, message };
}
