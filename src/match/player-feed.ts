import type { BulkMessage } from '../protocol/bulk-messages.js';
import { type Detour, detoursOn, Feed, isChosen, type Outlook } from '../record/feed.js';
import { historyOf } from '../record/history.js';
import { keyOf, type PlayedMatch, RecordWriter } from '../record/record-writer.js';
import { decodeRecord, type MatchRecord } from '../record/records.js';
import type { PeerId } from '../transport/transport.js';
import type { LiveMatch } from './live-match.js';

const TICKS_A_RECORD: number = 6;

/** Has a player's match answer those who ask to watch: with its stream, or with a refusal. */
export function serveSpectators<Input, State>(match: LiveMatch<Input, State>): void {
  const { bulk, clock, ids, terms } = match.context;
  const { game } = match;
  const delay = terms.broadcastDelay;
  // One who asks for another match gets no answer: this peer may be about to begin it, and is asked again.
  const isForAnother = (message: BulkMessage): boolean => message.type === 'watch' && !isChosen(ids, message.peers);
  const refuse = (from: PeerId, message: BulkMessage): void => {
    if (message.type === 'watch' && !isForAnother(message)) bulk.reply(from, { type: 'closed' });
  };
  if (delay === undefined) {
    match.observe({ message: refuse });
    return;
  }
  const feed = new Feed(bulk, delay);
  let detours: Detour[] = [];
  const lead = (played: PlayedMatch<Input, State>): MatchRecord[] => {
    const route = historyOf(game, played).route('routine');
    detours = detoursOn(route, played.simulation.confirmed);
    return 'records' in route ? route.records.map(decodeRecord) : [keyOf(game, played.simulation)];
  };
  const write = (record: MatchRecord): void => {
    feed.add(record, clock.awake);
    if (record.type === 'start') for (const detour of detours.splice(0)) feed.add(detour, clock.awake);
  };
  const writer = new RecordWriter(game, TICKS_A_RECORD, write, lead);
  // One who closes a running match has no word on its end: the others play on.
  let hasEnded = false;
  match.on('interrupted', ({ peer, timeLeft }): void => {
    if (!match.phase.running) return;
    writer.flush();
    feed.add({ silent: peer, timeLeft: Math.max(0, Math.round(timeLeft)) }, clock.awake);
  });
  match.observe({
    message(from: PeerId, message: BulkMessage): void {
      if (!isForAnother(message)) feed.receive(from, message, clock.awake);
    },
    linkClosed: (peer: PeerId): void => feed.dismiss(peer),
    update(): void {
      const { played, phase, result } = match;
      if (!match.closed) hasEnded = result !== undefined;
      if (played) writer.follow(played, hasEnded ? result : undefined);
      if (phase.running) feed.keepStartingPoint(game, phase.running, clock.awake);
      feed.sendDue(clock.awake, OUTLOOKS[phase.name] ?? 'over');
    },
    close: (): void => feed.close(clock.awake, hasEnded),
  });
}

const OUTLOOKS: Partial<Record<string, Outlook>> = { starting: 'starting', playing: 'playing', halted: 'playing' };
