import type { Result } from '../protocol/control.js';
import type { MatchResult } from '../rollback/game.js';
import type { Ending } from '../rollback/simulation.js';
import type { Party } from './party.js';

/**
 * Compares how a bout ended with the other peers. A peer can confirm a KO on input that it never got out to them, so
 * only their own word shows that they saw it.
 */
export class Verdict {
  result: MatchResult | undefined;
  /** After a halt, in place of a result: who was there, whom each peer lets back in, and whose state to go on from. */
  regrouping:
    | { readonly present: number; readonly admits: readonly number[]; readonly source: number | undefined }
    | undefined;
  /** Our own wishes for that. */
  admits: number = 0;
  source: number | undefined;
  /** A mask of the peers whose word is still missing, once we have ended. */
  awaited: number = 0;
  private readonly party: Party;
  private readonly bout: number;
  private readonly peerOf: readonly number[];
  private readonly onDesync: (peer: number, tick: number) => void;
  private readonly words: Map<number, Result> = new Map();

  constructor(party: Party, bout: number, peerOf: readonly number[], onDesync: (peer: number, tick: number) => void) {
    this.party = party;
    this.bout = bout;
    this.peerOf = peerOf;
    this.onDesync = onDesync;
  }

  update(confirmed: number, ending: Ending | undefined): void {
    const { party, bout, words } = this;
    if (this.result || this.regrouping) return;
    for (const peer of party.peers) {
      const word = peer.result;
      if (word?.bout !== bout) continue;
      words.set(peer.index, word);
      const differs = ending ? word.digest !== ending.digest : confirmed > word.tick;
      if (differs && party.isMember(peer)) {
        this.onDesync(peer.index, Math.min(word.tick, ending?.tick ?? word.tick));
      }
    }
    if (!ending) return;
    const { tick, digest, outcome } = ending;
    if (!words.has(party.self)) {
      const word: Result = { type: 'result', bout, tick, digest, admits: this.admits, source: this.source };
      words.set(party.self, word);
      party.broadcast.publish(word);
    }
    const others = party.peers.filter((peer) => this.peerOf.includes(peer.index));
    const silent = others.filter((peer) => !words.has(peer.index));
    this.awaited = silent.reduce((mask, peer) => mask | peer.bit, 0) & ~party.agreement.dropped;
    if (this.awaited) return;
    if (!outcome) {
      const all = party.ids.map((_, index) => words.get(index));
      const source = (party.config.allowResync ? all : [])
        .map((word) => word?.source)
        .find((peer) => words.has(peer as number)) as number | undefined;
      const present = [...words.keys()].reduce((mask, peer) => mask | (1 << peer), 0);
      this.regrouping = { present, admits: all.map((word) => word?.admits ?? 0), source };
      return;
    }
    const agreeing = [...words.values()].filter((word) => word.digest === digest).length;
    const voters = 1 + others.length - silent.filter((peer) => peer.saidGoodbye).length;
    this.result = Object.freeze({ ...outcome, majority: 2 * agreeing > voters });
    party.events.emit('ended', this.result);
  }
}
