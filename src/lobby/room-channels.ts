import * as v from 'valibot';
import { TokenBucket } from '../base/token-bucket.js';
import { encode } from '../bytes/msgpack.js';
import { readMessage, text } from '../bytes/shapes.js';
import { callEach } from '../context/events.js';
import { ChannelSet } from '../match/channels.js';
import type { Channel, MessageCheck } from '../match/match.js';
import { MAX_NAME, messageCost } from '../protocol/limits.js';
import { type Carrier, carriesItem, Outbox } from '../transport/outbox.js';
import type { PeerId } from '../transport/transport.js';
import type { Member } from './member.js';
import type { DroppedMessage } from './room-events.js';
import { CHANNELS_LANE, type LaneSend, type RoomTransport } from './room-transport.js';

/** For each member, and for listeners that have yet to be added. Past it the oldest message goes. */
const MOST_KEPT: number = 1000;
/** Small messages fill it before they reach the receiver's limit on rate. */
const WINDOW_BYTES: number = 2048;
const RESEND_MS: number = 1000;
const LAST_MESSAGES_MS: number = 2000;

const MESSAGE = v.object({ channel: text(1, MAX_NAME), data: v.unknown() });

type Received = Pick<DroppedMessage, 'channel' | 'data' | 'from'>;

interface Correspondent extends Carrier {
  readonly outbox: Outbox;
  readonly rate: TokenBucket;
}

/**
 * A room's channels. A link is reliable only while it lasts and the other room listens, so each member has an outbox here
 * that outlives its links. Whatever has to be given up goes to `dropped`.
 */
export class RoomChannels {
  readonly #links: RoomTransport;
  readonly #sendInLane: LaneSend;
  readonly #dropped: (message: DroppedMessage) => void;
  readonly #revive: ((peer: PeerId) => void) | undefined;
  readonly #channels: ChannelSet = new ChannelSet();
  /** The other members, and those who have left while their last messages may still be on their way. */
  readonly #correspondents: Map<PeerId, Correspondent> = new Map();
  readonly #undelivered: Received[] = [];
  #others: readonly PeerId[] = [];
  #wasAccepted: boolean = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #onSettled: (() => void) | undefined;
  #closedBy: Error | undefined;

