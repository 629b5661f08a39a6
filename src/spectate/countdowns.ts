import { type PeerStats, peerTally } from '../context/stats.js';
import type { BaseMatch } from '../match/base-match.js';
import type { Interruption } from '../record/feed.js';
import type { PeerId } from '../transport/transport.js';

/** Tells a spectator why its match stands still, with the players' own events and countdown. */
export class Countdowns<Input, State> {
  readonly #match: BaseMatch<Input, State>;
  /** When each silent player will be dropped. */
  readonly #deadlines: Map<PeerId, number> = new Map();

  constructor(match: BaseMatch<Input, State>) {
    this.#match = match;
  }

  /** Of the players who are silent or away. A spectator has no link of its own to measure. */
  get stats(): PeerStats[] {
    const { played, clock } = this.#match;
    const { total, recent } = peerTally();
    const link = { rtt: 0, jitter: 0, loss: 0, ticksAhead: 0, relayed: undefined, route: undefined, forwarded: false };
    return (played?.info.peers ?? []).flatMap((id, peer): PeerStats | [] => {
      const deadline = this.#deadlines.get(id);
      const timeLeft = deadline === undefined ? this.#match.timeToReturn(peer) : Math.max(0, deadline - clock.awake);
      if (timeLeft === undefined) return [];
      const status = deadline === undefined ? 'away' : 'interrupted';
      return { id, status, timeLeft, checksum: 'unchecked', checkedTick: undefined, ...link, total, recent };
    });
  }

  add({ silent: peer, timeLeft }: Interruption): void {
    const { events, clock, players } = this.#match;
    if (!players.some((player) => player.peer === peer && !player.gone && !player.away)) return;
    if (!this.#deadlines.has(peer)) events.emit('interrupted', { peer, timeLeft });
    this.#deadlines.set(peer, clock.awake + timeLeft);
  }

  /** Once a tick has been played, each of them is either back or has been dropped. */
  settle(): void {
    if (!this.#deadlines.size) return;
    for (const peer of this.#deadlines.keys()) {
      const isBack = this.#match.players.some((player) => player.peer === peer && !player.gone && !player.away);
      if (isBack && !this.#match.result) this.#match.events.emit('resumed', { peer });
    }
    this.#deadlines.clear();
  }
}
