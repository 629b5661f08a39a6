import { mix } from '../bytes/hash.js';
import { decodeControl, type Ready } from '../protocol/control.js';
import { describeMismatch, differences } from '../protocol/handshake.js';
import type { Opening } from '../record/records.js';
import { type Game, playerRange, type Rules } from '../rollback/game.js';
import type { PeerId } from '../transport/transport.js';
import { SETTLED_RTT_SAMPLES } from './datagrams.js';
import { chooseDelay } from './local-input.js';
import type { Party } from './party.js';
import type { Peer } from './peer.js';

/** How long the start waits for a link to be measured. It may be a dead one. */
const MEASURING_MS: number = 1000;
const JITTER_ALLOWANCE: number = 1.5;
/** A peer can be one failed start ahead of us, and no more. */
const MOST_WAITING_READIES: number = 2;

type Terms = Pick<Game<never, never>, 'players'> & { readonly rules?: Omit<Rules<never>, 'allow'> };

/** How a bout begins. All but `delays` and `startAt` are the same on every peer. */
export interface Plan {
  readonly number: number;
  readonly opening: Opening;
  readonly delays: readonly number[];
  readonly startAt: number;
}

/** The one-way latency of the slowest peer in ticks, with room for jitter. */
export function latencyOf(party: Party): number {
  const members = party.peers.filter((peer) => party.isMember(peer));
  const direct = members.filter((peer) => peer.isHeard(party.clock.awake));
  const slowest = Math.max(0, ...direct.map(({ meter }) => meter.rtt / 2 + JITTER_ALLOWANCE * meter.jitter));
  return ((direct.length < members.length ? 2 : 1) * slowest * party.config.tickRate) / 1000;
}

/** Gathers every peer's word that it is ready, and makes the plan of the next bout from them. */
export class Starter {
  /** Whether the local players are ready. */
  willing: boolean;
  private readonly party: Party;
  private readonly game: Terms;
  private number: number = 1;
  private own: { readonly ready: Ready; readonly delays: number[]; readonly sentAt: number } | undefined;

  constructor(party: Party, game: Terms, willing: boolean) {
    this.party = party;
    this.game = game;
    this.willing = willing;
  }

  get hasAnnounced(): boolean {
    return this.own !== undefined;
  }

  get waitingFor(): PeerId[] {
    const { party } = this;
    const members = party.peers.filter((peer) => party.isMember(peer));
    // Nobody says ready until all have come, so only the absent are to blame then.
    const absent = members.filter((peer) => !peer.greeted);
    const late = (absent.length ? absent : members.filter((peer) => !peer.readies.length)).map((peer) => peer.id);
    return this.willing ? late : [...late, party.transport.id].sort();
  }

  receive(peer: Peer, ready: Ready, arrivedAt: number): void {
    if (ready.bout !== peer.lastReadyBout + 1 || peer.readies.length === MOST_WAITING_READIES) return;
    peer.lastReadyBout++;
    peer.readies.push({ ready, arrivedAt });
    if (!this.willing) this.party.events.emit('peerReady', { peer: peer.id });
  }

  /** Once all are ready, but for those in the mask `silenced`: the plan, or the reason why there can be none. */
  poll(silenced: number, continued: Opening | undefined): Plan | string | undefined {
    const { party } = this;
    if (this.willing && !this.own && party.peers.every((peer) => this.isMeasured(peer))) this.announce();
    const { own, number } = this;
    if (!own || !party.peers.every((peer) => peer.readies.length || silenced & peer.bit)) return undefined;
    this.number++;
    this.own = undefined;
    this.willing = false;

    const roster = [{ index: party.self, session: party.session, ready: own.ready, sentAt: own.sentAt, latency: 0 }];
    for (const peer of party.peers) {
      const word = peer.readies.shift();
      const latency = peer.meter.rtt / 2;
      if (word)
        roster.push({
          index: peer.index,
          session: peer.session ?? 0,
          ready: word.ready,
          sentAt: word.arrivedAt - latency,
          latency,
        });
    }
    roster.sort((a, b) => a.index - b.index);
    for (const { index, ready } of roster) {
      const found = continued ? [] : differences(own.ready.terms, ready.terms);
      if (found.length) return describeMismatch(party.ids[index], found);
    }
    const players = roster.flatMap(({ ready }) =>
      ready.players.map(({ name, data }) => ({ name, data: data ?? undefined })),
    );
    const { min, max } = playerRange(this.game);
    if (!continued && (players.length < min || players.length > max)) {
      return `The game takes ${min === max ? min : `${min} to ${max}`} players, and the peers bring ${players.length}`;
    }

    const { tickRate, seed, checksumInterval, rejoinTimeout } = party.config;
    const id = roster.reduce((hash, { session }) => mix(hash, session), number) >>> 0;
    // All begin when the last word has reached the furthest peer. Who has more delay begins that much later.
    const heardBy = Math.max(...roster.map(({ sentAt }) => sentAt)) + Math.max(...roster.map(({ latency }) => latency));
    const extraDelay = own.ready.delay - Math.min(...roster.map(({ ready }) => ready.delay));
    const { now } = party.clock;
    return {
      number,
      opening: continued ?? {
        id,
        peers: party.ids,
        // One peer's copy of the settings, since equal ones may differ in the order of their keys.
        setup: { seed: seed ?? id, players, settings: roster[0].ready.terms.settings ?? undefined, tickRate },
        peerOf: roster.flatMap(({ index, ready }) => ready.players.map(() => index)),
        checksumInterval,
        rejoinTicks: Math.ceil((rejoinTimeout * tickRate) / 1000),
      },
      delays: own.delays,
      startAt: Math.min(heardBy, now + MEASURING_MS) + (extraDelay * 1000) / tickRate,
    };
  }

  private isMeasured(peer: Peer): boolean {
    const { party } = this;
    const needed = party.config.seats.some(({ delay }) => delay.min < delay.max) ? SETTLED_RTT_SAMPLES : 1;
    if (!party.isMember(peer)) return true;
    return peer.greeted && (peer.meter.rttSamples >= needed || party.clock.awake - peer.greetedAt > MEASURING_MS);
  }

  private announce(): void {
    const { party } = this;
    const { seats, rollbackWindow, tickRate, checksumInterval, seed, settings, rejoinTimeout, allowResync } =
      party.config;
    const { pausesPerPlayer, maxPauseSeconds } = this.game.rules ?? {};
    const delays = seats.map((seat) => chooseDelay(seat.delay, latencyOf(party), rollbackWindow));
    const sent = party.broadcast.publish({
      type: 'ready',
      bout: this.number,
      players: seats.map(({ name, data }) => ({ name, data })),
      delay: Math.min(...delays),
      terms: {
        rollbackWindow,
        tickRate,
        checksumInterval,
        seed,
        settings,
        rejoinTimeout,
        allowResync,
        rules: { pausesPerPlayer, maxPauseSeconds },
      },
    });
    // Read back, so that `init` gets here exactly what it gets on the other peers.
    const { entry } = decodeControl(sent) as { entry: Ready };
    this.own = { ready: entry, delays, sentAt: party.clock.now };
  }
}
