import { Counter, Gauge, type Registry } from 'prom-client';

/** Plain numbers, which are copied into the registry when it is read, since its counters are slow for every frame. */
export interface RelayCounts {
  connections: number;
  frames: number;
  bytes: number;
  dropped: number;
  throttled: number;
  refused: number;
}

const COUNTERS: [keyof RelayCounts, help: string][] = [
  ['frames', 'Frames taken from clients of the relay'],
  ['bytes', 'Bytes in those frames'],
  ['dropped', 'Frames dropped because their reader was slow or absent'],
  ['throttled', 'Times that a sender was made to wait for its quota'],
  ['refused', 'Connections to the relay that were ended with an error'],
];

export function relayCounts(registry: Registry): RelayCounts {
  const counts: RelayCounts = { connections: 0, frames: 0, bytes: 0, dropped: 0, throttled: 0, refused: 0 };
  new Gauge({
    name: 'hitconfirm_relay_connections',
    help: 'Members connected to the relay',
    registers: [registry],
    collect(): void {
      this.set(counts.connections);
    },
  });
  for (const [name, help] of COUNTERS) {
    new Counter({
      name: `hitconfirm_relay_${name}_total`,
      help,
      registers: [registry],
      collect(): void {
        this.reset();
        this.inc(counts[name]);
      },
    });
  }
  return counts;
}
