export type { Conditions } from './testing/conditions.js';
export { createNetwork, type Network } from './testing/network.js';
export { randomInput } from './testing/random-input.js';
export { type SyncTestOptions, syncTest } from './testing/sync-test.js';
export { type ConditionedTransport, withConditions } from './testing/with-conditions.js';
