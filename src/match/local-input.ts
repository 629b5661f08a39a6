import { HitconfirmError } from '../base/error.js';
import { Command, type InputCodec, sameInput } from '../input/codec.js';
import type { InputStream } from '../protocol/input-section.js';
import type { DelayRange } from './options.js';

const MOST_WAITING_COMMANDS: number = 16;
/** In ticks of latency. It keeps a link that sits on the edge between two delays from flipping between them. */
const DELAY_HYSTERESIS: number = 0.3;

export function within({ min, max }: DelayRange, value: number): number {
  return Math.min(max, Math.max(min, value));
}

/** Hides half of the latency, and more only where the rollback window could not cover the rest. */
export function chooseDelay(range: DelayRange, latency: number, window: number, current?: number): number {
  const delayFor = (ticks: number): number =>
    within(range, Math.max(Math.ceil(ticks / 2), Math.ceil(ticks) + 1 - window));
  const stillFits =
    current !== undefined &&
    current >= delayFor(latency - DELAY_HYSTERESIS) &&
    current <= delayFor(latency + DELAY_HYSTERESIS);
  return stillFits ? current : delayFor(latency);
}

/**
 * Writes one local player's stream. A change of delay never touches what was sent: a longer one is bridged with the
 * held input, and a shorter one skips sampling until the match has caught up.
 */
export class LocalInput {
  readonly player: number;
  range: DelayRange;
  delay: number;
  /** They wait for a tick each. */
  readonly commands: number[] = [];
  private readonly codec: InputCodec;
  private readonly stream: InputStream;

  constructor(player: number, codec: InputCodec, stream: InputStream, range: DelayRange, delay: number) {
    this.player = player;
    this.codec = codec;
    this.stream = stream;
    this.range = range;
    this.delay = delay;
    for (let tick = 0; tick < delay; tick++) stream.add(codec.neutral);
  }

  command(command: number): void {
    if (this.commands.at(-1) === command) return;
    if (this.commands.length >= MOST_WAITING_COMMANDS) {
      throw new HitconfirmError('rate-limit', `${MOST_WAITING_COMMANDS} commands are waiting, and one goes per tick`);
    }
    this.commands.push(command);
  }

  /** The player's own commands that are not sent yet, or were sent for `tick` or later. */
  unspent(tick: number): number[] {
    const { stream } = this;
    const sent: number[] = [];
    for (let at = tick; at < stream.end; at++) sent.push(stream.real(at).command);
    return [...sent, ...this.commands].filter((command) => command && command < Command.ready);
  }

  needsSample(tick: number): boolean {
    return this.stream.end <= tick + this.delay;
  }

  /** Returns whether the input differs from the one before. */
  add(tick: number, values: unknown): boolean {
    const { stream, codec } = this;
    const input = codec.pack(values, this.commands.length ? this.commands[0] : Command.none);
    const last = stream.real(stream.end - 1);
    this.commands.shift();
    while (stream.end < tick + this.delay) stream.add(codec.sustain(last));
    stream.add(input);
    return !sameInput(input, last);
  }
}
