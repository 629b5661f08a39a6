import { checkOption } from '../../src/base/error.js';
import { gameKey } from '../../src/lobby/options.js';
import { RANKED_QUERY } from '../../src/wire/relay.js';
import type { Attachment, ServerParts } from '../net/attachment.js';
import { every } from '../net/chores.js';
import { HostedMatches } from './hosted-matches.js';
import { loadGame } from './load-game.js';
import { nameOf } from './login.js';
import { answer, channelOf, RECONNECT, type ToMatch, type ToSocket } from './match-messages.js';
import { RankedMetrics } from './metrics.js';
import { type RankedOptions, readRankedOptions } from './options.js';
import type { Judge } from './parts.js';
import { BEAT_MS } from './referee.js';
import { Registry } from './registry.js';
import { Reports } from './reports.js';
import { RankedSockets } from './sockets.js';
import { WorkerPool } from './worker-pool.js';

const SWEEP_MS: number = 500;
const FAILURE: string = 'The registry of ranked matches failed';

/** Puts the parts of ranked play together, and does what is done by the clock. */
export async function startRanked(options: RankedOptions, server: ServerParts): Promise<Attachment> {
  const { store, bus } = server;
  const config = readRankedOptions(options);
  const judges = new Map<string, Judge>();
  const closePools = (): Promise<unknown> => Promise.all([...judges.values()].map(({ pool }) => pool.close()));
  try {
    for (const url of config.games) {
      const game = await loadGame(url);
      const name = nameOf(gameKey(game));
      checkOption('ranked.game', url.href, 'a list in which each version stands once', !judges.has(name));
      judges.set(name, { game, pool: await WorkerPool.open(url, config.limits) });
    }
  } catch (error) {
    await closePools();
    throw error;
  }
  const metrics = new RankedMetrics(server.metrics.registry);
  const registry = new Registry(server, config.limits.leaseMs);
  const parts = { ...server, config, metrics, registry, judges };
  const reports = new Reports(parts);
  const matches = new HostedMatches(parts, reports);
  const sockets = new RankedSockets(parts, matches);

  function hear(message: ToMatch | ToSocket): void {
    if (!('event' in message)) sockets.send(message.socket, message.message);
    else if (matches.all.has(message.id)) matches.all.get(message.id)?.hear(message);
    else answer(bus, message.socket, RECONNECT);
  }

  function beat(): void {
    if (!store.available) registry.noteOutage();
    sockets.vouch();
    for (const match of matches.all.values()) match.beat(!store.available);
  }

  function renew(): Promise<unknown> {
    const pairings = [...registry.held.values()].map(({ pairing }) => pairing);
    return Promise.all(pairings.map(async ({ id, room }) => (await registry.change(room)) || matches.all.delete(id)));
  }

  function sweep(): Promise<void> {
    return registry.sweep((room, report, isNew) => reports.submit(room, report, isNew ? 'taken-over' : 'left-over'));
  }

  await Promise.all([registry.open(), bus.subscribe(channelOf(bus.process), hear)]);
  bus.onLost((): void => {
    registry.noteOutage();
    sockets.dismiss('remote');
  });
  // After the sockets have been read, so that a stall of this process does not look like silence.
  const beats = setInterval(setImmediate, BEAT_MS, beat).unref();
  const chores = [every(config.limits.leaseMs / 4, server, renew, FAILURE), every(SWEEP_MS, server, sweep, FAILURE)];
  return {
    query: RANKED_QUERY,
    sockets: sockets.acceptor,
    drain: (): Promise<void> => matches.drain(),
    updateGauges(): void {
      metrics.connections.set(sockets.acceptor.open.size);
      metrics.matches.set(matches.all.size);
      metrics.pendingReports.set(reports.pending.size);
    },
    /** Reports the running matches, tells their players, and delivers what it can in some seconds. */
    async close(): Promise<void> {
      clearInterval(beats);
      for (const stop of chores) stop();
      sockets.dismiss('remote');
      await matches.stop(closePools);
      await reports.close();
      sockets.dismiss('all');
      await sockets.acceptor.close();
    },
  };
}
