import { show } from '../../src/base/error.js';
import type { Ranked, RankedErrorCode, RefereeMessage } from '../../src/wire/ranked.js';
import { digest, randomToken } from '../net/secrets.js';
import { readRoom, roomKeyOf } from '../rooms/rooms.js';
import type { HostedMatches } from './hosted-matches.js';
import type { RankedParts } from './parts.js';
import type { Registration } from './registry.js';
import { verdictOf, voidReport } from './report.js';

export interface PlayerOfMatch {
  readonly match: Registration;
  readonly player: number;
}

/** The same whether the room or the token is wrong, so that a login tells nothing about room codes. */
const SEAT_LOST: RefereeMessage = refusal('seat-lost', 'The token fits no seat');

/** Finds the match that a login is for, and makes it at the first login. Or else gives the socket's last message. */
export async function logIn(
  login: Ranked<'login'>,
  { store, registry, judges }: RankedParts,
  matches: HostedMatches,
): Promise<PlayerOfMatch | RefereeMessage> {
  const room = roomKeyOf(login);
  const proof = digest(login.token);
  let match = await registry.read(room);
  if (login.id !== undefined && login.id !== match?.pairing.id) {
    if (registry.isRecovering) return refusal('server-unavailable', 'The server is recovering. Try again shortly');
    return { type: 'verdict', verdict: verdictOf(voidReport({ id: login.id, users: [] }, 'server-lost')) };
  }
  if (!match) {
    const { seats = [], matched = [] } = (await readRoom(store, room)) ?? {};
    const isMatched = matched.some(([known]): boolean => known === proof);
    const judge = judges.get(nameOf(login));
    if (!isMatched && !seats.some(({ member }): boolean => member.proof === proof)) return SEAT_LOST;
    if (!judge) {
      const [own, ...known] = [nameOf(login), ...judges.keys()].map((name) => show(name.trim()));
      return refusal('mismatch', `The server's ranked game is ${known.join(' or ')}, and this room's is ${own}`);
    }
    if (!isMatched || matched.length !== 2)
      return refusal('not-ranked', 'A ranked match needs a room that quickMatch made, for two players');
    const [[firstProof, first], [secondProof, second]] = matched;
    if (first === null || second === null || first === second)
      return refusal('not-ranked', "A ranked match needs two different users, whom the server's authenticate names");
    const id = randomToken();
    match = await matches.create({ id, room, users: [first, second], proofs: [firstProof, secondProof] }, judge);
  }
  const player = match?.pairing.proofs.indexOf(proof) ?? -1;
  if (!match || player < 0) return SEAT_LOST;
  const { verdict, announceAt = 0 } = match;
  return verdict && announceAt <= Date.now() ? { type: 'verdict', verdict } : { match, player };
}

/** A game and its version, as pages name them to the server. */
export function nameOf({ game, gameVersion }: Pick<Ranked<'login'>, 'game' | 'gameVersion'>): string {
  return `${game} ${gameVersion}`;
}

function refusal(code: RankedErrorCode, message: string): RefereeMessage {
  return { type: 'error', code, message };
}
