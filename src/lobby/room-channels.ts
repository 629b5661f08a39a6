import { TokenBucket } from '../base/token-bucket.js';
import { callEach } from '../context/events.js';
import { ChannelSet } from '../match/channels.js';
import type { Channel, MessageCheck } from '../match/match.js';
import { messageCost } from '../protocol/limits.js';
import type { PeerId } from '../transport/transport.js';
import type { Member } from './member.js';
import { type RoomMessage, type RoomMessageOf, randomId } from './room-messages.js';
import type { RoomListener, RoomTransport } from './room-transport.js';

/** For each member, and for listeners that have yet to be added. Past it the oldest message goes. */
const MOST_KEPT: number = 1000;
const MOST_IN_FLIGHT: number = 32;
const RESEND_MS: number = 1000;

type Message = Pick<RoomMessageOf<'message'>, 'number' | 'channel' | 'data'>;

interface Outbox {
  /** Those without a receipt. The first `written` have been given to the link. */
  readonly messages: Message[];
  written: number;
  /** Whether a whole round of resending has passed without a receipt. */
  stalled: boolean;
}

interface Sender {
  readonly rate: TokenBucket;
  page?: number;
  next: number;
}

/**
 * A room's channels. A link is reliable only while it lasts and the other room listens, so each message is kept for each
 * member until that member's receipt comes.
 */
export class RoomChannels implements RoomListener {
  readonly #links: RoomTransport;
  readonly #revive: ((peer: PeerId) => void) | undefined;
  readonly #channels: ChannelSet = new ChannelSet();
  readonly #page: number = randomId();
  readonly #outboxes: Map<PeerId, Outbox> = new Map();
  readonly #senders: Map<PeerId, Sender> = new Map();
  readonly #undelivered: (Message & { readonly from: PeerId })[] = [];
  #sent: number = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #closedBy: Error | undefined;

  /** `revive` is called before a message is sent again, since the link may have given up. */
  constructor(links: RoomTransport, revive?: (peer: PeerId) => void) {
    this.#revive = revive;
    this.#links = links;
    links.listenToRooms(this);
  }

  open<Data>(name: string, accepts: MessageCheck<Data>): Channel<Data> {
    const channel = this.#channels.open(name, accepts, (data: unknown): void => this.#send(name, data));
    return {
      ...channel,
      onMessage: (listener: (data: Data, from: PeerId) => void): (() => void) => {
        queueMicrotask(this.#deliver);
        return channel.onMessage(listener);
      },
    };
  }

  setMembers(members: readonly Member[]): void {
    if (this.#closedBy) return;
    const others = members.map(({ id }) => id).filter((id) => id !== this.#links.transport.id);
    for (const id of this.#outboxes.keys()) if (!others.includes(id)) this.#outboxes.delete(id);
    // The last messages of one who has left may still be on their way.
    for (const id of this.#senders.keys())
      if (!others.includes(id) && !this.#links.hasLink(id)) this.#senders.delete(id);
    for (const id of others)
      this.#outboxes.set(id, this.#outboxes.get(id) ?? { messages: [], written: 0, stalled: false });
  }

  /** Hands the links all that is left, as there will be no other chance. From now on `send` throws the error. */
  close(error: Error): void {
    for (const [id, outbox] of this.#outboxes) this.#write(id, outbox, MOST_KEPT);
    this.#closedBy = error;
    clearTimeout(this.#timer);
    this.#outboxes.clear();
    this.#undelivered.length = 0;
  }

  receive(from: PeerId, message: RoomMessage, bytes: number): void {
    if (message.type === 'message' && !this.#closedBy) this.#take(from, message, bytes);
    const outbox = this.#outboxes.get(from);
    if (message.type !== 'receipt' || message.page !== this.#page || !outbox) return;
    while (outbox.messages[0]?.number < message.next) {
      forgetOldest(outbox);
      outbox.stalled = false;
    }
    this.#write(from, outbox, MOST_IN_FLIGHT);
  }

  linkChanged(peer: PeerId, open: boolean): void {
    const outbox = this.#outboxes.get(peer);
    if (open && outbox) this.#write(peer, outbox, MOST_IN_FLIGHT);
    else if (outbox) outbox.written = 0;
    else if (!open) this.#senders.delete(peer);
  }

  #send(channel: string, data: unknown): void {
    if (this.#closedBy) throw this.#closedBy;
    this.#channels.charge(data, performance.now());
    const message = { number: this.#sent++, channel, data };
    for (const [id, outbox] of this.#outboxes) {
      // Refusing would let one member who does not answer silence the room.
      if (outbox.messages.push(message) > MOST_KEPT) forgetOldest(outbox);
      this.#write(id, outbox, MOST_IN_FLIGHT);
    }
    this.#timer ??= setTimeout(this.#resend, RESEND_MS);
  }

  #write(to: PeerId, outbox: Outbox, most: number): void {
    const { messages } = outbox;
    while (outbox.written < Math.min(most, messages.length)) {
      const first = messages[0].number;
      this.#links.sendToRoom(to, { type: 'message', page: this.#page, first, ...messages[outbox.written++] });
    }
  }

  /** Only the oldest goes again, and the rest after its receipt: a page of an earlier release never answers. */
  readonly #resend = (): void => {
    this.#timer = undefined;
    for (const [id, outbox] of this.#outboxes) {
      if (outbox.stalled && !this.#links.transport.buffered?.(id)) {
        this.#revive?.(id);
        outbox.written = 0;
        this.#write(id, outbox, 1);
      }
      outbox.stalled = outbox.messages.length > 0;
      if (outbox.stalled) this.#timer ??= setTimeout(this.#resend, RESEND_MS);
    }
  };

  #take(from: PeerId, { page, first, number, channel, data }: RoomMessageOf<'message'>, bytes: number): void {
    const sender = this.#senders.get(from) ?? { rate: new TokenBucket(60, 256), next: 0 };
    this.#senders.set(from, sender);
    if (!sender.rate.take(performance.now(), messageCost(bytes))) return;
    sender.next = sender.page === page ? Math.max(sender.next, first) : first;
    sender.page = page;
    if (number === sender.next) {
      sender.next++;
      if (this.#undelivered.push({ from, number, channel, data }) > MOST_KEPT) this.#undelivered.shift();
      queueMicrotask(this.#deliver);
    }
    this.#links.sendToRoom(from, { type: 'receipt', page, next: sender.next });
  }

  /** One message a turn, so that a listener that throws or removes itself loses none of the rest. */
  readonly #deliver = (): void => {
    const { listeners } = this.#channels;
    const at = this.#undelivered.findIndex(({ channel }) => listeners.of(channel).length);
    if (at < 0) return;
    const [{ from, channel, data }] = this.#undelivered.splice(at, 1);
    queueMicrotask(this.#deliver);
    callEach(listeners.of(channel), (listener) => listener(data, from));
  };
}

function forgetOldest(outbox: Outbox): void {
  outbox.messages.shift();
  outbox.written = Math.max(0, outbox.written - 1);
}
