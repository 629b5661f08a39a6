import type { MatchStats } from 'hitconfirm';
import type { FightMatch } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';

export class StatsPanel {
  private readonly match: FightMatch;
  private confirmed: number = 0;
  private matches: number = 0;
  private lastConfirmedTick: number = 0;

  constructor(match: FightMatch) {
    this.match = match;
    match.on('ended', (): void => {
      this.matches++;
    });
  }

  clear(): void {
    for (const figure of document.querySelectorAll('[data-stat]')) figure.textContent = '0';
    element('#peers').replaceChildren();
  }

  show({ total, peers }: MatchStats): void {
    const { confirmedTick, players } = this.match;
    // Ticks start again from 0 in a rematch, and this count goes on.
    this.confirmed += confirmedTick - (confirmedTick < this.lastConfirmedTick ? 0 : this.lastConfirmedTick);
    this.lastConfirmedTick = confirmedTick;
    const figures = {
      confirmed: this.confirmed,
      rollbacks: total.rollbacks,
      depth: (total.resimulatedTicks / (total.rollbacks || 1)).toFixed(2),
      stalls: total.stalls,
      desyncs: total.desyncs,
      matches: this.matches,
    };
    for (const [name, figure] of Object.entries(figures)) setText(`[data-stat="${name}"]`, figure);

    const rows = peers.map(({ id, status, rtt, loss, checksum, checkedTick, route = '–' }) => {
      const player = players.findIndex(({ peer }) => peer === id);
      const checked = checkedTick === undefined ? checksum : `${checksum} at ${checkedTick}`;
      const link =
        status === 'gone'
          ? ['–', '–', '–', '–']
          : [`${Math.round(rtt)} ms`, `${Math.round(loss * 100)}%`, checked, route];
      const row = document.createElement('tr');
      for (const text of [player < 0 ? '–' : `P${player + 1}`, status, ...link]) row.insertCell().textContent = text;
      return row;
    });
    element('#peers').replaceChildren(...rows);
  }
}
