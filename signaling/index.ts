export type { Account, Credentials } from './accounts.js';
export type { IceServersResult } from './hosted-ice.js';
export type { SignalingLimits } from './limits.js';
// Also from here, or these declarations would take it from `hitconfirm/ranked`, and so need the DOM's types.
export type { Verdict } from './ranked/messages.js';
export type { RankedLimits, RankedOptions } from './ranked/options.js';
export type { RankedReport } from './ranked/referee.js';
export { type SignalingServer, type SignalingServerOptions, startSignalingServer } from './server.js';
export { attachSignaling, type Signaling, type SignalingOptions } from './service.js';
export type { SignalingLogger } from './telemetry.js';
