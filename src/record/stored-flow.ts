import * as v from 'valibot';
import { list, optional, whole } from '../bytes/shapes.js';
import { MAX_PLAYERS } from '../protocol/limits.js';
import type { Flow } from '../rollback/flow.js';

export const TICK: v.GenericSchema<number> = /* @__PURE__ */ whole(0, 2 ** 31 - 1);
export const PLAYER: v.GenericSchema<number> = /* @__PURE__ */ whole(0, MAX_PLAYERS - 1);

/** A flow as replay format 1 stores and hashes it. These names and their order never change, whatever `Flow`'s do. */
export function storeFlow(flow: Flow): object {
  return {
    pausedBy: flow.pausedBy,
    pausedAt: flow.pausedAt,
    pausesUsed: flow.pausesUsed,
    held: flow.held,
    holdsEnded: flow.holdsEnded,
    ready: flow.ready,
    forfeited: flow.forfeited,
    quit: flow.quit,
    lost: flow.lost,
    away: flow.away,
    awaySince: flow.awaySince,
    alone: flow.alone,
    halted: flow.halted,
    refused: flow.refused,
    result: flow.result,
    ...(flow.stalled && { stalled: flow.stalled }),
  };
}

/** A match never goes on from a halt or a result. The type keeps a field of `Flow` from being renamed unnoticed. */
export const STORED_FLOW: v.GenericSchema<unknown, Flow> = /* @__PURE__ */ v.object({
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
});
