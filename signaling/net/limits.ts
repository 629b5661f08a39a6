import { checkKeys, wholeOption } from '../../src/base/error.js';

/** Each is counted by one process, but for `rooms`. An IPv6 /64 counts as one address. */
export interface SignalingLimits {
  /** 20,000 by default. */
  connections: number;
  /** 256 by default, since a venue or a carrier puts many players behind one address. */
  connectionsPerAddress: number;
  /** In the whole store. 50,000 by default. */
  rooms: number;
  /** Rooms that one address may create in a minute. A quick-match search counts as one. 300 by default. */
  roomsPerMinute: number;
  /** Different wrong codes and passwords from one address in a minute. 30 by default. */
  guessesPerMinute: number;
  /** Messages a client may send at once. 512 by default: joining a room of eight takes a few hundred at worst. */
  burst: number;
  /** 64 by default. */
  messagesPerSecond: number;
  /** What a client may send, together with all that it makes the server send. Past it, it is slowed down. 64 KiB by default. */
  bytesPerSecond?: number;
  /** The same for all clients at one address together. By default 4 KiB for each of `connectionsPerAddress`, and at least 1 MiB. */
  bytesPerAddress?: number;
  /** Unsent bytes above which signals to a client are dropped. At twice this it is disconnected. 256 KiB by default. */
  backlogBytes: number;
  /** The time between pings, and to answer one. 10,000 by default. */
  heartbeatMs: number;
  /** How long a seat is held for a member whose socket is gone. 30,000 by default. */
  resumeMs: number;
  /** Members who use the relay at one time. 1,000 by default. */
  relayConnections?: number;
  /** What one member may send through the relay. Past it, the member is slowed down. 640 KiB by default. */
  relayBytesPerSecond?: number;
  /** The same for all members at one address together, in a second. 2 MiB by default. */
  relayBytesPerAddress?: number;
}

export const DEFAULT_LIMITS: Required<SignalingLimits> = {
  connections: 20_000,
  connectionsPerAddress: 256,
  rooms: 50_000,
  roomsPerMinute: 300,
  guessesPerMinute: 30,
  burst: 512,
  messagesPerSecond: 64,
  bytesPerSecond: 64 * 1024,
  bytesPerAddress: 1024 * 1024,
  backlogBytes: 256 * 1024,
  heartbeatMs: 10_000,
  resumeMs: 30_000,
  relayConnections: 1000,
  relayBytesPerSecond: 640 * 1024,
  relayBytesPerAddress: 2 * 1024 * 1024,
};

export function readLimits(given: Partial<SignalingLimits> = {}): Required<SignalingLimits> {
  checkKeys('limit', given, Object.keys(DEFAULT_LIMITS));
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof SignalingLimits)[]) {
    limits[name] = wholeOption(`The limit ${name}`, given[name] ?? limits[name], 1, 2 ** 31 - 1);
  }
  limits.bytesPerAddress =
    given.bytesPerAddress ?? Math.max(limits.bytesPerAddress, 4096 * limits.connectionsPerAddress);
  return limits;
}
