export { type SignalingServer, type SignalingServerOptions, startSignalingServer } from './server.js';
