import type { IncomingMessage } from 'node:http';
import type { Acceptor } from './acceptor.js';
import type { Bus } from './bus.js';
import type { SignalingLimits } from './limits.js';
import type { Store } from './store.js';
import type { Metrics, SignalingLogger } from './telemetry.js';

/** What a service lends to each of its parts. */
export interface ServerParts {
  /** Whether `retiredVersions` names this version of this game. */
  isRetired(game: string, gameVersion: string): boolean;
  store: Store;
  bus: Bus;
  limits: Required<SignalingLimits>;
  logger: SignalingLogger;
  metrics: Metrics;
}

/** A part of a service, such as the relay. It has those members that it needs. */
export interface Attachment {
  /** Its `sockets` take the WebSockets whose URL has this in its query. */
  readonly query?: string;
  readonly sockets?: Pick<Acceptor<never>, 'upgrade'>;
  /** A STUN server for the client that made this request. */
  stunUrlFor?(request: IncomingMessage): Promise<string | undefined>;
  /** Called before the metrics are read. */
  updateGauges?(): unknown;
  /** The service goes on as ever until this has resolved, and then closes. */
  drain?(): unknown;
  /** The store is closed only after this has resolved. */
  close?(): unknown;
}
