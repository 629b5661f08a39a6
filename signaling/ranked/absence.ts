import { Command } from '../../src/input/codec.js';
import type { KeyRecord } from '../../src/record/records.js';
import type { MatchTerms } from '../../src/wire/ranked.js';
import { cutsIn, type OpenTicks } from './agreed-record.js';
import type { Segment } from './player-stream.js';

/** The ticks from the last that was agreed up to the key at which a player came back. */
export interface Absence {
  readonly from: number;
  readonly to: number;
  /** The player's own records on either side. */
  readonly before: Segment;
  readonly after: Segment;
  /** The other player's records of it. */
  readonly gap: readonly (OpenTicks | KeyRecord)[];
}

/**
 * Bounds what is taken on the opponent's word about one player's absences. A changed opponent can drop the player as
 * often as it likes, so it must gain next to nothing by that. It cannot make the player reload.
 */
export class Absences {
  readonly #player: number;
  /** What a page may hold unsent or unconfirmed when it goes: about a second. */
  readonly #mostTicks: number;
  #undoneTicks: number = 0;

  constructor(player: number, { tickRate, rollbackWindow }: MatchTerms) {
    this.#player = player;
    this.#mostTicks = tickRate + rollbackWindow;
  }

  /** Ask once for each absence. */
  allows(absence: Absence): boolean {
    const { from, to, before, after } = absence;
    // Play that the player recorded and the opponent denies. This bound is for the whole match.
    this.#undoneTicks += playedUpTo(before, from) - from;
    if (to < from || this.#undoneTicks > this.#mostTicks) return false;
    // Play that only the opponent recorded. A reload explains a little, past the end of the player's own record.
    const played = this.#ticksPlayed(absence);
    if (!played?.length) return played !== undefined;
    return after.reloaded && played[0] >= before.end && played.length <= this.#mostTicks;
  }

  /** The ticks of the gap on which the player is in the game. Undefined if it is said to give the match up there. */
  #ticksPlayed({ from, to, gap }: Absence): number[] | undefined {
    const player = this.#player;
    const played: number[] = [];
    let away = false;
    for (const part of gap) {
      if ('type' in part) {
        away = ((part.flow.away >> player) & 1) === 1;
        continue;
      }
      const { record, rows } = part;
      for (let tick = Math.max(from, record.tick); tick < Math.min(to, record.end); tick++) {
        const cuts = cutsIn(record, tick, tick + 1);
        const { command } = rows[player][tick - record.tick];
        if (cuts.some(([whose, , kind]) => whose !== player || kind !== 'away')) return undefined;
        if (command === Command.forfeit || command === Command.end) return undefined;
        away ||= cuts.length > 0;
        if (!away) played.push(tick);
      }
    }
    return played;
  }
}

/** Where play stops in a segment. Once either player of a duel has been dropped, ticks pass but no frames. */
function playedUpTo({ records, end }: Segment, from: number): number {
  const [cut] = records.flatMap((record) => (record.type === 'ticks' ? cutsIn(record, from, end) : []));
  return cut ? cut[1] : end;
}
