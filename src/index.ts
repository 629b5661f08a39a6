export { HitconfirmError } from './base/error.js';
export type { PeerId, Transport, TransportListener } from './transport/transport.js';
