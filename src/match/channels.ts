import { HitconfirmError, isWhole, show } from '../base/error.js';
import { encode } from '../bytes/msgpack.js';
import { Budget, MAX_CHANNEL_BYTES, MAX_NAME } from '../protocol/limits.js';
import type { PeerId } from '../transport/transport.js';
import { callEach, Listeners } from './events.js';
import type { Channel } from './match.js';
import { asSent, invalid } from './options.js';
import type { Party } from './party.js';

/** Half of what a peer accepts, so that honest messages are never held up. */
const PER_SECOND: number = 30;
const BURST: number = 100;

/** The game's own reliable messages. */
export class Channels {
  readonly listeners: Listeners<(data: unknown, from: PeerId) => void> = new Listeners();
  private readonly host: { readonly party: Party };
  private readonly budget: Budget = new Budget(PER_SECOND, BURST);

  constructor(host: { readonly party: Party }) {
    this.host = host;
  }

  open<Data>(name: string, accepts: (data: unknown) => data is Data): Channel<Data> {
    if (typeof name !== 'string' || !isWhole(name.length, 1, MAX_NAME)) {
      throw invalid(`A channel's name must be a string of 1 to ${MAX_NAME} characters, not ${show(name)}`);
    }
    if (typeof accepts !== 'function') throw invalid('A channel needs a function that checks what peers send on it');
    return {
      send: (data: Data): void => this.send(name, data, accepts),
      onMessage: (listener: (data: Data, from: PeerId) => void): (() => void) =>
        this.listeners.add(name, (data, from) => {
          if (passes(accepts, data)) listener(data as Data, from);
        }),
    };
  }

  readonly receive = (name: string, data: unknown, from: PeerId): void => {
    this.host.party.events.later(() => callEach(this.listeners.of(name), (listener) => listener(data, from)));
  };

  private send(channel: string, value: unknown, accepts: (data: unknown) => boolean): void {
    const { broadcast, clock, peers } = this.host.party;
    const data = asSent(`A message on channel ${show(channel)}`, value, MAX_CHANNEL_BYTES);
    if (!passes(accepts, data))
      throw invalid(`Channel ${show(channel)} does not accept this message, so peers would drop it`);
    if (!this.budget.spend(clock.awake, encode(data).length)) {
      throw new HitconfirmError(
        'rate-limit',
        `At most ${PER_SECOND} messages a second may be sent, and each 2 kB counts as another. This one was not sent`,
      );
    }
    if (peers.length) broadcast.publish({ type: 'message', channel, data });
  }
}

/** A check such as `data.text.length < 99` throws on data of another shape, which a peer must not be able to cause. */
function passes(accepts: (data: unknown) => boolean, data: unknown): boolean {
  try {
    return accepts(data);
  } catch {
    return false;
  }
}
