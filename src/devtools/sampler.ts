import type { MatchStats, SimulationCounts } from '../context/stats.js';

export interface Sample {
  readonly ping: number;
  readonly depth: number;
  readonly ahead: number;
  readonly stalled: number;
  readonly step: number;
  readonly bandwidth: number;
}

/** Turns a match's running totals into what happened since the last sample. */
export class Sampler {
  private atUpdate: SimulationCounts;
  private atSample: MatchStats;
  private sampledAt: number;
  private depth: number = 0;
  private step: number = 0;

  constructor(stats: MatchStats, now: number) {
    this.atUpdate = stats.total;
    this.atSample = stats;
    this.sampledAt = now;
  }

  /** Keeps the worst of each, which a mean would hide. */
  noteUpdate(milliseconds: number, { total }: MatchStats): void {
    const rollbacks = total.rollbacks - this.atUpdate.rollbacks;
    const resimulated = total.resimulatedTicks - this.atUpdate.resimulatedTicks;
    if (rollbacks > 0) this.depth = Math.max(this.depth, resimulated / rollbacks);
    this.step = Math.max(this.step, milliseconds);
    this.atUpdate = total;
  }

  take(stats: MatchStats, now: number): Sample {
    const elapsed = Math.max(1, now - this.sampledAt);
    const peers = stats.peers.filter(({ status }) => status === 'connected' || status === 'interrupted');
    const sample = {
      ping: Math.max(0, ...peers.map(({ rtt }) => rtt)),
      depth: this.depth,
      ahead: peers.reduce((most, { ticksAhead }) => (Math.abs(ticksAhead) > Math.abs(most) ? ticksAhead : most), 0),
      stalled: Math.min(100, (100 * Math.max(0, stats.total.stalledMs - this.atSample.total.stalledMs)) / elapsed),
      step: this.step,
      bandwidth: Math.max(0, bytesOf(stats) - bytesOf(this.atSample)) / elapsed,
    };
    this.depth = this.step = 0;
    this.atSample = stats;
    this.sampledAt = now;
    return sample;
  }
}

function bytesOf({ peers }: MatchStats): number {
  return peers.reduce((sum, { total }) => sum + total.bytesSent + total.bytesReceived, 0);
}
