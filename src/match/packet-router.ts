import type { BulkMessage } from '../protocol/bulk-messages.js';
import type { Recipient } from '../session/inbox.js';
import type { MatchContext } from '../session/match-context.js';
import type { PeerId } from '../transport/transport.js';
import type { MatchObserver } from './base-match.js';
import type { Lifecycle } from './lifecycle.js';

/** Connects the transport to whatever the phase has listening: a session, the last one, and the observers. */
export class PacketRouter<Input, State> implements Recipient {
  readonly #context: MatchContext;
  readonly #lifecycle: Lifecycle<Input, State>;
  readonly #observers: ReadonlySet<MatchObserver>;

  constructor(context: MatchContext, lifecycle: Lifecycle<Input, State>, observers: ReadonlySet<MatchObserver>) {
    this.#context = context;
    this.#lifecycle = lifecycle;
    this.#observers = observers;
  }

  /** Returns the milliseconds until a datagram is to be repeated. */
  sendDue(now: number): number {
    const { name, session, lastSession } = this.#lifecycle.phase;
    lastSession?.sendDue(now);
    if (name === 'failed' && !this.#context.terms.options.rejoin) session.sendLog(now);
    return name === 'returning' || name === 'failed' ? Number.POSITIVE_INFINITY : session.sendDue(now);
  }

  packet(from: PeerId, bytes: Uint8Array, reliable: boolean, arrivedAt: number): void {
    const { phase } = this.#lifecycle;
    const peer = this.#context.peerWithId(from);
    const now = this.#context.clock.arrival(arrivedAt);
    if (!peer || phase.name === 'returning' || !peer.admit(bytes.length, now)) return;
    const taken = phase.session.receive(peer, bytes, reliable, now);
    const takenByLast = phase.lastSession?.receive(peer, bytes, reliable, now);
    if (!taken && !takenByLast) peer.reject(now, false);
    // Answering at once speeds the handshake, and keeps a peer that is still loading from seeming lost.
    if (!phase.running || phase.running.over) this.sendDue(now);
  }

  admitsPiece(from: PeerId, bytes: number, arrivedAt: number): boolean | 'stranger' {
    return this.#context.peerWithId(from)?.admit(bytes, this.#context.clock.arrival(arrivedAt), 1) ?? 'stranger';
  }

  bulkMessage(from: PeerId, message: BulkMessage | undefined): void {
    const peer = this.#context.peerWithId(from);
    // No blame, since a link that is made anew cuts a long message in two.
    if (!message) peer?.reject(this.#context.clock.now, false);
    if (!message) return;
    // Any answer tells another version ours, and so that it cannot watch or come back.
    if (message.type === 'other-version' && message.asks) this.#context.bulk.reply(from, { type: 'refused', why: '' });
    if (peer) this.#lifecycle.bulkMessage(peer, message);
    for (const observer of this.#observers) observer.message?.(from, message);
  }

  linkChanged(id: PeerId, open: boolean): void {
    const { phase } = this.#lifecycle;
    const peer = this.#context.peerWithId(id);
    peer?.linkChanged(open);
    if (!open) for (const observer of this.#observers) observer.linkClosed?.(id);
    if (!open || !peer) return;
    phase.session.linkOpened(peer);
    phase.lastSession?.linkOpened(peer);
  }
}
