export { type SimplePeerOptions, simplePeer } from './lobby/simple-peer-connector.js';