  /** `revive` is called before a member is asked again, since the link may have given up. */
  constructor(links: RoomTransport, dropped: (message: DroppedMessage) => void, revive?: (peer: PeerId) => void) {
    this.#links = links;
    this.#dropped = dropped;
    this.#revive = revive;
    this.#sendInLane = links.openLane(CHANNELS_LANE, {
      message: (from: PeerId, frame: Uint8Array): void => this.#receive(from, frame),
      peerAdded: (peer: PeerId): void => this.#correspondents.get(peer)?.outbox.beat(),
      peerGone: (): void => this.#forgetLeavers(),
    });
  }

  get #isSettled(): boolean {
    return [...this.#correspondents.values()].every(({ outbox }) => !outbox.unacknowledged);
  }

  open<Data>(name: string, accepts: MessageCheck<Data>): Channel<Data> {
    const channel = this.#channels.open(name, accepts, (data: unknown): void => this.#send(name, data));
    return {
      ...channel,
      onMessage: (listener: (data: Data, from: PeerId) => void): (() => void) => {
        const noting = (data: Data, from: PeerId): void => {
          this.#wasAccepted = true;
          listener(data, from);
        };
        queueMicrotask(this.#deliver);
        // What is no function goes as it is, to be refused.
        return channel.onMessage(typeof listener === 'function' ? noting : listener);
      },
    };
  }

  setMembers(members: readonly Member[]): void {
    this.#others = members.map(({ id }) => id).filter((id) => id !== this.#links.transport.id);
    this.#forgetLeavers();
  }

  /** From now on `send` throws the error. Returns a wait for the last receipts, if there are any and it `mayWait`. */
  close(error: Error, mayWait: boolean): Promise<void> | undefined {
    this.#closedBy = error;
    this.#undelivered.length = 0;
    const end = (): undefined => {
      clearTimeout(this.#timer);
      this.setMembers([]);
    };
    if (!mayWait || this.#isSettled) return end();
    let deadline: ReturnType<typeof setTimeout>;
    return new Promise<void>((resolve: () => void): void => {
      this.#onSettled = resolve;
      deadline = setTimeout(resolve, LAST_MESSAGES_MS);
    }).then((): void => {
      clearTimeout(deadline);
      end();
    });
  }

  #correspondent(peer: PeerId): Correspondent {
    let correspondent = this.#correspondents.get(peer);
    if (!correspondent) {
      const send = (frame: Uint8Array): void => this.#sendInLane(peer, frame);
      correspondent = { outbox: new Outbox(), rate: new TokenBucket(60, 256), window: WINDOW_BYTES, send };
      correspondent.outbox.moveTo(correspondent);
      this.#correspondents.set(peer, correspondent);
    }
    return correspondent;
  }

  #forgetLeavers(): void {
    for (const peer of this.#correspondents.keys()) {
      if (this.#others.includes(peer)) continue;
      this.#giveUp(peer, Infinity, 'left');
      if (!this.#links.hasLink(peer)) this.#correspondents.delete(peer);
    }
  }

  #giveUp(to: PeerId, count: number, reason: DroppedMessage['reason']): void {
    const from = this.#links.transport.id;
    for (const item of this.#correspondent(to).outbox.forget(count)) {
      this.#dropped({ ...(readMessage(MESSAGE, item) as Received), from, to, reason });
    }
  }

  #send(channel: string, data: unknown): void {
    if (this.#closedBy) throw this.#closedBy;
    this.#channels.charge(data, performance.now());
    const item = encode({ channel, data });
    for (const peer of this.#others) {
      const { outbox } = this.#correspondent(peer);
      // Refusing would let one member who does not answer silence the room.
      this.#giveUp(peer, outbox.unacknowledged + 1 - MOST_KEPT, 'unanswered');
      outbox.send(item);
    }
    this.#timer ??= setTimeout(this.#resend, RESEND_MS);
  }

  readonly #resend = (): void => {
    this.#timer = this.#isSettled ? undefined : setTimeout(this.#resend, RESEND_MS);
    for (const [peer, { outbox }] of this.#correspondents) {
      if (!outbox.unacknowledged || this.#links.transport.buffered?.(peer)) continue;
      this.#revive?.(peer);
      outbox.beat();
    }
  };

  #receive(from: PeerId, frame: Uint8Array): void {
    const sender = this.#correspondent(from);
    // A frame with an item gets no receipt if this room is closed or the sender too fast, and so the sender keeps it.
    if (carriesItem(frame) && (this.#closedBy || !sender.rate.take(performance.now(), messageCost(frame.length))))
      return;
    const item = sender.outbox.receive(frame, sender);
    if (this.#onSettled && this.#isSettled) this.#onSettled();
    const message = item && readMessage(MESSAGE, item);
    if (!message) return;
    this.#undelivered.push({ ...message, from });
    if (this.#undelivered.length > MOST_KEPT) this.#drop(this.#undelivered.shift() as Received, 'no-listener');
    queueMicrotask(this.#deliver);
  }

  /** One message a turn, so that a listener that throws or removes itself loses none of the rest. */
  readonly #deliver = (): void => {
    const { listeners } = this.#channels;
    const at = this.#undelivered.findIndex(({ channel }) => listeners.of(channel).length);
    if (at < 0) return;
    const [message] = this.#undelivered.splice(at, 1);
    queueMicrotask(this.#deliver);
    this.#wasAccepted = false;
    callEach(listeners.of(message.channel), (listener) => listener(message.data, message.from));
    if (!this.#wasAccepted) this.#drop(message, 'not-accepted');
  };

  #drop(message: Received, reason: DroppedMessage['reason']): void {
    this.#dropped({ ...message, to: this.#links.transport.id, reason });
  }
}
