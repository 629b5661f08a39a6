import * as v from 'valibot';
import { list, optional, whole } from '../bytes/shapes.js';
import { MAX_PLAYERS } from '../protocol/limits.js';
import type { Flow } from '../rollback/flow.js';

export const TICK: v.GenericSchema<number> = /* @__PURE__ */ whole(0, 2 ** 31 - 1);
export const PLAYER: v.GenericSchema<number> = /* @__PURE__ */ whole(0, MAX_PLAYERS - 1);

/**
 * A flow as replay format 1 stores and hashes it. These names and their order never change, whatever `Flow`'s do. A match
 * never goes on from a halt or a result.
 */
const ENTRIES = {
  pausedBy: optional(PLAYER),
  pausedAt: TICK,
  pausesUsed: list(TICK, MAX_PLAYERS),
  held: v.boolean(),
  holdsEnded: TICK,
  ready: TICK,
  forfeited: TICK,
  quit: TICK,
  lost: TICK,
  away: TICK,
  awaySince: list(TICK, MAX_PLAYERS),
  alone: v.boolean(),
  halted: v.literal(false),
  refused: TICK,
  result: optional(v.never()),
  stalled: v.optional(list(TICK, MAX_PLAYERS)),
};

/** The type keeps a field of `Flow` from being renamed unnoticed. */
export const STORED_FLOW: v.GenericSchema<unknown, Flow> = /* @__PURE__ */ v.object(ENTRIES);

export function storeFlow(flow: Flow): object {
  const names = (Object.keys(ENTRIES) as (keyof Flow)[]).filter((name) => name !== 'stalled' || flow.stalled);
  return Object.fromEntries(names.map((name) => [name, flow[name]]));
}
