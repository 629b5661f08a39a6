import type { Findings } from './job.js';
import type { Seat } from './seat.js';

/** After so many, a player's word no longer makes the server simulate. */
const MOST_CORRECTIONS: number = 3;
/** For how many ticks at least the pages may go without a checksum in common. */
const SHORTEST_UNCHECKED: number = 600;
const KEPT_CHECKSUMS: number = 32;

type Claim = readonly number[];

/**
 * Decides when the server simulates a match that is still going on. Pages that agree need nothing until the end, and
 * what a page says is never more than a reason to look.
 */
export class Audit {
  readonly #seats: readonly Seat[];
  /** By player and tick. */
  readonly #checksums: readonly Map<number, number>[] = [new Map(), new Map()];
  #checkedUpTo: number = 0;
  /** The first checksums that differ, by player and after their tick. Later ones cannot crowd them out. */
  #dispute: readonly Claim[] | undefined;
  /** The ends that the pages claimed when the simulation began. To take one back does not make it free. */
  #claimed: readonly (Claim | undefined)[] = [];

  constructor(seats: readonly Seat[]) {
    this.#seats = seats;
  }

  /** Whether both pages have reached the same end. */
  get isAgreed(): boolean {
    const [first, second] = [this.#endOf(0), this.#endOf(1)];
    return first !== undefined && first[0] === second?.[0] && first[1] === second[1];
  }

  /** Call it when a player's page has spoken. */
  hear(player: number): void {
    const check = this.#isHeard(player) ? this.#seats[player].said?.check : undefined;
    const own = this.#checksums[player];
    if (!check || own.has(check[0])) return;
    const [tick, checksum] = check;
    own.set(tick, checksum);
    if (own.size > KEPT_CHECKSUMS) own.delete(own.keys().next().value as number);
    const other = this.#checksums[1 - player].get(tick);
    if (other === checksum) this.#checkedUpTo = Math.max(this.#checkedUpTo, tick);
    else if (other !== undefined && tick < this.#differsAt)
      this.#dispute = [0, 1].map((each) => [tick, each === player ? checksum : other]);
  }

  /** `ticks` is how many the log has of both. The unchecked span doubles, so all looks together cost two of the last. */
  isDue(ticks: number): boolean {
    const claimsEnd = [0, 1].some((player) => (this.#endOf(player)?.[0] ?? ticks) < ticks);
    const unchecked = ticks - this.#checkedUpTo;
    return claimsEnd || this.#differsAt < ticks || unchecked > Math.max(SHORTEST_UNCHECKED, this.#checkedUpTo);
  }

  began(): void {
    this.#claimed = [this.#endOf(0), this.#endOf(1)];
  }

  /** For each player, the first tick at which its page is known to differ from the server's simulation. */
  judge({ ticks, checksums, end }: Findings): (number | undefined)[] {
    this.#checkedUpTo = ticks;
    const dispute = this.#dispute;
    if (this.#differsAt < ticks) this.#dispute = undefined;
    return this.#checksums.map((own, player) => {
      const said = dispute ? [...own, dispute[player]] : [...own];
      const wrong = said.filter(([tick, checksum]) => tick < ticks && checksums.get(tick) !== checksum);
      const claim = this.#claimed[player];
      if (claim && claim[0] < ticks && claim[1] !== end?.digest) wrong.push(claim);
      if (!wrong.length) return undefined;
      own.clear();
      return Math.min(...wrong.map(([tick]) => tick));
    });
  }

  get #differsAt(): number {
    return this.#dispute?.[0][0] ?? Number.POSITIVE_INFINITY;
  }

  #isHeard(player: number): boolean {
    const { corrections, correction } = this.#seats[player];
    return !correction && corrections <= MOST_CORRECTIONS;
  }

  #endOf(player: number): Claim | undefined {
    return this.#isHeard(player) ? this.#seats[player].said?.end : undefined;
  }
}
