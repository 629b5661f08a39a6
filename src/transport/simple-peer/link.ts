export type { WebRtc } from '../webrtc.js';
