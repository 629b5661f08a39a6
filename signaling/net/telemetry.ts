import { inspect } from 'node:util';
import { Counter, Gauge, Registry } from 'prom-client';

/** A pino logger fits, and so does `console`. No entry holds a token, a password, a room's code or a signal. */
export interface SignalingLogger {
  /** Ordinary events, which are not printed by default. */
  info(fields: object, message: string): void;
  /** Something that needs attention, such as a setting that keeps players from connecting. */
  warn(fields: object, message: string): void;
  /** Something failed. Where `fields` has an `err`, its `reason` is the same in words. */
  error(fields: object, message: string): void;
}

/** Without a logger of the user's, only what needs attention is printed. */
export const QUIET_LOGGER: SignalingLogger = {
  info: (): void => undefined,
  warn: (fields: object, message: string): void => console.warn(`hitconfirm: ${message}`, fields),
  error: (fields: object, message: string): void => console.error(`hitconfirm: ${message}`, fields),
};

/** Whatever was thrown, in words, with the causes behind it: `fetch` says no more than "fetch failed" by itself. */
export function reasonOf(error: unknown, depth: number = 0): string {
  if (!(error instanceof Error)) return (typeof error === 'string' && error) || inspect(error, { depth: 0 });
  const inner = (each: unknown): string => (depth < 3 ? reasonOf(each, depth + 1) : '');
  // Node's error for a name with several addresses has no message.
  const several = error instanceof AggregateError ? error.errors.map(inner).join('; ') : '';
  const own = error.message || several || (error as NodeJS.ErrnoException).code || error.name;
  return error.cause !== undefined && depth < 3 ? `${own}: ${inner(error.cause)}` : own;
}

/** Gives every entry that has an `err` a `reason` in words. */
export function withReasons(logger: SignalingLogger): SignalingLogger {
  const explained = (fields: object): object =>
    'err' in fields ? { reason: reasonOf(fields.err), ...fields } : fields;
  return {
    info: (fields: object, message: string): void => logger.info(explained(fields), message),
    warn: (fields: object, message: string): void => logger.warn(explained(fields), message),
    error: (fields: object, message: string): void => logger.error(explained(fields), message),
  };
}

export class MetricSet {
  readonly registry: Registry;

  /** By default one of its own, so that several services may share a process with the studio's own metrics. */
  constructor(registry: Registry = new Registry()) {
    this.registry = registry;
  }

  gauge(name: string, help: string): Gauge {
    return new Gauge({ name: `hitconfirm_${name}`, help, registers: [this.registry] });
  }

  counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: `hitconfirm_${name}_total`, help, labelNames, registers: [this.registry] });
  }
}

export class Metrics extends MetricSet {
  readonly connections: Gauge = this.gauge('connections', 'Open WebSockets');
  readonly queued: Gauge = this.gauge('queued', 'Clients waiting for a quick match');
  readonly rooms: Gauge = this.gauge('rooms', 'Rooms in the store');
  readonly storeUp: Gauge = this.gauge('store_up', '1 while the store answers');
  readonly signals: Counter = this.counter('signals', 'Signals relayed');
  readonly seats: Counter = this.counter('seats', 'Seats taken, by the request that took them', 'by');
  readonly errors: Counter = this.counter('errors', 'Connections ended with an error', 'code');
  readonly stunPackets: Counter = this.counter('stun_packets', 'Packets that reached the built-in STUN', 'outcome');
  readonly iceCalls: Counter = this.counter('ice_calls', 'Times that the iceServers function was due', 'outcome');
}
