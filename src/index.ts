export { HitconfirmError } from './base/error.js';
export type { Connector } from './lobby/connector.js';
export { type CreateRoomOptions, createRoom, type JoinRoomOptions, joinRoom } from './lobby/enter-room.js';
export type { Room } from './lobby/room.js';
export type { PeerId, Transport, TransportListener } from './transport/transport.js';
