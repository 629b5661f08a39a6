import type { Counter, Gauge } from 'prom-client';
import { MetricSet } from '../net/telemetry.js';

export class RankedMetrics extends MetricSet {
  readonly connections: Gauge = this.gauge('ranked_connections', 'Open sockets of ranked players');
  readonly matches: Gauge = this.gauge('ranked_matches', 'Matches that this process referees');
  readonly pendingReports: Gauge = this.gauge('ranked_pending_reports', 'Reports that this process has yet to deliver');
  readonly verdicts: Counter = this.counter('ranked_verdicts', 'Verdicts given', 'outcome');
  readonly reports: Counter = this.counter('ranked_reports', 'Calls of onResult, and reports lost', 'outcome');
  readonly errors: Counter = this.counter('ranked_errors', 'Sockets of ranked players ended with an error', 'code');
}
