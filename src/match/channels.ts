import { checkFunction, checkText, HitconfirmError, invalid, show } from '../base/error.js';
import { TokenBucket } from '../base/token-bucket.js';
import { encode } from '../bytes/msgpack.js';
import { callEach, Listeners } from '../context/events.js';
import { asSent } from '../context/options.js';
import type { EntryOf } from '../protocol/control.js';
import { MAX_CHANNEL_BYTES, MAX_NAME, messageCost } from '../protocol/limits.js';
import type { MatchContext } from '../session/match-context.js';
import type { Peer } from '../session/peer.js';
import type { Session } from '../session/session.js';
import type { PeerId } from '../transport/transport.js';
import type { Channel, MessageCheck } from './match.js';

/** Half of what a peer accepts, so that honest messages are never held up. */
const PER_SECOND: number = 30;
const BURST: number = 100;
/** What the others keep of a log for forwarding. */
const MOST_UNDELIVERED: number = 1000;

/** What the channels of a match and of a room share: their listeners, and the checks and limits on what is sent. */
export class ChannelSet {
  readonly listeners: Listeners<(data: unknown, from: PeerId) => void> = new Listeners();
  readonly #rate: TokenBucket = new TokenBucket(PER_SECOND, BURST);

  /** `send` gets a copy of each message that passes, as the peers will read it. */
  open<Data>(name: string, accepts: MessageCheck<Data>, send: (data: unknown) => void): Channel<Data> {
    checkText("A channel's name", name, 1, MAX_NAME);
    if (typeof accepts !== 'function') throw invalid('A channel needs a function that checks what peers send on it');
    return {
      send: (value: Data): void => {
        const data = asSent(`A message on channel ${show(name)}`, value, MAX_CHANNEL_BYTES);
        if (!passes(accepts, data))
          throw invalid(`Channel ${show(name)} does not accept this message, so peers would drop it`);
        send(data);
      },
      onMessage: (listener: (data: Data, from: PeerId) => void): (() => void) => {
        checkFunction(`A listener on channel ${show(name)}`, listener);
        return this.listeners.add(name, (data, from) => passes(accepts, data) && listener(data as Data, from));
      },
    };
  }

  /** Counts a message against the rate, and throws if it is one too many. */
  charge(data: unknown, now: number): void {
    if (!this.#rate.take(now, messageCost(encode(data).length))) {
      throw notSent(`At most ${PER_SECOND} messages a second may be sent, and each 2 kB counts as another`);
    }
  }
}

/** The game's own reliable messages. They are numbered for the life of the page, so a halt loses and reorders none. */
export class Channels {
  readonly #set: ChannelSet = new ChannelSet();
  readonly listeners: ChannelSet['listeners'] = this.#set.listeners;
  readonly #context: MatchContext;
  readonly #session: () => Session;
  /** By peer: the page that it last wrote from, and the number of that message. */
  readonly #heard: Map<Peer, { readonly page: number; readonly number: number }> = new Map();
  #sent: number = 0;

  constructor(context: MatchContext, session: () => Session) {
    this.#context = context;
    this.#session = session;
  }

  open<Data>(name: string, accepts: MessageCheck<Data>): Channel<Data> {
    return this.#set.open(name, accepts, (data: unknown): void => this.#send(name, data));
  }

  receive(from: Peer, page: number, { number, channel, data }: EntryOf<'message'>): void {
    const last = this.#heard.get(from);
    if (last?.page === page && number <= last.number) return;
    this.#heard.set(from, { page, number });
    this.#context.events.later(() => callEach(this.listeners.of(channel), (listener) => listener(data, from.id)));
  }

  /** Sends again in the next session whatever the last one may not have delivered. */
  carryOver(from: Session, to: Session): void {
    for (const message of from.undelivered) to.log.publish(message);
  }

  #send(channel: string, data: unknown): void {
    const { log } = this.#session();
    if (log.unacknowledged().length >= MOST_UNDELIVERED) {
      throw notSent(`${MOST_UNDELIVERED} messages are waiting for a peer that does not answer`);
    }
    this.#set.charge(data, this.#context.clock.awake);
    if (this.#context.peers.length) log.publish({ type: 'message', number: this.#sent++, channel, data });
  }
}

function notSent(why: string): HitconfirmError {
  return new HitconfirmError('rate-limit', `${why}. This one was not sent`);
}

/** A check such as `data.text.length < 99` throws on data of another shape, which a peer must not be able to cause. */
function passes(accepts: (data: unknown) => boolean, data: unknown): boolean {
  try {
    return accepts(data);
  } catch {
    return false;
  }
}
