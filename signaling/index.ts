export type { IceServersResult } from './hosted-ice.js';
export type { SignalingLimits } from './limits.js';
export type { Credentials } from './request-handler.js';
export { type SignalingServer, type SignalingServerOptions, startSignalingServer } from './server.js';
export { attachSignaling, type Signaling, type SignalingOptions } from './service.js';
export type { SignalingLogger } from './telemetry.js';
