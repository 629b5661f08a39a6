import { createTimer } from '../clock/timer.js';
import { checkMessageSize } from '../transport/message-size.js';
import type { PeerId, Route, Transport, TransportListener } from '../transport/transport.js';
import { Agenda } from './agenda.js';
import { type Conditions, checkConditions, ImpairedLink, type Scheduler } from './conditions.js';

export interface ConditionedTransport extends Transport {
  /** Assign to it at any time. */
  conditions: Conditions;
}

/** Makes a real transport worse, in real time. It acts on what this peer sends, so wrap each side for a round trip. */
export function withConditions(transport: Transport, initial: Conditions = {}): ConditionedTransport {
  let conditions = checkConditions(initial);
  let agenda = new Agenda();
  let listeners = 0;
  const origin = performance.now();
  const links = new Map<PeerId, ImpairedLink>();
  const timer = createTimer();

  const runDue = (): void => {
    while (agenda.nextAt <= scheduler.now) agenda.runNext();
    if (Number.isFinite(agenda.nextAt)) timer.set(runDue, agenda.nextAt - scheduler.now);
  };
  const scheduler: Scheduler = {
    get now(): number {
      return performance.now() - origin;
    },
    at(time: number, run: () => void): void {
      if (time < agenda.nextAt && time > this.now) timer.set(runDue, time - this.now);
      if (time > this.now) agenda.add(time, run);
      else run();
    },
  };

  return {
    id: transport.id,
    get conditions(): Conditions {
      return conditions;
    },
    set conditions(next: Conditions) {
      conditions = checkConditions(next);
    },
    send(to: PeerId, bytes: Uint8Array, reliable: boolean): void {
      checkMessageSize(bytes);
      const link = links.get(to) ?? new ImpairedLink(scheduler, Math.random, () => conditions);
      links.set(to, link);
      // With no listener the match is closing: its goodbye must leave before the connection does.
      if (listeners) link.send(bytes.length, reliable, () => transport.send(to, bytes, reliable));
      else transport.send(to, bytes, reliable);
    },
    listen(listener: TransportListener): () => void {
      let stop: (() => void) | undefined = transport.listen(listener);
      listeners++;
      return (): void => {
        if (!stop) return;
        stop();
        stop = undefined;
        if (--listeners) return;
        for (const link of links.values()) link.flush();
        agenda = new Agenda();
        timer.dispose();
      };
    },
    buffered: (peer: PeerId): number => (links.get(peer)?.buffered ?? 0) + (transport.buffered?.(peer) ?? 0),
    relayed: (peer: PeerId): boolean | undefined => transport.relayed?.(peer),
    route: (peer: PeerId): Route | undefined => transport.route?.(peer),
  };
}
