import { BEATS_A_SECOND } from './beat.js';
import type { Path, Payload } from './path.js';
import type { RelayPath } from './relay/path.js';
import type { Route } from './transport.js';
import type { WebRtcPath } from './webrtc-path.js';

export const PING: string = 'ping';
export const PONG: string = 'pong';
// Beats of silence. ICE takes 5 s or more to notice a dead route, by when the match would have dropped the peer.
const SILENCE_TO_PING: number = 0.5 * BEATS_A_SECOND;
const SILENCE_TO_RELAY: number = BEATS_A_SECOND;
const SILENCE_TO_DOWN: number = 1.5 * BEATS_A_SECOND;
/** WebRTC's head start on a new link, so that most pairs never touch the relay. */
const BEATS_TO_FIRST_RELAY: number = 1.5 * BEATS_A_SECOND;
/** It loses that when ICE has searched for this long in vain. A route that exists takes a round trip or two to find. */
const BEATS_TO_FIND_ROUTE: number = 0.5 * BEATS_A_SECOND;

export interface PathChooserEvents {
  changed(path: Path | undefined): void;
  /** Ask the peer to connect to the relay. Called every second while it is wanted and silent. */
  callToRelay(): void;
}

/** Pings a link's two paths when the peer falls silent, and chooses the best that answers: WebRTC before the relay. */
export class PathChooser {
  readonly #relay: RelayPath | undefined;
  readonly #events: PathChooserEvents;
  #webRtc: WebRtcPath | undefined;
  /** A renewed connection stays for a moment, since the peer may not have moved to the new one yet. */
  #retired: WebRtcPath | undefined;
  #current: Path | undefined;
  #silence: number = 0;
  #beatsOnPath: number = 0;
  #beatsSinceWebRtcAnswered: number = 0;
  #beatsSearching: number = 0;
  #wasUnanswered: boolean = false;

  constructor(relay: RelayPath | undefined, events: PathChooserEvents) {
    this.#relay = relay;
    this.#events = events;
  }

  /** The path to send on. */
  get current(): Path | undefined {
    return this.#current;
  }

  /** The open WebRTC connection, whether or not it answers. */
  get webRtc(): WebRtcPath | undefined {
    return this.#webRtc;
  }

  get onRelay(): boolean {
    return this.#current !== undefined && this.#current === this.#relay;
  }

  get route(): Route | undefined {
    return this.onRelay ? 'relay' : this.#webRtc?.route;
  }

  get beatsOnPath(): number {
    return this.#beatsOnPath;
  }

  /** Whether neither path has been heard for so long that the link is down. */
  get isSilent(): boolean {
    return this.#silence >= SILENCE_TO_DOWN;
  }

  resetSilence(): void {
    this.#silence = 0;
  }

  /** The link is known to be down, so the next beat tries the relay. */
  hurryToRelay(): void {
    this.#silence = Math.max(this.#silence, SILENCE_TO_RELAY - 1);
  }

  /** There will be no WebRTC, so it gets no head start. */
  skipToRelay(): void {
    this.#silence = Math.max(this.#silence, BEATS_TO_FIRST_RELAY);
  }

  passTime(beats: number, attempt: WebRtcPath | undefined): void {
    // One at a time, since a page that was busy has not yet heard what ICE found.
    this.#beatsSearching = attempt?.isSearching ? this.#beatsSearching + 1 : 0;
    if (this.#beatsOnPath >= BEATS_A_SECOND) this.#retire(undefined);
    this.#beatsOnPath += beats;
    this.#beatsSinceWebRtcAnswered += beats;
    // However late the timer is, the peer gets a ping and a beat to answer it before its silence counts for more.
    this.#silence = Math.min(this.#silence + beats, this.#silence < SILENCE_TO_PING ? SILENCE_TO_PING : Infinity);
  }

  /** The other end answers on the same path, even from a hidden tab. */
  ping(isNewLink: boolean, isNewSecond: boolean): void {
    if (this.#silence >= SILENCE_TO_PING || this.onRelay) this.#webRtc?.send(PING, false);
    if (!this.#relay?.socket.offered) return;
    const isUnanswered = isNewLink
      ? this.#silence >= BEATS_TO_FIRST_RELAY || this.#beatsSearching >= BEATS_TO_FIND_ROUTE
      : this.#silence >= SILENCE_TO_RELAY;
    // If only one direction of the connection is dead, the peer notices nothing until it gets these.
    if (isUnanswered || (this.onRelay && (isNewSecond || this.#silence >= SILENCE_TO_PING))) {
      this.#relay.send(PING, false);
    }
    if (isUnanswered && (isNewSecond || !this.#wasUnanswered)) this.#events.callToRelay();
    this.#wasUnanswered = isUnanswered;
  }

  /** Without a payload, a WebRTC connection has just opened. */
  heard(path: Path, payload: Payload | undefined, isLinkOpen: boolean): void {
    if (path === this.#relay) {
      // A ping on the relay means that the peer does not hear the connection, unless that has only just answered.
      const isUnheard = payload === PING && this.#beatsSinceWebRtcAnswered > SILENCE_TO_RELAY;
      if (isUnheard || !isLinkOpen || this.#silence >= SILENCE_TO_RELAY) this.#use(path);
    } else if (path === this.#webRtc && (payload === undefined || payload === PONG)) {
      // Only these show that both directions work.
      this.#beatsSinceWebRtcAnswered = 0;
      this.#use(path);
    }
    this.#silence = 0;
  }

  /** Moves to a connection that has just opened, and closes the one before it. */
  replaceWebRtc(path: WebRtcPath): void {
    const old = this.#webRtc;
    this.#webRtc = path;
    this.#use(path);
    if (path.connection.renews) this.#retire(old);
    else old?.destroy();
  }

  /** Forgets a connection that has ended, and says whether it was the one in use. */
  forget(path: WebRtcPath): boolean {
    if (path === this.#webRtc) this.#webRtc = undefined;
    if (path !== this.#current) return false;
    this.#use(undefined);
    return true;
  }

  /** Closes the connection and chooses no path, without an event. */
  clear(): void {
    const old = this.#webRtc;
    this.#webRtc = this.#current = undefined;
    old?.destroy();
    this.#retire(undefined);
  }

  #retire(path: WebRtcPath | undefined): void {
    this.#retired?.destroy();
    this.#retired = path;
  }

  #use(path: Path | undefined): void {
    if (path === this.#current) return;
    this.#current = path;
    this.#beatsOnPath = 0;
    this.#events.changed(path);
  }
}
