export { type PeerJsOptions, peerJs } from './lobby/peerjs-connector.js';
