import type { HitconfirmError } from '../base/error.js';
import type { MatchResult } from '../rollback/game.js';
import type { PeerId } from '../transport/transport.js';

/** Events are delivered at the end of `update`, never from inside a rollback. Later versions may add reasons. */
export interface MatchEvents {
  /** The match waits for players: to connect, to be ready, or to agree to a rematch. */
  waiting: { readonly tick: number };
  /** Play starts (at tick 0), or goes on after a pause or a hold. */
  running: { readonly tick: number };
  /** This player has paused the match, and the pause is confirmed. */
  paused: { readonly tick: number; readonly player: number };
  /** The match is over, and no rollback can change its result. */
  ended: MatchResult;
  /** The rules refused a local player's command. */
  refused: { readonly tick: number; readonly player: number; readonly command: string };
  /** The game sees the player as gone from this tick. `reason` is `'forfeit'`, `'quit'` or `'connection-lost'`. */
  playerLeft: { readonly tick: number; readonly player: number; readonly reason: string };
  /** With a `rejoinTimeout`: the player is lost from this tick, but may come back. */
  playerAway: { readonly tick: number; readonly player: number };
  /** A player who was away plays again from this tick. */
  playerBack: { readonly tick: number; readonly player: number };
  /** A peer is ready to start, or wants a rematch, and we have not said so yet. */
  peerReady: { readonly peer: PeerId };
  /** A peer has withdrawn its offer of a rematch. */
  rematchCancelled: { readonly peer: PeerId };
  /** A peer is out, in or between matches. `reason` is `'quit'`, `'connection-lost'` or `'misbehaved'`. */
  peerLeft: { readonly peer: PeerId; readonly reason: string };
  /** A peer has gone silent, and will be dropped in `timeLeft` milliseconds. */
  interrupted: { readonly peer: PeerId; readonly timeLeft: number };
  /** An interrupted peer is back. */
  resumed: { readonly peer: PeerId };
  /** The peer is no longer heard directly. `reason` is `'flooding'`, `'oversized'`, `'rewrote-input'` or `'halting'`. */
  misbehaved: { readonly peer: PeerId; readonly reason: string };
  /**
   * The peer's state differs from ours, at `tick` or before. Raised once per peer and match. With a listener play
   * goes on, and without one the match ends with the reason `'desync'`.
   */
  desync: { readonly peer: PeerId; readonly tick: number };
  /** The last event of every `update`. */
  updated: undefined;
  /** The peers cannot play together, or the state is too large to send. With no listener, `update` throws it. */
  error: HitconfirmError;
}

export const EVENT_NAMES: readonly (keyof MatchEvents)[] = [
  'waiting',
  'running',
  'paused',
  'ended',
  'refused',
  'playerLeft',
  'playerAway',
  'playerBack',
  'peerReady',
  'rematchCancelled',
  'peerLeft',
  'interrupted',
  'resumed',
  'misbehaved',
  'desync',
  'updated',
  'error',
];

export type Emit = <Name extends keyof MatchEvents>(name: Name, event: MatchEvents[Name]) => void;

const NONE: readonly never[] = [];

type Listener = (event: never) => void;

const onlookers: WeakSet<Listener> = /* @__PURE__ */ new WeakSet();

/** Marks a listener as the library's own, so that it is no sign that the game deals with the event. */
export function onlooker<Handler extends Listener>(listener: Handler): Handler {
  onlookers.add(listener);
  return listener;
}

/** Listeners by name. Adding or removing one during a delivery does not disturb it. */
export class Listeners<Handler> {
  private readonly byName: Map<string, readonly Handler[]> = new Map();

  add(name: string, handler: Handler): () => void {
    this.byName.set(name, [...this.of(name), handler]);
    let removed = false;
    return (): void => {
      const rest = [...this.of(name)];
      const at = removed ? -1 : rest.indexOf(handler);
      removed = true;
      if (at >= 0) rest.splice(at, 1);
      this.byName.set(name, rest);
    };
  }

  of(name: string): readonly Handler[] {
    return this.byName.get(name) ?? NONE;
  }

  clear(): void {
    this.byName.clear();
  }
}

/** Holds calls into user code until the match is in a consistent state. */
export class EventQueue {
  readonly listeners: Listeners<Listener> = new Listeners();
  private readonly calls: (() => void)[] = [];

  get length(): number {
    return this.calls.length;
  }

  readonly emit: Emit = (name, event) => {
    this.later(() => {
      const listeners = this.listeners.of(name);
      if (name === 'error' && !listeners.length) throw event;
      callEach(listeners, (listener) => listener(event as never));
    });
  };

  /** Whether the game itself listens. */
  isHeeded(name: keyof MatchEvents): boolean {
    return this.listeners.of(name).some((listener) => !onlookers.has(listener));
  }

  later(call: () => void): void {
    this.calls.push(call);
  }

  /** If a listener throws, what is left waits for the next delivery. */
  deliver(): void {
    while (this.calls.length) this.calls.shift()?.();
  }

  clear(): void {
    this.calls.length = 0;
    this.listeners.clear();
  }
}

/** One listener's error does not keep the event from the others. */
export function callEach<Handler>(handlers: readonly Handler[], call: (handler: Handler) => void): void {
  const errors: unknown[] = [];
  for (const handler of handlers) {
    try {
      call(handler);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length) throw errors[0];
}
