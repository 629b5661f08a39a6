// Also from here, or these declarations would take it from `hitconfirm/ranked`, and so need the DOM's types.
export type { Verdict } from '../src/wire/ranked.js';
export type { IceServersResult } from './ice/hosted-ice.js';
export type { SignalingLimits } from './net/limits.js';
export type { SignalingLogger } from './net/telemetry.js';
export type { RankedLimits, RankedOptions } from './ranked/options.js';
export type { RankedReport } from './ranked/report.js';
export type { Account, Credentials } from './rooms/accounts.js';
export { type SignalingServer, type SignalingServerOptions, startSignalingServer } from './server.js';
export { attachSignaling, type Signaling, type SignalingOptions } from './service.js';
