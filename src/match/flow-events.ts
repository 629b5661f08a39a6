import type { Emit } from '../context/events.js';
import { type Flow, goneIn, indicesIn } from '../rollback/flow.js';

export function statusOf(flow: Flow): 'waiting' | 'paused' | 'running' {
  if (flow.halted || flow.alone) return 'waiting';
  return flow.pausedBy !== undefined ? 'paused' : flow.held ? 'waiting' : 'running';
}

/** Raises the events for a confirmed change of flow, but for the end. */
export function reportFlow(emit: Emit, tick: number, before: Flow, after: Flow): void {
  for (const player of indicesIn(goneIn(after) & ~goneIn(before))) {
    const reason = (after.quit >> player) & 1 ? 'quit' : (after.lost >> player) & 1 ? 'connection-lost' : 'forfeit';
    emit('playerLeft', { tick, player, reason });
  }
  for (const player of indicesIn(after.away & ~before.away)) emit('playerAway', { tick, player });
  for (const player of indicesIn(before.away & ~after.away & ~goneIn(after))) emit('playerBack', { tick, player });
  if (!after.result && statusOf(after) !== statusOf(before)) reportStatus(emit, tick, after);
}

export function reportStatus(emit: Emit, tick: number, flow: Flow): void {
  const status = statusOf(flow);
  if (status === 'paused') emit(status, { tick, player: flow.pausedBy as number });
  else emit(status, { tick });
}
