export type { Account, Credentials } from './accounts.js';
export type { IceServersResult } from './hosted-ice.js';
export type { SignalingLimits } from './limits.js';
export type { RankedLimits, RankedOptions } from './ranked/options.js';
export type { RankedReport } from './ranked/referee.js';
export { type SignalingServer, type SignalingServerOptions, startSignalingServer } from './server.js';
export { attachSignaling, type Signaling, type SignalingOptions } from './service.js';
export type { SignalingLogger } from './telemetry.js';
