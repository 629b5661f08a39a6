import { Counter, Gauge, type Registry } from 'prom-client';

export class RankedMetrics {
  readonly connections: Gauge;
  readonly matches: Gauge;
  readonly pendingReports: Gauge;
  readonly verdicts: Counter;
  readonly reports: Counter;
  readonly errors: Counter;

  constructor(registry: Registry) {
    const gauge = (name: string, help: string): Gauge =>
      new Gauge({ name: `hitconfirm_ranked_${name}`, help, registers: [registry] });
    const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
      new Counter({ name: `hitconfirm_ranked_${name}_total`, help, labelNames, registers: [registry] });
    this.connections = gauge('connections', 'Open sockets of ranked players');
    this.matches = gauge('matches', 'Matches that this process referees');
    this.pendingReports = gauge('pending_reports', 'Reports that this process has yet to deliver');
    this.verdicts = counter('verdicts', 'Verdicts given', 'outcome');
    this.reports = counter('reports', 'Calls of onResult that delivered or failed, and reports lost', 'outcome');
    this.errors = counter('errors', 'Sockets of ranked players that were ended with an error', 'code');
  }
}
