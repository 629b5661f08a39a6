import { Refusal } from '../../src/wire/refusal.js';
import type { Request } from '../../src/wire/requests.js';
import { digest } from '../net/secrets.js';
import { aliasOf, identityOf } from './bans.js';
import type { Client } from './client.js';
import type { Ticket } from './matchmaker.js';
import { mergeProperties } from './properties.js';

export function ticketFor(client: Client, request: Request<'queue'>): Ticket {
  const { name, game, account } = client;
  const size = request.size ?? 2;
  const players = request.localPlayers ?? 1;
  if (players >= size) throw new Refusal('malformed', '"localPlayers" must be less than "size"');
  const poolIn = (region: string): string => digest(game, request.mode ?? '', region, String(size));
  const [pool, ...widerPools] = [...new Set([request.region ?? '', ...(request.widenTo ?? [])])].map(poolIn);
  const blocked = [...(request.block ?? []), ...(account?.block ?? [])];
  return {
    connection: name,
    identity: identityOf(client),
    user: account?.user,
    game,
    pool,
    widerPools,
    size,
    players,
    rating: account?.rating ?? request.rating ?? 0,
    since: Date.now(),
    seeker: request.seeker,
    alias: account && aliasOf(account.user),
    avoid: [...(request.avoid ?? []), ...blocked.map(aliasOf)],
    search: request.search ?? undefined,
    attempt: request.attempt ?? 0,
    properties: mergeProperties({}, request.properties),
  };
}
